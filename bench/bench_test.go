//go:build long

package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
	"github.com/grainhpc/grain/bench/internal/suite"
	"github.com/grainhpc/grain/graintest"
)

func TestGroups(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		for _, group := range suite.All {
			t.Run(group, func(t *testing.T) {
				var out strings.Builder
				b := &harness.Bench{Space: space, Out: &out, Sizes: harness.SmallSizes}
				if harness.Groups[group](b); b.Wrong > 0 || !strings.Contains(out.String(), " ok") {
					t.Error(out.String())
				}
			})
		}
	})
}

func TestSuiteListsEveryGroup(t *testing.T) {
	written, listed := slices.Sorted(maps.Keys(harness.Groups)), slices.Sorted(slices.Values(suite.All))
	if !slices.Equal(written, listed) {
		t.Errorf("the groups are %v, but the suite lists %v", written, listed)
	}
}

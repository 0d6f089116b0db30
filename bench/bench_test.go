package main

import (
	"math"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func TestGroups(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		for _, g := range groups {
			var out strings.Builder
			b := &bench{space: space, out: &out, sizes: smallSizes}
			if g.run(b); b.wrong > 0 || !strings.Contains(out.String(), " ok") {
				t.Errorf("group %s:\n%s", g.name, out.String())
			}
		}
	})
}

// The expected values were printed by peers/common.hpp.
func TestSameAsPeers(t *testing.T) {
	if bits(1, 0) != 0xe610b4866d28e330 || bits(4, 1<<27-1) != 0x9f11dbe73cd0da5d || uniform(2, 12345) != 0.87706449617402227 {
		t.Error("the random streams differ")
	}
	var out strings.Builder
	b := &bench{out: &out}
	b.report("triad", 0.001234567, 24e6, "GB/s", false)
	if want := "triad                       1234.57 us      19.44 GB/s     WRONG \n"; out.String() != want || b.wrong != 1 {
		t.Errorf("got %q and %d wrong, want %q and 1", out.String(), b.wrong, want)
	}
}

func TestChecksCanFail(t *testing.T) {
	const n = 37
	for bad := range n {
		if every(n, func(i int) bool { return i != bad }) {
			t.Errorf("every missed element %d", bad)
		}
	}
	if near(math.NaN(), 1) || near(1+1e-9, 1) {
		t.Error("near accepts a wrong number")
	}
}

func TestChoose(t *testing.T) {
	if got, err := choose([]string{"scan", "launch"}); err != nil || len(got) != 2 || got[0].name != "launch" {
		t.Errorf("got %v, %v; want launch and scan", got, err)
	}
	if _, err := choose([]string{"scam"}); err == nil || !strings.Contains(err.Error(), `no group "scam"`) {
		t.Errorf("got %v for an unknown group", err)
	}
}

//go:build long

package main

import (
	"regexp"
	"strings"
	"testing"
)

// The builds from an empty cache are left out, since they take minutes.
func TestMeasure(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	const figures = `( +\d+\.\d+){3}x\n`
	want := regexp.MustCompile(`\nsort, wall` + figures + `build after an edit, wall` + figures + `build after an edit, CPU` + figures + `$`)
	var out strings.Builder
	if err := measure(&out, options{keys: 1000, sorts: 2, edits: 1}); err != nil || !want.MatchString(out.String()) {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

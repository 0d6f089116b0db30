package main

import (
	"strings"
	"testing"
)

// On a cube of 2³ points, A·1 is an eigenvector.
func TestProductFlag(t *testing.T) {
	space := serial(t)
	for _, name := range []string{"auto", "rows", "teams"} {
		var how product
		if err := how.Set(name); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := run(&out, alone(space, how), "", 2); err != nil || !strings.Contains(out.String(), "iterations: 1\n") {
			t.Errorf("%s: got %q, want one iteration; %v", name, out.String(), err)
		}
	}
	if new(product).Set("columns") == nil {
		t.Error("an unknown form is accepted")
	}
}

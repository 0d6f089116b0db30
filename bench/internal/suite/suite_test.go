package suite

import (
	"slices"
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	for _, c := range []struct{ names, want []string }{
		{[]string{"scan", "launch", "scan"}, []string{"launch", "scan"}},
		{[]string{"held-out", "weno"}, strings.Fields("weno backprop cfd convolve fdtd hotspot ideal_gas mriq sad stress timestep weather")},
		{[]string{"all"}, All},
	} {
		if got, err := Choose(c.names); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, %v; want %v", c.names, got, err, c.want)
		}
	}
	if _, err := Choose([]string{"scam"}); err == nil || !strings.Contains(err.Error(), `no group "scam"`) {
		t.Errorf("got %v for an unknown group", err)
	}
}

func TestHeldOutRunsOnlyWhenNamed(t *testing.T) {
	got, err := Choose(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range All {
		if slices.Contains(got, group) == slices.Contains(HeldOut, group) {
			t.Errorf("%s is chosen by default: %v", group, slices.Contains(got, group))
		}
	}
}

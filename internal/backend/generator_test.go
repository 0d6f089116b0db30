package backend

import (
	"strings"
	"testing"
)

func TestOwnGenerator(t *testing.T) {
	for value, want := range map[string]bool{"": false, "own": true} {
		t.Setenv("GRAIN_GENERATOR", value)
		if got, err := OwnGenerator(); got != want || err != nil {
			t.Errorf("%q: got %v, %v", value, got, err)
		}
	}
	t.Setenv("GRAIN_GENERATOR", "mine")
	if _, err := OwnGenerator(); err == nil || !strings.Contains(err.Error(), `not "mine"`) {
		t.Errorf("got %v", err)
	}
}

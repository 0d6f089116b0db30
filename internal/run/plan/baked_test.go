package plan

import (
	"reflect"
	"testing"
)

// Bundles store this text, so it may not change.
func TestStoredFacts(t *testing.T) {
	f := facts{proved: []bool{true, false, true}, fit: []bool{false}, disjoint: true}
	const text = "101/0/100"
	if got := f.String(); got != text {
		t.Errorf("the facts are stored as %q, want %q", got, text)
	}
	if got, ok := parseFacts(text, f); !ok || !reflect.DeepEqual(got, f) {
		t.Errorf("%q is read as %v, %t", text, got, ok)
	}
	for _, other := range []string{"", "101/0/10", "10/10/100", "101/0/100/", "1x1/0/100", "1011/0/100"} {
		if _, ok := parseFacts(other, f); ok {
			t.Errorf("%q is accepted for a plan with 3 checks and 1 wide value", other)
		}
	}
}

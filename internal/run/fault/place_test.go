package fault

import "testing"

func TestPackageOf(t *testing.T) {
	for symbol, want := range map[string]string{
		"main.main.func1":                  "main",
		"math/bits.Div64":                  "math/bits",
		"example.com/a.b/c.(*T[x/y.Z]).At": "example.com/a.b/c",
	} {
		if got := packageOf(symbol); got != want {
			t.Errorf("packageOf(%q) = %q, want %q", symbol, got, want)
		}
	}
}

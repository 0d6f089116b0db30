//go:build long

package patterns

import (
	"math"
	"testing"
)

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

//go:build long

package kernels

import (
	"math"
	"testing"
)

func TestVerifyCanFail(t *testing.T) {
	const many = 10 * mostSamples
	for _, c := range []struct {
		n, place int
		value    float64
		ok       bool
	}{
		{37, 20, 1 + 1e-12, true},
		{37, 20, 1 + 1e-9, false},
		{37, 36, math.NaN(), false},
		{many, 0, 0, false},
		{many, many - 1, 0, false},
	} {
		v := verify(c.n, func(p int) (got, want float64) {
			if p == c.place {
				return c.value, 1
			}
			return 1, 1
		})
		if v.ok != c.ok {
			t.Errorf("%v at %d of %d ones is accepted: %v", c.value, c.place, c.n, v.ok)
		}
	}
	if verify(1, func(int) (got, want int32) { return 1 << 30, 1<<30 + 1 }).ok {
		t.Error("unequal integers are accepted")
	}
	if verify(9, func(int) (got, want float32) { return 0, 0 }).ok {
		t.Error("a reference of zeros is accepted, which a kernel that does nothing would match")
	}
}

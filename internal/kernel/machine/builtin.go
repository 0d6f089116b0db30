package machine

import (
	"cmp"
	"math"
	"unsafe"
)

// The compiler calls the functions of this file, by name, for what Go's run time does out of line.

// Move is the built-in copy.
func Move[T any](dst, src []T) int {
	n := min(len(dst), len(src))
	backward := uintptr(unsafe.Pointer(unsafe.SliceData(dst))) > uintptr(unsafe.Pointer(unsafe.SliceData(src)))
	for k := range n {
		i := k
		if backward {
			i = n - 1 - k
		}
		dst[i] = src[i]
	}
	return n
}

// Clear is the built-in clear.
func Clear[T any](s []T) {
	var zero T
	for i := range s {
		s[i] = zero
	}
}

// Equal is == on arrays too long to compare in straight-line code.
func Equal[T comparable](x, y []T) bool {
	for i := range x {
		if x[i] != y[i] {
			return false
		}
	}
	return true
}

// Compare orders the bytes of two strings, and returns -1, 0 or 1.
func Compare(x, y []byte) int {
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			return cmp.Compare(x[i], y[i])
		}
	}
	return cmp.Compare(len(x), len(y))
}

// DivideComplex is x / y: Smith's method (CACM Algorithm 116), with the infinities and zeros of C99's annex G.
func DivideComplex(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	var re, im float64
	if math.Abs(c) >= math.Abs(d) {
		r := d / c
		scale := c + r*d
		re, im = (a+b*r)/scale, (b-a*r)/scale
	} else {
		r := c / d
		scale := d + r*c
		re, im = (a*r+b)/scale, (b*r-a)/scale
	}
	if !math.IsNaN(re) || !math.IsNaN(im) {
		return complex(re, im)
	}
	inf := math.Inf(1)
	switch {
	case y == 0 && !(math.IsNaN(a) && math.IsNaN(b)):
		return complex(math.Copysign(inf, c)*a, math.Copysign(inf, c)*b)
	case (math.IsInf(a, 0) || math.IsInf(b, 0)) && finite(c) && finite(d):
		a, b = direction(a), direction(b)
		return complex(inf*(a*c+b*d), inf*(b*c-a*d))
	case (math.IsInf(c, 0) || math.IsInf(d, 0)) && finite(a) && finite(b):
		c, d = direction(c), direction(d)
		return complex(0*(a*c+b*d), 0*(b*c-a*d))
	}
	return complex(re, im)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// direction returns ±1 for an infinity, and otherwise ±0.
func direction(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(1, x)
	}
	return math.Copysign(0, x)
}

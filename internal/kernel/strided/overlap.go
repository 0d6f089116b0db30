package strided

import (
	"cmp"
	"slices"
)

// Overlap reports whether a and b share a byte. Windows that interleave, as two columns of a matrix do, do not.
//
// The question is NP-complete in general, so the search is bounded, and answers true if it runs out.
// Parts of one dense array that have the same strides are settled in a few steps.
func Overlap(a, b Window) bool {
	if a.Bytes() == 0 || b.Bytes() == 0 || a.Block != b.Block && !(a.onHost() && b.onHost()) {
		return false
	}
	// A byte of a is some strides after a's first. A byte of b is some strides before b's last.
	// They meet if all those strides together can add up to the distance from a's first byte to b's last.
	distance := int(uintptr(b.Data)) + b.Span() - 1 - int(uintptr(a.Data))
	if distance < 0 || distance > a.Span()+b.Span()-2 {
		return false
	}
	terms := []term{{stride: 1, most: a.Size + b.Size - 2}}
	for _, w := range []Window{a, b} {
		for d, n := range w.Extents() {
			stride := w.Stride[d] * w.Size
			if i := slices.IndexFunc(terms, func(t term) bool { return t.stride == stride }); i >= 0 {
				terms[i].most += n - 1
			} else if n > 1 && stride > 0 {
				terms = append(terms, term{stride: stride, most: n - 1})
			}
		}
	}
	slices.SortFunc(terms, func(s, t term) int { return cmp.Compare(s.stride, t.stride) })
	bytes := terms[0].most
	terms = terms[1:]
	reach, divisor := 0, 0
	for i := range terms {
		t := &terms[i]
		t.below = reach
		reach += t.stride * t.most
		divisor = gcd(divisor, t.stride)
		t.divisor = divisor
	}
	budget := 1 << 16
	return reaches(terms, distance-bytes, distance, &budget)
}

// A term is a stride, in bytes, that can be taken from 0 to most times.
type term struct {
	stride, most int
	below        int // the largest sum of the shorter strides
	divisor      int // of this stride and all the shorter ones
}

// reaches reports whether terms, which ascend, can add up to something from lo to hi, where hi >= 0.
func reaches(terms []term, lo, hi int, budget *int) bool {
	if lo <= 0 {
		return true
	}
	if len(terms) == 0 {
		return false
	}
	t, rest := terms[len(terms)-1], terms[:len(terms)-1]
	if hi-hi%t.divisor < lo {
		return false
	}
	for k := min(t.most, hi/t.stride); k >= 0 && k*t.stride+t.below >= lo; k-- {
		if *budget--; *budget < 0 || reaches(rest, lo-k*t.stride, hi-k*t.stride, budget) {
			return true
		}
	}
	return false
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Span returns the number of bytes from the first of w, which is not empty, to its last.
func (w Window) Span() int {
	last := 0
	for d, n := range w.Extents() {
		last += (n - 1) * w.Stride[d]
	}
	return (last + 1) * w.Size
}

func (w Window) onHost() bool { return w.Block == nil || w.Block.Host }

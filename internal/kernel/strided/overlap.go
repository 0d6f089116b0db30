package strided

import (
	"cmp"
	"slices"
)

// Overlap reports whether a and b share a byte. Windows that interleave, as two columns of a matrix do, do not.
func Overlap(a, b Window) bool {
	return a.Bytes() > 0 && b.Bytes() > 0 && (a.Block == b.Block || a.onHost() && b.onHost()) && a.Footprint().Meets(b.Footprint())
}

// Meets reports whether f and g share a byte.
//
// The question is NP-complete in general, so the search is bounded, and answers true if it runs out.
// Parts of one dense array that have the same strides are settled in a few steps.
func (f Footprint) Meets(g Footprint) bool {
	// A byte of f is some strides after f's first. A byte of g is some strides before g's last.
	// They meet if all those strides together can add up to the distance from f's first byte to g's last.
	distance := g.End() - 1 - f.Start
	if distance < 0 || g.Start >= f.End() {
		return false
	}
	terms := append(make([]term, 0, 1+2*MaxRank), term{stride: 1, most: f.Size + g.Size - 2})
	for _, runs := range [...][]Run{f.Runs, g.Runs} {
		for _, r := range runs {
			if i := slices.IndexFunc(terms, func(t term) bool { return t.stride == r.Stride }); i >= 0 {
				terms[i].most += r.Count - 1
			} else {
				terms = append(terms, term{stride: r.Stride, most: r.Count - 1})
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

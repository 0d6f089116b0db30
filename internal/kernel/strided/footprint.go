package strided

import (
	"cmp"
	"slices"
)

// A Footprint is a set of bytes that is not empty: a piece of some size, which each of some runs repeats.
type Footprint struct {
	Start, Size int
	Runs        []Run // by ascending stride. Each has a stride and a count above 1, and none could be joined to the one before
}

// A Run is a number of repeats, some bytes apart.
type Run struct{ Stride, Count int }

// NewFootprint returns that of any runs, which it takes over. Their counts are positive.
func NewFootprint(start, size int, runs []Run) Footprint {
	f := Footprint{Start: start, Size: size, Runs: runs[:0]}
	for i, r := range runs {
		if r.Stride < 0 {
			f.Start, runs[i].Stride = f.Start+r.Stride*(r.Count-1), -r.Stride
		}
	}
	slices.SortFunc(runs, func(r, s Run) int { return cmp.Compare(r.Stride, s.Stride) })
	for _, r := range runs {
		switch last := len(f.Runs) - 1; {
		case r.Stride == 0 || r.Count == 1:
		case last < 0 && r.Stride <= f.Size:
			f.Size += r.Stride * (r.Count - 1)
		case last >= 0 && r.Stride == f.Runs[last].Stride*f.Runs[last].Count:
			f.Runs[last].Count *= r.Count
		default:
			f.Runs = append(f.Runs, r)
		}
	}
	return f
}

// Footprint returns that of w, which is not empty.
func (w Window) Footprint() Footprint {
	runs := make([]Run, w.Rank)
	for d := range runs {
		runs[d] = Run{w.Stride[d] * w.Size, w.Shape[d]}
	}
	return NewFootprint(int(uintptr(w.Data)), w.Size, runs)
}

// End returns the address after the last byte.
func (f Footprint) End() int {
	end := f.Start + f.Size
	for _, r := range f.Runs {
		end += r.Stride * (r.Count - 1)
	}
	return end
}

// Covers reports whether f has every byte of g. It may miss that it does, unless g's strides are made of whole strides of f.
func (f Footprint) Covers(g Footprint) bool {
	if g.Start < f.Start || g.End() > f.End() {
		return false
	}
	// Each distance in g is some of each stride of f, and some bytes. The farthest that g goes in each must be within f.
	var steps [MaxRank]int
	bytes := g.Size
	add := func(distance, times int) {
		for i, r := range slices.Backward(f.Runs) {
			steps[i], distance = steps[i]+distance/r.Stride*times, distance%r.Stride
		}
		bytes += distance * times
	}
	add(g.Start-f.Start, 1)
	for _, r := range g.Runs {
		add(r.Stride, r.Count-1)
	}
	for i, r := range f.Runs {
		if steps[i] >= r.Count {
			return false
		}
	}
	return bytes <= f.Size
}

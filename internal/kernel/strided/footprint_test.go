package strided

import (
	"math/rand/v2"
	"testing"
)

// randomFootprint returns one, with the set of its bytes.
func randomFootprint(r *rand.Rand) (Footprint, map[int]bool) {
	start, size, runs := 400+r.IntN(40), 1+r.IntN(4), make([]Run, r.IntN(4))
	bytes := map[int]bool{}
	for i := range size {
		bytes[start+i] = true
	}
	for i := range runs {
		runs[i] = Run{[]int{0, 1, 2, 4, -4, 5, 12, -12, 24, 48}[r.IntN(10)], 1 + r.IntN(5)}
		repeated := map[int]bool{}
		for at := range bytes {
			for k := range runs[i].Count {
				repeated[at+k*runs[i].Stride] = true
			}
		}
		bytes = repeated
	}
	return NewFootprint(start, size, runs), bytes
}

func TestFootprintsAgainstSets(t *testing.T) {
	r, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range 20000 {
		f, ofF := randomFootprint(r)
		g, ofG := randomFootprint(r)
		common := 0
		for at := range ofG {
			if ofF[at] {
				common++
			}
		}
		if f.Meets(g) != (common > 0) || f.Covers(g) && common < len(ofG) {
			t.Fatalf("%v has %d of the %d bytes of %v: it meets it: %t; it covers it: %t", f, common, len(ofG), g, f.Meets(g), f.Covers(g))
		}
		if f.Covers(g) {
			covered++
		}
	}
	if covered < 100 {
		t.Errorf("only %d were found to be covered", covered)
	}
}

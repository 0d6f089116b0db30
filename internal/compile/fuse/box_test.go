package fuse

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// each calls f with every cell of b.
func each(b Box, f func(Point)) {
	for i := b.Lo[0]; i < b.Hi[0]; i++ {
		for j := b.Lo[1]; j < b.Hi[1]; j++ {
			for k := b.Lo[2]; k < b.Hi[2]; k++ {
				f(Point{i, j, k})
			}
		}
	}
}

// A kernel stores a union's cells, so it must have no more and no fewer than its boxes.
func TestUnionsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	whole := Box{Hi: Point{3, 3, 3}}
	for range 500 {
		var union Cells
		want := map[Point]bool{}
		for range 5 {
			var b Box
			for a := range Axes {
				b.Lo[a] = r.IntN(2)
				b.Hi[a] = b.Lo[a] + 1 + r.IntN(2)
			}
			each(b, func(p Point) { want[p] = true })
			union = union.With(b)
		}
		each(whole, func(p Point) {
			cell := Box{p, p.Plus(Point{1, 1, 1})}
			if got := slices.ContainsFunc(union, func(b Box) bool { return b.Holds(cell) }); got != want[p] {
				t.Fatalf("%v has %v: %v, want %v", union, p, got, want[p])
			}
		})
	}
}

// Warps in the core load without clamping.
func TestTheCoreIsInEveryRegion(t *testing.T) {
	for _, c := range []struct {
		name  string
		field Field
		want  Point
	}{
		{"a whole line", Field{From: Input{Bytes: 1600}, Start: 8, Stride: Point{16}, Extents: Point{100, 1, 1}}, Point{100, 1, 1}},
		{"a line's last cell", Field{From: Input{Bytes: 1592}, Start: 8, Stride: Point{16}, Extents: Point{100, 1, 1}}, Point{99, 1, 1}},
		{"several layers", Field{From: Input{Bytes: 1368}, Start: 800, Stride: Point{8, 0, 80}, Extents: Point{10, 1, 10}}, Point{10, 1, 7}},
	} {
		c.field.Size, c.field.Stored = 8, Cells{{Hi: c.field.Extents}}
		if got := NewPipeline(nil, []Field{c.field}).core(); got != (Box{Hi: c.want}) {
			t.Errorf("%s: the core is %v, want it to end at %v", c.name, got, c.want)
		}
	}
}

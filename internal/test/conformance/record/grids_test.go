package record

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/run/fusion"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// A grid is random launches on fields of one shape, of the kinds that a time step has. They compute in floats,
// so a product that is fused into another launch's sum changes the bits. A shape may have extents of 1, and so any rank.
type grid struct {
	*rand.Rand
	shape    [3]int
	fields   []grain.View3[float64]
	pairs    grain.View3[pair]
	singles  [2]grain.View3[float32]
	flags    grain.View3[bool]
	total    grain.View0[float64]
	launches []func(*grain.Space) error
	names    []string
}

type pair struct{ x, y float64 }

var gridShapes = [][3]int{{1, 1, 700}, {1, 37, 70}, {1, 37, 70}, {1, 21, 33}, {11, 13, 37}, {19, 9, 12}}

func newGrid(t *testing.T, s *grain.Space, seed int) *grid {
	g := &grid{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
	g.shape = gridShapes[g.IntN(len(gridShapes))]
	for range 2 + g.IntN(3) {
		g.fields = append(g.fields, newField[float64](t, s, g.shape))
	}
	if g.IntN(4) == 0 { // two fields are planes of one view
		both := newField[float64](t, s, [3]int{2 * g.shape[0], g.shape[1], g.shape[2]})
		g.fields = append(g.fields, both.Slice(0, 0, g.shape[0]), both.Slice(0, g.shape[0], 2*g.shape[0]))
	}
	g.pairs, g.flags = newField[pair](t, s, g.shape), newField[bool](t, s, g.shape)
	g.singles = [2]grain.View3[float32]{newField[float32](t, s, g.shape), newField[float32](t, s, g.shape)}
	var err error
	g.total, err = grain.NewView0[float64](s, "total")
	check(t, err)
	for n, v := range g.fields {
		check(t, grain.For3(s, v.Range(), func(i, j, k int) { v.Set(i, j, k, float64((i*131+j*7919+k*k+n*17)%1009)/1009) }))
	}
	usual := map[string]func(){"stencil": g.stencil, "relax": g.relax, "product": g.product, "update": g.update}
	rare := map[string]func(){
		"face": g.face, "mirror": g.mirror, "fill": g.fill, "copy": g.copy, "sum": g.sum, "scale": g.scale, "choose": g.choose,
		"guarded": g.guarded, "clamped": g.clamped, "coordinates": g.coordinates, "pairs": g.swirl, "singles": g.narrow,
		"flags": g.flag, "temporary": g.temporary, "failing": g.failing,
	}
	for range 2 + g.IntN(12) {
		kinds := usual
		if g.IntN(5) < 2 {
			kinds = rare
		}
		name := slices.Sorted(maps.Keys(kinds))[g.IntN(len(kinds))]
		kinds[name]()
		g.names = append(g.names, name)
	}
	return g
}

func newField[T any](t *testing.T, s *grain.Space, shape [3]int) grain.View3[T] {
	v, err := grain.NewView3[T](s, "field", shape[0], shape[1], shape[2], grain.LayoutRight)
	check(t, err)
	return v
}

func (g *grid) add(launch func(*grain.Space) error) { g.launches = append(g.launches, launch) }

func (g *grid) each(p grain.MDRangePolicy[[3]int], body func(i, j, k int)) {
	g.add(func(s *grain.Space) error { return grain.For3(s, p, body) })
}

func (g *grid) run(s *grain.Space) (err error) {
	for i := 0; i < len(g.launches) && err == nil; i++ {
		err = g.launches[i](s)
	}
	return err
}

// three returns a field, and two that are not that one.
func (g *grid) three() (dst, a, b grain.View3[float64]) {
	order := g.Perm(len(g.fields))
	return g.fields[order[0]], g.fields[order[1]], g.fields[order[1+g.IntN(len(order)-1)]]
}

// offset returns a step to a neighbour.
func (g *grid) offset() (o [3]int) {
	for d, n := range g.shape {
		if n > 1 && g.IntN(2) == 0 {
			o[d] = []int{-2, -1, -1, 1, 1, 2}[g.IntN(6)]
		}
	}
	return o
}

// box returns a range from which some offsets stay in the fields. It is often the largest, or else a usual interior.
func (g *grid) box(offsets ...[3]int) grain.MDRangePolicy[[3]int] {
	var lo [3]int
	hi, kind := g.shape, g.IntN(6)
	for d, n := range g.shape {
		switch {
		case n == 1 || kind > 2:
		case kind == 0:
			lo[d], hi[d] = g.IntN(4), n-g.IntN(4)
		default:
			lo[d], hi[d] = 2, n-2
		}
		for _, o := range offsets {
			lo[d], hi[d] = max(lo[d], -o[d]), min(hi[d], n-o[d])
		}
	}
	return grain.MDRange(lo, hi)
}

func (g *grid) stencil() {
	dst, a, b := g.three()
	o, p, q := g.offset(), g.offset(), g.offset()
	g.each(g.box(o, p, q), func(i, j, k int) {
		dst.Set(i, j, k, 0.7*a.At(i+o[0], j+o[1], k+o[2])-0.4*a.At(i+p[0], j+p[1], k+p[2])+b.At(i+q[0], j+q[1], k+q[2]))
	})
}

func (g *grid) relax() {
	dst, a, _ := g.three()
	o := g.offset()
	g.each(g.box(o), func(i, j, k int) { *dst.Ptr(i, j, k) -= 0.3 * (a.At(i+o[0], j+o[1], k+o[2]) - a.At(i, j, k)) })
}

func (g *grid) product() {
	dst, a, _ := g.three()
	g.each(g.box(), func(i, j, k int) { dst.Set(i, j, k, a.At(i, j, k)*1.1) })
}

func (g *grid) update() {
	dst, a, _ := g.three()
	g.each(g.box(), func(i, j, k int) { dst.Set(i, j, k, dst.At(i, j, k)+a.At(i, j, k)) })
}

// axis returns one that has several cells.
func (g *grid) axis() int {
	for {
		if d := g.IntN(3); g.shape[d] > 1 {
			return d
		}
	}
}

// face sets the first or the last layer of a field from its neighbour, or from the far side.
func (g *grid) face() {
	v, _, _ := g.three()
	d := g.axis()
	n := g.shape[d]
	to, from := 0, []int{1, 2, n - 2}[g.IntN(3)]
	if g.IntN(2) == 0 {
		to, from = n-1, n-1-from
	}
	dst, src := v.Index(d, to), v.Index(d, from)
	g.add(func(s *grain.Space) error {
		return grain.For2(s, dst.Range(), func(i, j int) { dst.Set(i, j, 0.9*src.At(i, j)) })
	})
}

// mirror sets two layers at each end of the rows.
func (g *grid) mirror() {
	v, _, _ := g.three()
	last := g.shape[2] - 1
	g.each(grain.MDRange([3]int{}, [3]int{g.shape[0], g.shape[1], 2}), func(i, j, k int) {
		v.Set(i, j, 1-k, -v.At(i, j, 2+k))
		v.Set(i, j, last-1+k, -v.At(i, j, last-2-k))
	})
}

// part returns a function that takes all of a field, or most of it.
func (g *grid) part() func(grain.View3[float64]) grain.View3[float64] {
	d, cut := g.axis(), g.IntN(3)/2
	return func(v grain.View3[float64]) grain.View3[float64] { return v.Slice(d, cut, g.shape[d]-cut) }
}

func (g *grid) fill() {
	dst, _, _ := g.three()
	dst, value := g.part()(dst), float64(g.IntN(3))
	g.add(func(s *grain.Space) error { return grain.Fill(s, dst, value) })
}

func (g *grid) copy() {
	dst, src, _ := g.three()
	part := g.part()
	g.add(func(s *grain.Space) error { return grain.Copy(s, part(dst), part(src)) })
}

func (g *grid) sum() {
	_, a, b := g.three()
	box, total, squares := g.box(), g.total, g.IntN(2) == 0
	g.add(func(s *grain.Space) error {
		if squares {
			return grain.ReduceInto(s, box, grain.Sum[float64](), total, func(p [3]int) float64 { return a.At(p[0], p[1], p[2]) * b.At(p[0], p[1], p[2]) })
		}
		return grain.ReduceInto(s, box, grain.Sum[float64](), total, func(p [3]int) float64 { return a.At(p[0], p[1], p[2]) })
	})
}

func (g *grid) scale() {
	dst, _, _ := g.three()
	total := g.total
	g.each(g.box(), func(i, j, k int) { *dst.Ptr(i, j, k) *= 1 + 1/(2+math.Abs(total.At())) })
}

// choose stores in both arms of a branch, or only in one.
func (g *grid) choose() {
	dst, a, b := g.three()
	if o := g.offset(); g.IntN(2) == 0 {
		g.each(g.box(o), func(i, j, k int) {
			if x := a.At(i, j, k); x > 0.5 {
				dst.Set(i, j, k, x*b.At(i+o[0], j+o[1], k+o[2]))
			} else {
				dst.Set(i, j, k, 1-x)
			}
		})
		return
	}
	g.each(g.box(), func(i, j, k int) {
		if x := a.At(i, j, k); x > 0.5 {
			dst.Set(i, j, k, math.Sqrt(x))
		}
	})
}

// guarded reads a neighbour only where there is one, and at the start of a row reads its end.
func (g *grid) guarded() {
	dst, a, _ := g.three()
	last, periodic := g.shape[2]-1, g.IntN(2) == 0
	if periodic {
		g.each(a.Range(), func(i, j, k int) {
			if k >= last {
				dst.Set(i, j, k, a.At(i, j, k-last))
			} else {
				dst.Set(i, j, k, a.At(i, j, k+1))
			}
		})
		return
	}
	g.each(a.Range(), func(i, j, k int) {
		x := 0.5 * a.At(i, j, k)
		if k > 0 {
			x += a.At(i, j, k-1)
		}
		if j > 0 {
			x -= a.At(i, j-1, k)
		}
		dst.Set(i, j, k, x)
	})
}

func (g *grid) clamped() {
	dst, a, _ := g.three()
	last := g.shape[2] - 1
	g.each(g.box(), func(i, j, k int) { dst.Set(i, j, k, a.At(i, j, min(k+1, last))-0.5*a.At(i, j, k)) })
}

// coordinates uses them as numbers, and as indices of what is captured.
func (g *grid) coordinates() {
	dst, _, _ := g.three()
	few, many := [4]float64{g.Float64(), g.Float64(), g.Float64(), g.Float64()}, make([]float64, g.shape[2])
	for k := range many {
		many[k] = g.Float64()
	}
	g.each(g.box(), func(i, j, k int) { *dst.Ptr(i, j, k) += few[(i+k)&3]*many[k] + float64(i-j)/64 })
}

// swirl passes values through the fields of a struct.
func (g *grid) swirl() {
	dst, a, _ := g.three()
	o, p, pairs := g.offset(), g.offset(), g.pairs
	read := func() {
		g.each(g.box(o), func(i, j, k int) { dst.Set(i, j, k, pairs.At(i+o[0], j+o[1], k+o[2]).x-pairs.At(i, j, k).y) })
	}
	if g.IntN(2) == 0 {
		read()
	}
	g.each(g.box(p), func(i, j, k int) {
		pairs.Set(i, j, k, pair{a.At(i+p[0], j+p[1], k+p[2]), 0.5*pairs.At(i, j, k).x + 0.1})
	})
	read()
}

func (g *grid) narrow() {
	dst, a, _ := g.three()
	o, first, second := g.offset(), g.singles[0], g.singles[1]
	g.each(g.box(), func(i, j, k int) { first.Set(i, j, k, float32(a.At(i, j, k))*0.3) })
	g.add(func(s *grain.Space) error { return grain.Copy(s, second, first) })
	g.each(g.box(o), func(i, j, k int) { dst.Set(i, j, k, float64(second.At(i+o[0], j+o[1], k+o[2])+first.At(i, j, k))) })
}

func (g *grid) flag() {
	dst, a, _ := g.three()
	o, flags := g.offset(), g.flags
	g.each(g.box(), func(i, j, k int) { flags.Set(i, j, k, a.At(i, j, k) > 0.4) })
	g.each(g.box(o), func(i, j, k int) {
		x := dst.At(i, j, k)
		if flags.At(i+o[0], j+o[1], k+o[2]) {
			x = 0.25 - x
		}
		dst.Set(i, j, k, x)
	})
}

// temporary discards a field, which is then set anew.
func (g *grid) temporary() {
	dst, a, _ := g.three()
	g.add(func(s *grain.Space) error { return grain.Discard(s, dst) })
	g.each(dst.Range(), func(i, j, k int) { dst.Set(i, j, k, 1-a.At(i, j, k)) })
}

// failing has a check that is kept, and sometimes fails at one point.
func (g *grid) failing() {
	dst, a, _ := g.three()
	beyond := max(g.IntN(5)-3, 0) * g.shape[2]
	g.each(a.Range(), func(i, j, k int) {
		at := k
		if a.At(i, j, k) > 0.5 {
			at = k / 2
		}
		if i+j+k == 0 {
			at += beyond
		}
		dst.Set(i, j, k, a.At(i, j, at))
	})
}

// outcome does something twice, and returns all the views as text, which tells any two floats apart; or else the failure.
func (g *grid) outcome(t *testing.T, s *grain.Space, do func() error) (views []string) {
	for range 2 {
		var failed *grain.KernelError
		if err := errors.Join(do(), s.Fence()); errors.As(err, &failed) {
			return []string{fmt.Sprint(failed.Line, failed.Index, failed.Extent)}
		} else {
			check(t, err)
		}
	}
	add := func(elements any, err error) {
		check(t, err)
		views = append(views, fmt.Sprintf("%b", elements))
	}
	for _, v := range g.fields {
		add(v.Download())
	}
	add(g.pairs.Download())
	add(g.singles[0].Download())
	add(g.singles[1].Download())
	add(g.flags.Download())
	add(g.total.Download())
	return views
}

// eagerly makes the recordings of a test tile and fuse small views.
func eagerly(t *testing.T) {
	usual := wavefront.MostCache
	wavefront.MostCache, fusion.Eager = height*width*8*2, true
	t.Cleanup(func() { wavefront.MostCache, fusion.Eager = usual, false })
}

func TestRandomGrids(t *testing.T) {
	eagerly(t)
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for _, seed := range seeds(s) {
			launched, recorded := newGrid(t, s, seed), newGrid(t, s, seed)
			want := launched.outcome(t, s, func() error { return launched.run(s) })
			recording, err := grain.Record(s, recorded.run)
			if err != nil {
				t.Fatalf("grid %d: %v", seed, err)
			}
			if !slices.Equal(recorded.outcome(t, s, recording.Replay), want) {
				t.Errorf("grid %d, of shape %v: its replays differ from its launches, which are %q", seed, recorded.shape, recorded.names)
			}
			recording.Free()
		}
	})
}

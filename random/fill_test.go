package random

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// compare checks that fill gives dst the draws of one, after some words, and leaves the generator where they do.
func compare[T comparable](t *testing.T, dst grain.View[T], skip uint64, fill func(*Philox) error, one func(*Philox) T, equal func(a, b T) bool) {
	t.Helper()
	g := New(99, 3)
	g.Skip(skip)
	h := g
	check(t, fill(&g))
	want := draws(dst.Len(), func() T { return one(&h) })
	graintest.EqualFunc(t, grain.Wrap1(must(dst.Download())), grain.Wrap1(want), equal)
	if g.Position() != h.Position() || g.Uint32() != h.Uint32() {
		t.Errorf("the fill ends at position %d, and the draws at %d", g.Position(), h.Position())
	}
}

func same[T comparable](a, b T) bool { return a == b }

func TestFills(t *testing.T) {
	const n = 1000
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-13*(1+math.Abs(b)) }
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		f64, f32 := must(grain.NewView1[float64](s, "f64", n)), must(grain.NewView1[float32](s, "f32", n))
		i8, i32, i64 := must(grain.NewView1[int8](s, "i8", n)), must(grain.NewView1[int32](s, "i32", n)), must(grain.NewView1[int64](s, "i64", n))
		compare(t, f64, 1, func(g *Philox) error { return FillUniform(s, f64, g, -1, 2.3) },
			func(g *Philox) float64 { return -1 + float64(3.3*g.Float64()) }, same)
		compare(t, f32, 0, func(g *Philox) error { return FillUniform(s, f32, g, 0.25, 3.25) },
			func(g *Philox) float32 { return 0.25 + float32(3*g.Float32()) }, same)
		compare(t, f32, 0, func(g *Philox) error { return FillUniform(s, f32, g, 1<<24, 1<<24+2) }, // half would round up to hi
			func(g *Philox) float32 { g.Float32(); return 1 << 24 }, same)
		compare(t, i8, 0, func(g *Philox) error { return FillUniform(s, i8, g, -128, 127) },
			func(g *Philox) int8 { return int8(int(g.Uint32N(255)) - 128) }, same)
		compare(t, i32, 0, func(g *Philox) error { return FillUniform(s, i32, g, -1<<31, 1<<30) },
			func(g *Philox) int32 { return int32(int(g.Uint32N(3<<30)) - 1<<31) }, same)
		compare(t, i64, 0, func(g *Philox) error { return FillUniform(s, i64, g, -1<<63, 1<<62) },
			func(g *Philox) int64 { return int64(g.Uint64N(3<<62) - 1<<63) }, same)
		compare(t, f64, 0, func(g *Philox) error { return FillNormal(s, f64, g, 5, 2) },
			func(g *Philox) float64 { return 5 + 2*g.NormFloat64() }, near)
		compare(t, f32, 0, func(g *Philox) error { return FillExponential(s, f32, g, 4) },
			func(g *Philox) float32 { return float32(g.ExpFloat64() / 4) }, func(a, b float32) bool { return math.Abs(float64(a/b-1)) < 2e-7 })
	})
}

func TestLayouts(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		try := func(v grain.View[uint32], skip uint64) {
			t.Helper()
			compare(t, v, skip, func(g *Philox) error { return FillBits(s, v, g) }, (*Philox).Uint32, same)
		}
		flat := must(grain.NewView1[uint32](s, "flat", 404))
		try(flat.Step(0, 2), 0)
		for i, x := range must(flat.Download()) {
			if i%2 == 1 && x != 0 {
				t.Fatalf("element %d, between those that were filled, is %d", i, x)
			}
		}
		try(flat, math.MaxUint64-201) // through the end of the stream
		try(flat.Slice(0, 7, 7), 1)
		try(must(grain.NewView0[uint32](s, "one")), 2)
		left := must(grain.NewView2[uint32](s, "left", 37, 12, grain.LayoutLeft))
		try(left, 0)
		try(left, 1)
		try(must(grain.NewView7[uint32](s, "rank 7", 3, 3, 2, 3, 3, 3, 4, grain.LayoutLeft)), 0)
	})
}

// Every element of every shape is in one part, which gives it the position of its row-major index.
func TestSplit(t *testing.T) {
	data := make([]uint32, 1<<12)
	views := []grain.View[uint32]{
		grain.Wrap3(data, 3, 4, 8).Slice(1, 1, 3), grain.Wrap3(data, 3, 1, 5, grain.LayoutLeft), grain.Wrap2(data, 5, 1, grain.LayoutLeft),
		grain.Wrap8(data, 2, 3, 2, 2, 3, 2, 2, 2, grain.LayoutLeft),
	}
	for n := 1; n < 10; n++ {
		views = append(views, grain.Wrap1(data[:n]))
	}
	for _, v := range views {
		for words := uint64(1); words <= 2; words++ {
			for first := uint64(4); first < 8; first += words {
				clear(data)
				for p := range split(grain.WindowOf(v), first, words) {
					last := p.axes[len(p.axes)-1]
					if len(p.axes) > maxRank || p.whole && (p.first%4 != 0 || last.extent*int(words)%4 != 0 || last.step != int(words)) {
						t.Fatalf("a bad part: %+v", p)
					}
					count := 1
					for _, a := range p.axes {
						count *= a.extent
					}
					for k := range count {
						element := p
						for d, a := range p.axes {
							element, k = element.slice(d, k%a.extent, k%a.extent+1), k/a.extent
						}
						*must(grain.ViewOf[grain.View0[uint32]](p.window, 4*element.offset, nil, nil)).Ptr() += uint32(element.first)
					}
				}
				at := uint32(first - words)
				if got := must(v.Download()); !slices.Equal(got, draws(len(got), func() uint32 { at += uint32(words); return at })) {
					t.Errorf("from %d in steps of %d, the positions are %v", first, words, got)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	s := must(grain.Open("serial"))
	defer s.Close()
	v, freed, g := must(grain.NewView1[float64](s, "v", 4)), must(grain.NewView1[float64](s, "freed", 4)), New(1, 0)
	freed.Free()
	for want, err := range map[string]error{
		"[1, 1) is empty":       FillUniform(s, v, &g, 1, 1),
		"[NaN, 1) is empty":     FillUniform(s, v, &g, math.NaN(), 1),
		"not a finite float64":  FillUniform(s, v, &g, -1e308, 1e308),
		"the generator is nil":  FillUniform(s, v, nil, 0, 1),
		"the deviation -1":      FillNormal(s, v, &g, 0, -1),
		"the rate is 0":         FillExponential(s, v, &g, 0),
		`"freed": used after F`: FillUniform(s, freed, &g, 0, 1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if g.Position() != 0 {
		t.Errorf("the refused fills used %d words", g.Position())
	}
}

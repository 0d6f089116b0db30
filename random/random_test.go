package random

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// draws returns n results of f, one after another.
func draws[T any](n int, f func() T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = f()
	}
	return list
}

// The known answers of Random123.
func TestBlock(t *testing.T) {
	type question struct {
		counter [4]uint32
		key     [2]uint32
	}
	const ones = math.MaxUint32
	questions := []question{
		{},
		{[4]uint32{ones, ones, ones, ones}, [2]uint32{ones, ones}},
		{[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, [2]uint32{0xa4093822, 0x299f31d0}},
	}
	want := [][4]uint32{
		{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
		{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
		{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		got := must(grain.NewView1[[4]uint32](s, "got", 3*11))
		check(t, grain.For(s, got.Range(), func(i int) { got.Set(i, Block(questions[i%3].counter, questions[i%3].key)) }))
		graintest.Equal(t, got, grain.Wrap1(slices.Repeat(want, 11)))
	})
}

func TestStreamIsItsBlocks(t *testing.T) {
	const seed, index, start = 0x0123456789abcdef, 5<<32 + 7, 1<<34 - 5 // the counter's low word carries
	word := func(at uint64) uint64 {
		return uint64(Block([4]uint32{uint32(at / 4), uint32(at >> 34), 7, 5}, [2]uint32{0x89abcdef, 0x01234567})[at%4])
	}
	g, at := New(seed, index), uint64(start)
	g.Skip(start)
	choices := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var got, want uint64
		switch n := choices.Uint64N(9); n {
		case 0, 1, 2:
			got, want, at = uint64(g.Uint32()), word(at), at+1
		case 3, 4, 5:
			at += at % 2
			got, want, at = g.Uint64(), word(at)|word(at+1)<<32, at+2
		default:
			g.Skip(n - 6)
			at += n - 6
		}
		if got != want || g.Position() != at {
			t.Fatalf("%#x before position %d, want %#x before %d", got, g.Position(), want, at)
		}
	}
}

func TestSameOnEverySpace(t *testing.T) {
	type seven struct {
		a, b uint32
		c    uint64
		d, e int
		f    float64
		g    float32
	}
	const n = 1_000_000
	at := func(i int) seven {
		g := New(12345, i)
		return seven{g.Uint32(), g.Uint32N(3 << 30), g.Uint64(), g.IntN(6), g.IntN(3 << 61), g.Float64(), g.Float32()}
	}
	want := make([]seven, n)
	for i := range want {
		want[i] = at(i)
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		got := must(grain.NewView1[seven](s, "got", n))
		defer got.Free()
		check(t, grain.For(s, got.Range(), func(i int) { got.Set(i, at(i)) }))
		if !slices.Equal(must(got.Download()), want) {
			t.Error("the draws differ from plain Go's")
		}
	})
}

// In a loop of unknown length, the lanes are at different words of their blocks.
func TestDivergentDraws(t *testing.T) {
	walk := func(i int) (sum uint64) {
		g := New(7, i)
		for g.Uint32()%8 != 0 {
			if g.Float32() < 0.5 {
				sum += g.Uint64()
			}
		}
		return sum + rand.New(&g).Uint64N(1000)
	}
	want := make([]uint64, 301)
	for i := range want {
		want[i] = walk(i)
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		got := must(grain.NewView1[uint64](s, "got", len(want)))
		check(t, grain.For(s, got.Range(), func(i int) { got.Set(i, walk(i)) }))
		graintest.Equal(t, got, grain.Wrap1(want))
	})
}

// Scaling 2ᵏ values to ¾·2ᵏ without rejection would give the multiples of 3 half of all draws.
func TestUnbiased(t *testing.T) {
	const n = 30_000
	g := New(1, 0)
	for name, f := range map[string]func() uint64{
		"Uint32N": func() uint64 { return uint64(g.Uint32N(3 << 30)) },
		"Uint64N": func() uint64 { return g.Uint64N(3 << 62) },
		"IntN":    func() uint64 { return uint64(g.IntN(3)) },
	} {
		var counts [3]float64
		for range n {
			counts[f()%3]++
		}
		if slices.Max(counts[:])-slices.Min(counts[:]) > 5*math.Sqrt(2*n/3) {
			t.Errorf("%s: the residues come %v times", name, counts)
		}
	}
}

// Kolmogorov and Smirnov's statistic exceeds 1.36 for one seed in twenty, so the median of five does once in a thousand.
func TestDistributions(t *testing.T) {
	const n = 10_000
	for name, quantile := range map[string]func(g *Philox) float64{
		"Float64":     (*Philox).Float64,
		"Float32":     func(g *Philox) float64 { return float64(g.Float32()) },
		"NormFloat64": func(g *Philox) float64 { return math.Erfc(-g.NormFloat64()/math.Sqrt2) / 2 },
		"ExpFloat64":  func(g *Philox) float64 { return 1 - math.Exp(-g.ExpFloat64()) },
		"first draws": func(g *Philox) float64 { *g = New(g.seed, int(g.index)+1); return g.Float64() },
	} {
		var statistics [5]float64
		for seed := range statistics {
			g := New(uint64(seed), 0)
			for i, p := range slices.Sorted(slices.Values(draws(n, func() float64 { return quantile(&g) }))) {
				statistics[seed] = max(statistics[seed], math.Abs(p-float64(i)/n)*math.Sqrt(n))
			}
		}
		if slices.Sort(statistics[:]); !(statistics[0] > 0 && statistics[2] < 1.36) {
			t.Errorf("%s: the statistics are %.2f", name, statistics)
		}
	}
}

func TestExtremes(t *testing.T) {
	const ones = math.MaxUint64
	if unit32(math.MaxUint32) != 1-0x1p-24 || unit64(ones) != 1-0x1p-53 || unit64(0) != 0 {
		t.Error("the uniform draws do not span [0, 1)")
	}
	if hi, lo := normal(ones>>1), normal(1<<63); hi != -lo || !(hi > 8.29 && hi < 8.3) {
		t.Errorf("the normal draws span [%g, %g]", lo, hi)
	}
	if lo, hi := exponential(ones), exponential(0); !(lo > 0) || math.Abs(hi-53*math.Ln2) > 1e-13 {
		t.Errorf("the exponential draws span [%g, %g]", lo, hi)
	}
}

func TestEmptyBound(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		_, err := grain.Reduce(s, grain.Range(0, 3), grain.Sum[int](), func(i int) int { g := New(1, i); return g.IntN(i) })
		if err == nil || !strings.Contains(err.Error(), "IntN needs a bound above 0") {
			t.Errorf("got %v", err)
		}
	})
}

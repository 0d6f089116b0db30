package conformance

import (
	"fmt"
	"math"
	"testing"

	"github.com/grainhpc/grain"
)

// foldPoints give a GPU's points 32 lanes, a few, and one.
var foldPoints = []int{1, 77, 40_001, 300_001}

type powers struct{ Count, Sum, Squares int }

func (a powers) plus(b powers) powers {
	return powers{a.Count + b.Count, a.Sum + b.Sum, a.Squares + b.Squares}
}

func TestFoldAgreesWithALoop(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const longest = 150
		data := noise(longest, 1000)
		x, sum := upload(t, s, "x", data), grain.NewReducer(powers{}, powers.plus)
		type result struct {
			Powers powers
			Least  grain.Loc[int]
			Twice  int
		}
		bounds := func(i int) (lo, hi int) { return i % 5, (i + 70) % longest } // some are empty, and some reversed
		want := tabulate(longest, func(i int) (r result) {
			r.Least = grain.Fold(0, 0, grain.MinLoc[int](), nil)
			for j, hi := bounds(i); j < hi; j++ {
				r.Powers, r.Twice = r.Powers.plus(powers{1, data[j], data[j] * data[j]}), r.Twice+2*j
				if data[j]%16 < r.Least.Value {
					r.Least = grain.Loc[int]{Value: data[j] % 16, Index: j}
				}
			}
			return r
		})
		least, twice := grain.MinLoc[int](), grain.Sum[int]().Finally(func(x int) int { return 2 * x })
		for _, n := range foldPoints {
			out := zeros[result](t, s, "out", n)
			must(t, grain.For(s, out.Range(), func(i int) {
				lo, hi := bounds(i)
				out.Set(i, result{
					grain.Fold(lo, hi, sum, func(j int) powers { return powers{1, x.At(j), x.At(j) * x.At(j)} }),
					grain.Fold(lo, hi, least, func(j int) grain.Loc[int] { return grain.Loc[int]{Value: x.At(j) % 16, Index: j} }),
					grain.Fold(lo, hi, twice, func(j int) int { return j }),
				})
			}))
			for i, got := range download(t, out) {
				if got != want[i%longest] {
					t.Fatalf("point %d of %d gives %+v, want %+v", i, n, got, want[i%longest])
				}
			}
		}
	})
}

func TestFoldAtTheEndsOfInt(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		ends := [][2]int{{math.MaxInt - 99, math.MaxInt}, {math.MinInt, math.MinInt + 99}, {math.MaxInt, math.MinInt}}
		in, out := upload(t, s, "ends", ends), zeros[int](t, s, "out", len(ends))
		must(t, grain.For(s, in.Range(), func(i int) {
			lo, hi := in.At(i)[0], in.At(i)[1]
			out.Set(i, grain.Fold(lo, hi, grain.Sum[int](), func(j int) int { return j - lo + 1 }))
		}))
		equal(t, download(t, out), []int{4950, 4950, 0}, "the sums")
	})
}

func TestEffectsInAndAroundAFoldHappenOnce(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const rows, columns, width = 7, 9, 37
		both(t, s, func(x *trial) {
			visits, totals := view(x, "visits", make([]int, rows*columns*width)), view(x, "totals", make([]int, rows*columns))
			calls := view(x, "calls", make([]int, 2))
			x.For2(rows, columns, func(i, j int) {
				at := i*columns + j
				grain.AtomicFetchAdd(calls.Ptr(0), 1)
				visits.Set(at*width+5, 100)
				*totals.Ptr(at) += grain.Fold(0, width, grain.Sum[int](), func(k int) int {
					grain.AtomicFetchAdd(calls.Ptr(1), 1)
					*visits.Ptr(at*width + k) += 1
					return grain.Fold(0, k, grain.Max[int](), func(m int) int { return m * j }) % 1000
				})
				*totals.Ptr(at) += visits.At(at*width + 5)
			})
		})
	})
}

func TestFoldInEveryPattern(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n = 45
		sum := grain.Sum[int]()
		triangle := func(i int) int { return grain.Fold(0, i+1, sum, func(j int) int { return j }) }
		triangles, all := tabulate(n, func(i int) int { return i * (i + 1) / 2 }), (n-1)*n*(n+1)/6

		equal(t, try(grain.Reduce(s, grain.Range(0, n), sum, triangle)).must(t), all, "Reduce")
		out := zeros[int](t, s, "out", n)
		equal(t, try(grain.Scan(s, out.Range(), sum, triangle, func(i, _, v int) { out.Set(i, v) })).must(t), all, "Scan")
		equal(t, download(t, out), triangles, "the values of Scan")
		out = zeros[int](t, s, "out", n)
		must(t, grain.ReduceArray(s, out.Range(), sum, out, func(i int, acc []int) { acc[i] += triangle(i) }))
		equal(t, download(t, out), triangles, "ReduceArray")

		outside, inside := zeros[int](t, s, "outside", n), zeros[int](t, s, "inside", n)
		must(t, grain.For(s, grain.Teams(n/3, 3).Lanes(4), func(team grain.Team) {
			i := 3*team.LeagueRank() + team.Rank()
			*outside.Ptr(i) += triangle(i)
			inside.Set(i, grain.NestedReduce(team.VectorRange(0, i+1), grain.Max[int](), triangle))
		}))
		equal(t, download(t, outside), triangles, "a team's threads")
		equal(t, download(t, inside), triangles, "a vector range")
	})
}

func TestFoldRepeatsItsBits(t *testing.T) {
	const n, width = 50, 1001
	data := tabulate(n+width, func(i int) float32 { return float32(hash(i)%2000) / 7 })
	sums := func(t *testing.T, s *grain.Space) []float32 {
		x, out := upload(t, s, "x", data), zeros[float32](t, s, "out", n)
		must(t, grain.For(s, out.Range(), func(i int) { out.Set(i, grain.Fold(i, i+width, grain.Sum[float32](), x.At)) }))
		return download(t, out)
	}
	each(t, func(t *testing.T, s *grain.Space) {
		first := sums(t, s)
		for i, got := range first {
			want := 0.0
			for _, v := range data[i : i+width] {
				want += float64(v)
			}
			if math.Abs(float64(got)-want) > 1e-5*want {
				t.Fatalf("sum %d is %v, want %v", i, got, want)
			}
		}
		equal(t, sums(t, s), first, "a second launch")
	})
	one := sums(t, open(t, "serial"))
	for _, threads := range []int{2, 5} {
		equal(t, sums(t, open(t, fmt.Sprint("threads:", threads))), one, "%d threads", threads)
	}
}

func TestFoldFails(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		x, sum := zeros[int](t, s, "x", 40), grain.Sum[int]()
		for _, n := range foldPoints {
			out := zeros[int](t, s, "out", n)
			e := failure(t, s, grain.For(s, out.Range(), func(i int) { out.Set(i, grain.Fold(0, choose(i == n/2, 41, 3), sum, x.At)) }))
			mentions(t, e, `"x"`, "40")
		}
		out := zeros[float64](t, s, "out", 1)
		mentions(t, failure(t, s, grain.For(s, out.Range(), func(i int) {
			out.Set(i, float64(grain.Fold(math.MinInt+i, math.MaxInt, sum, x.At)))
		})), "limit")
		exact := grain.ExactSum[float64]()
		refused(t, s, wait(s, grain.For(s, out.Range(), func(i int) {
			out.Set(i, grain.Fold(0, 3, exact, func(j int) float64 { return float64(j) }))
		})), "ExactSum", "Fold")

		needCompiled(t, s)
		refused(t, s, grain.For(s, x.Range(), func(i int) {
			calls := 0
			x.Set(i, grain.Fold(0, i, sum, func(int) int { calls++; return calls }))
		}), "outer variable", "Fold", "65_fold_test.go")
	})
}

// An atomic keeps a sum out of vectors. In one chain, each of these ones would be rounded away.
func TestALoneLaneSumsInTwoChains(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		if !compiled(s) || s.Capabilities().VectorBytes == 0 {
			t.Skip("it has no vectors to do without")
		}
		const n, large = 100, float32(1 << 24)
		calls, total := zeros[int](t, s, "calls", 1), zeros[float32](t, s, "total", 1)
		sum := grain.Sum[float32]()
		must(t, grain.For(s, total.Range(), func(i int) {
			total.Set(i, grain.Fold(0, n, sum, func(j int) float32 {
				if grain.AtomicFetchAdd(calls.Ptr(0), 1); j == 0 {
					return large
				}
				return 1
			}))
		}))
		if got := download(t, total)[0]; got != large+n/2 {
			t.Errorf("the sum is 2^24 + %v, not 2^24 + %d", got-large, n/2)
		}
	})
}

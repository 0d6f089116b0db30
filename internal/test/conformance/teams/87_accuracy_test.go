package teams

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// Equal values are the worst case for a chain of additions, since every rounding errs the same way.
const tenth = float32(0.1)

// sumsTenths fails unless got is within a few hundred roundings of n tenths.
func sumsTenths(t *testing.T, what string, got float32, n int) {
	t.Helper()
	if !graintest.Near(t, grain.Wrap1([]float32{got}), grain.Wrap1([]float32{float32(n) * tenth}), graintest.Tolerance{Rel: 1e-4}) {
		t.Fatalf("that is %s of %d tenths", what, n)
	}
}

// pieced are shapes with few enough threads and lanes for a short test to give each several pieces of a range.
var pieced = []shape{{1, 1}, {3, 2}}

func TestTeamLongNestedSumsStayAccurate(t *testing.T) {
	eachShape(t, pieced, func(t *testing.T, s *grain.Space, sh shape) {
		n, sum := 5<<20, grain.Sum[float32]()
		if !compiled(s) || !s.IsHost() || s.Name() == "check" {
			n = 5 << 16
		}
		line, box := func(int) float32 { return tenth }, func([2]int) float32 { return tenth }
		for _, sums := range perThread(t, s, sh, 1, func(m grain.Team) [5]float32 {
			return [...]float32{
				grain.NestedReduce(m.ThreadRange(0, n), sum, line),
				grain.NestedReduce(m.VectorRange(0, n), sum, line),
				grain.NestedReduce(m.TeamVectorRange(0, n), sum, line),
				grain.NestedReduce(grain.VectorMDRange(m, [2]int{}, [2]int{n / 2, 2}), sum, box),
				grain.NestedReduce(grain.VectorMDRange(m, [2]int{}, [2]int{2, n / 2}), sum, box),
			}
		}) {
			for k, what := range []string{"ThreadRange", "VectorRange", "TeamVectorRange", "a tall box", "a wide box"} {
				sumsTenths(t, what, sums[k], n)
			}
		}
	})
}

func TestTeamLongNestedScansStayAccurate(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {1, 2}}, func(t *testing.T, s *grain.Space, sh shape) {
		n := 1 << 16
		if compiled(s) && s.IsHost() && s.Name() != "check" {
			n = 1 << 22
		}
		const marks = 16
		sums, gap := zeros[float32](t, s, "sums", marks), n/marks
		for _, total := range perThread(t, s, sh, 1, func(m grain.Team) float32 {
			return grain.NestedScan(m.VectorRange(0, n), grain.Sum[float32](), func(int) float32 { return tenth }, func(i int, before, _ float32) {
				if i&(gap-1) == gap-1 {
					sums.Set(i/gap, before)
				}
			})
		}) {
			sumsTenths(t, "the total", total, n)
		}
		for k, before := range download(t, sums) {
			sumsTenths(t, "a prefix", before, (k+1)*gap-1)
		}
	})
}

// The values are whole numbers, so their sums are exact, and show a point that two pieces have or that none has.
func TestTeamNestedReduceVisitsEachPieceOnce(t *testing.T) {
	type whole float64 // a named type gets the short pieces of a float32
	boxes := [...][2]int{{0, 70000}, {70000, 0}, {1, 2048}, {1, 2049}, {2, 1 << 16}, {2, 70001}, {4099, 3}, {301, 67}}
	value := func(i, j int) whole { return whole(3*i + j) }
	eachShape(t, pieced, func(t *testing.T, s *grain.Space, sh shape) {
		sum := grain.Sum[whole]()
		got := perThread(t, s, sh, len(boxes), func(m grain.Team) [4]whole {
			box := boxes[m.LeagueRank()]
			lo, hi, at := [2]int{-1, 5}, [2]int{box[0] - 1, box[1] + 5}, func(p [2]int) whole { return value(p[0]+1, p[1]-5) }
			return [...]whole{
				grain.NestedReduce(grain.ThreadMDRange(m, lo, hi), sum, at),
				grain.NestedReduce(grain.VectorMDRange(m, lo, hi), sum, at),
				grain.NestedReduce(grain.TeamVectorMDRange(m, lo, hi), sum, at),
				grain.NestedReduce(m.VectorRange(-7, box[1]-7), sum, func(j int) whole { return value(0, j+7) }),
			}
		})
		equalAll(t, "sums", got, expected(sh, len(boxes), func(team, _ int) [4]whole {
			rows, columns := boxes[team][0], boxes[team][1]
			line := columns * (columns - 1) / 2
			all := whole(rows*line + 3*columns*rows*(rows-1)/2)
			return [...]whole{all, all, all, whole(line)}
		}))
	})
}

func TestTeamNestedScanKeepsItsPiecesInOrder(t *testing.T) {
	eachShape(t, pieced, func(t *testing.T, s *grain.Space, sh shape) {
		if strings.HasPrefix(s.Name(), "omp") && sh.size > 1 {
			t.Skip("thousands of barriers take too long on omp")
		}
		const n = 5*3*2048 + 1
		value := func(i int) affine { return newAffine(i, 0) }
		prefixes := zeros[affine](t, s, "prefixes", n)
		totals := perThread(t, s, sh, 1, func(m grain.Team) affine {
			return grain.NestedScan(m.ThreadRange(-3, n-3), compose, value, func(i int, before, _ affine) { prefixes.Set(i+3, before) })
		})
		total := unchanged
		equalAll(t, "prefixes", download(t, prefixes), tabulate(n, func(i int) (before affine) {
			before, total = total, then(total, value(i-3))
			return before
		}))
		equalAll(t, "totals", totals, expected(sh, 1, func(int, int) affine { return total }))
	})
}

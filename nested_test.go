package grain_test

import (
	"testing"

	"github.com/grainhpc/grain"
)

func TestNestedRangesVisitEachPointOnce(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		for _, n := range []int{0, 1, 77} {
			seen := sure(grain.NewView2[int](s, "seen", n, n))
			succeed(t, grain.For(s, grain.Teams(1, size).Lanes(lanes), func(t grain.Team) {
				for i := range t.ThreadRange(-5, n-5).All() {
					for j := range t.VectorRange(0, n).All() {
						*seen.Ptr(i+5, j)++
					}
				}
				t.Barrier()
				for p := range grain.TeamVectorMDRange(t, [2]int{-1, 2}, [2]int{n - 1, n + 2}).All() {
					*seen.Ptr(p[0]+1, p[1]-2) += 10
				}
				t.Barrier()
				for k := range t.TeamVectorRange(0, n*n).All() {
					*seen.Ptr(k/n, k%n) += 100
				}
				for range t.ThreadRange(n, -n).All() {
					panic("a point of an empty range")
				}
			}))
			for i, got := range sure(seen.Download()) {
				if got != 111 {
					t.Fatalf("point %d of %d² has %d visits, want 111", i, n, got)
				}
			}
		}
	})
}

func TestNestedReduceGivesEveryThreadTheResult(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		n, sum := 1001, grain.Sum[int]()
		out := sure(grain.NewView1[[6]int](s, "out", size))
		succeed(t, grain.For(s, grain.Teams(1, size).Lanes(lanes), func(t grain.Team) {
			lo, hi := [4]int{0, 0, 1, 3}, [4]int{2, 2, 4, 5}
			index := func(i int) int { return i }
			number := func(p [4]int) int { return 1000*p[0] + 100*p[1] + 10*p[2] + p[3] }
			out.Set(t.Rank(), [6]int{
				grain.NestedReduce(t.ThreadRange(0, n), sum, index),
				grain.NestedReduce(t.VectorRange(0, t.Rank()), sum, index),
				grain.NestedReduce(t.TeamVectorRange(3, n), grain.Min[int]().Finally(func(x int) int { return 2 * x }), index),
				grain.NestedReduce(grain.ThreadMDRange(t, lo, hi), sum, number),
				grain.NestedReduce(grain.VectorMDRange(t, lo, hi), sum, number),
				grain.NestedReduce(grain.TeamVectorMDRange(t, lo, hi), sum, number),
			})
		}))
		holdsIndexed(t, out, func(i int) [6]int { return [6]int{n * (n - 1) / 2, i * (i - 1) / 2, 6, 13764, 13764, 13764} })
	})
}

// A thread runs its points of a ThreadRange one after another, even where the host would rather use vectors.
func TestAThreadsPointsMayShareItsState(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		n, own := 500, grain.ThreadScratch[int](0, 1)
		got := sure(grain.Reduce(s, grain.Teams(1, 1), grain.Sum[int](), func(t grain.Team) int {
			inVariable, inScratch := 0, own.Slice(t)
			inScratch[0] = 0
			for range t.ThreadRange(0, n).All() {
				inVariable++
			}
			for range t.ThreadRange(0, n).All() {
				inScratch[0]++
			}
			sum := grain.NestedReduce(t.ThreadRange(0, n), grain.Sum[int](), func(i int) int { inVariable += i; return 1 })
			sum += grain.NestedReduce(t.ThreadRange(0, n), grain.Sum[int](), func(int) int { inScratch[0]++; return 1 })
			for i := range t.ThreadRange(0, n).All() {
				inScratch[i*i%7/6] += i * i / (i + 1) // no square is 6 modulo 7
			}
			return sum + inVariable + inScratch[0]
		}))
		if want := 5*n + n*(n-1)/2 + (n-1)*(n-2)/2; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

func TestNestedScanRunsInOrder(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		n, r := 70, grain.NewReducer(digits{0, 1}, appendDigits)
		out := sure(grain.NewView2[digits](s, "out", 3, n+1))
		succeed(t, grain.For(s, grain.Teams(1, size).Lanes(lanes), func(t grain.Team) {
			scan := func(row int, points grain.Nested[int]) {
				total := grain.NestedScan(points, r, func(i int) digits { return digits{uint64((i - 2) % 3), 3} },
					func(i int, before, _ digits) { out.Set(row, i-2, before) })
				if t.Rank() == t.Size()-1 {
					out.Set(row, n, total)
				}
			}
			scan(0, t.ThreadRange(2, n+2))
			scan(1, t.TeamVectorRange(2, n+2))
			if t.Rank() == t.Size()-1 {
				scan(2, t.VectorRange(2, n+2))
			}
		}))
		for row := range 3 {
			holdsIndexed(t, out.Index(0, row), firstDigits)
		}
	})
}

package grain_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
)

// onEveryShape calls f with teams of awkward sizes and lanes.
func onEveryShape(t *testing.T, f func(t *testing.T, s *grain.Space, size, lanes int)) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for _, shape := range [][2]int{{1, 1}, {3, 4}, {33, 1}} {
			t.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(t *testing.T) { f(t, s, shape[0], shape[1]) })
		}
	})
}

// holdsIndexed checks that element i of v is want(i).
func holdsIndexed[T comparable](t *testing.T, v grain.View1[T], want func(i int) T) {
	t.Helper()
	for i, got := range sure(v.Download()) {
		if got != want(i) {
			t.Fatalf("%s[%d] = %v, want %v", v.Label(), i, got, want(i))
		}
	}
}

func TestTeamPolicyReportsItsSettings(t *testing.T) {
	p := grain.Teams(5, grain.Auto).Lanes(31).Chunk(2).Dynamic().Bounds(128, 3).Label("p")
	most, fewest := p.LaunchBounds()
	if p.LeagueSize() != 5 || p.TeamSize() != grain.Auto || p.LaneCount() != 16 || p.ChunkSize() != 2 || !p.IsDynamic() || p.Name() != "p" || most != 128 || fewest != 3 {
		t.Errorf("got %+v", p)
	}
}

func TestEachThreadOfALeagueRunsOnce(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		for _, league := range []int{0, 1, 101} {
			all := grain.Teams(league, size).Lanes(lanes)
			for _, p := range []grain.TeamPolicy{all, all.Chunk(7), all.Dynamic(), all.Chunk(1000).Dynamic()} {
				seen := sure(grain.NewView1[int](s, "seen", league*size))
				succeed(t, grain.For(s, p, func(t grain.Team) {
					*seen.Ptr(t.LeagueRank()*t.Size() + t.Rank()) += 100*t.LeagueSize() + t.Lanes()
				}))
				holdsIndexed(t, seen, func(int) int { return 100*league + lanes })
			}
		}
	})
}

func TestLeagueReductionsTakeOneValueFromEachThread(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		for _, league := range []int{0, 50} {
			p, want := grain.Teams(league, size).Lanes(lanes), league*size*(size+1)/2
			rank := func(t grain.Team) float64 {
				t.Barrier()
				return float64(t.Rank() + 1)
			}
			for _, r := range []grain.Reducer[float64]{grain.Sum[float64](), grain.ExactSum[float64]()} {
				if got := sure(grain.Reduce(s, p, r, rank)); got != float64(want) {
					t.Errorf("the ranks of %d teams sum to %v, want %d", league, got, want)
				}
			}
			bins := sure(grain.NewView1[int](s, "bins", 4))
			succeed(t, grain.ReduceArray(s, p, grain.Sum[int](), bins, func(t grain.Team, acc []int) {
				acc[3]++
				for i := range t.VectorRange(0, 30).All() {
					acc[i%3]++
				}
			}))
			holdsIndexed(t, bins, func(i int) int { return league * size * []int{10, 10, 10, 1}[i] })
		}
	})
}

func TestLeagueReductionsRepeatTheirBits(t *testing.T) {
	var sums []float64
	for _, name := range []string{"serial", "threads:3", "threads:16"} {
		sums = append(sums, sure(grain.Reduce(openForTest(t, name), grain.Teams(5000, 2).Dynamic(), grain.Sum[float64](), func(t grain.Team) float64 {
			return 1 / float64(1+2*t.LeagueRank()+t.Rank())
		})))
	}
	if len(slices.Compact(slices.Clone(sums))) != 1 {
		t.Errorf("got %v", sums)
	}
}

// digits is a number written in base 3. Joining two writes one after the other, which does not commute.
type digits struct{ value, scale uint64 }

func appendDigits(a, b digits) digits { return digits{a.value*b.scale + b.value, a.scale * b.scale} }

func firstDigits(n int) digits {
	d := digits{0, 1}
	for i := range n {
		d = appendDigits(d, digits{uint64(i % 3), 3})
	}
	return d
}

func TestCollectives(t *testing.T) {
	type results struct {
		single, last, negated, wide int
		before, total               digits
	}
	type wide [20]int
	sumWide := grain.NewReducer(wide{}, func(a, b wide) wide {
		for i := range a {
			a[i] += b[i]
		}
		return a
	})
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		const league = 3
		out := sure(grain.NewView1[results](s, "out", league*size))
		claims := sure(grain.NewView1[int32](s, "claims", 2*league*size+1))
		succeed(t, grain.For(s, grain.Teams(league, size).Lanes(lanes), func(t grain.Team) {
			var r results
			r.single = grain.Single(t, func() int { return 10*t.LeagueRank() + t.Rank() })
			r.last = grain.Broadcast(t, t.Rank(), t.Size()-1)
			r.negated = grain.TeamReduce(t, grain.Sum[int]().Finally(func(x int) int { return -x }), t.Rank())
			r.wide = grain.TeamReduce(t, sumWide, wide{19: 2})[19]
			r.before, r.total = grain.TeamScan(t, grain.NewReducer(digits{0, 1}, appendDigits), digits{uint64(t.Rank() % 3), 3})
			out.Set(t.LeagueRank()*t.Size()+t.Rank(), r)
			first := int(grain.TeamScanAdd(t, 2, claims.Ptr(0)))
			*claims.Ptr(first + 1)++
			*claims.Ptr(first + 2)++
		}))
		holdsIndexed(t, out, func(i int) results {
			return results{10 * (i / size), size - 1, -size * (size - 1) / 2, 2 * size, firstDigits(i % size), firstDigits(size)}
		})
		holdsIndexed(t, claims, func(i int) int32 {
			if i == 0 {
				return int32(2 * league * size)
			}
			return 1
		})
	})
}

func TestWarpOperations(t *testing.T) {
	type results struct {
		ballot, match uint64
		next, warp    int
	}
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		const size = 37
		out := sure(grain.NewView1[results](s, "out", size))
		succeed(t, grain.For(s, grain.Teams(1, size), func(t grain.Team) {
			i := t.Rank()
			t.SyncWarp()
			out.Set(i, results{t.Ballot(i%2 == 0), t.Match(uint64(i % 3)), grain.Shuffle(t, i, i+1), t.WarpSize()})
		}))
		warp := sure(out.Download())[0].warp
		holdsIndexed(t, out, func(i int) results {
			first := i - i%warp
			want := results{next: min(first+(i+1)%warp, size-1), warp: warp}
			for j := first; j < min(first+warp, size); j++ {
				if j%2 == 0 {
					want.ballot |= 1 << (j - first)
				}
				if j%3 == i%3 {
					want.match |= 1 << (j - first)
				}
			}
			return want
		})
	})
}

func TestAFailedThreadIsBlamedAndNotWaitedFor(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		v, p := sure(grain.NewView1[int](s, "short", size-1)), grain.Teams(2, size).Lanes(lanes).Label("k")
		_, _, line, _ := runtime.Caller(0)
		_, err := grain.Reduce(s, p, grain.Sum[int](), func(t grain.Team) int {
			t.Barrier()
			return grain.TeamReduce(t, grain.Sum[int](), v.At(t.Rank()))
		})
		var failure *grain.KernelError
		if !errors.As(err, &failure) || !strings.HasSuffix(failure.File, "team_test.go") || failure.Line != line+3 || failure.View != "short" || failure.Kernel != "k" {
			t.Errorf("got %v, want a failure at line %d", err, line+3)
		}
		failsWith(t, errorOf(grain.Reduce(s, p, grain.Sum[int](), func(t grain.Team) int { return grain.Broadcast(t, 1, size) })), "Broadcast", fmt.Sprint(size))
	})
}

func TestBadLeaguesAreRefused(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for p, want := range map[grain.TeamPolicy]string{
			grain.Teams(-1, 1):               "league size -1",
			grain.Teams(1, 0):                "team size 0",
			grain.Teams(0, 1_000_000):        "1000000 threads: the limit is 1024",
			grain.Teams(1, 33).Lanes(100):    "33 threads with 32 lanes",
			grain.Teams(1, 1).Lanes(0):       "lane count 0",
			grain.Teams(1, 1).Chunk(-1):      "chunk size -1",
			grain.Teams(1, 65).Bounds(64, 0): "the limit is 64",
			grain.Teams(1, 65).Bounds(-1, 0): "negative",
			grain.Teams(1<<62+1, grain.Auto): "2^62",
		} {
			failsWith(t, grain.For(s, p.Label("k"), func(grain.Team) { panic("ran") }), `"k"`, want)
		}
		failsWith(t, errorOf(grain.Reduce(s, grain.Teams(1, 1), grain.Sum[float64](), func(t grain.Team) float64 {
			return grain.TeamReduce(t, grain.ExactSum[float64](), 1)
		})), "ExactSum")
	})
}

func TestALaunchAtTheLimitsSucceeds(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		one := func(t grain.Team) int { return 1 }
		limits := sure(grain.ReduceTeamLimits(s, grain.Teams(1, grain.Auto).Lanes(2), grain.Sum[int](), one))
		if limits.MaxTeamSize != 512 || limits.MaxLanes != 32 {
			t.Errorf("got %+v", limits)
		}
		for size, want := range map[int]int{grain.Auto: limits.RecommendedTeamSize, 512: 512} {
			if got := sure(grain.Reduce(s, grain.Teams(1, size).Lanes(2), grain.Sum[int](), one)); got != want {
				t.Errorf("a team of size %d has %d threads, want %d", size, got, want)
			}
		}
		for level, n := range sure(grain.TeamLimits(s, grain.Teams(1, 1), func(grain.Team) {})).MaxScratch {
			bytes := grain.TeamScratch[byte](level, n)
			succeed(t, grain.For(s, grain.Teams(1, 1), func(t grain.Team) { bytes.Slice(t)[n-1] = 1 }))
			succeed(t, s.Fence())
		}
	})
}

func TestScratchIsSeparate(t *testing.T) {
	onEveryShape(t, func(t *testing.T, s *grain.Space, size, lanes int) {
		small, tile := grain.TeamScratch[int8](0, 3), grain.TeamScratch[float64](1, 2*size)
		own, same := grain.ThreadScratch[int32](0, 414), small
		got := sure(grain.Reduce(s, grain.Teams(9, size).Lanes(lanes), grain.Sum[int](), func(t grain.Team) int {
			t.Single(func() { small.Slice(t)[2] = int8(t.LeagueRank()) })
			tile.View2(t, t.Size(), 2).Set(t.Rank(), 1, float64(t.Rank()))
			mine := own.Slice(t)
			for i := range t.VectorRange(0, len(mine)).All() {
				mine[i] = int32(i + t.Rank())
			}
			t.Barrier()
			sum := grain.TeamReduce(t, grain.Max[int](), 5) + int(same.Slice(t)[2]) + int(tile.Slice(t)[2*t.Size()-1])
			for _, x := range mine {
				sum += int(x)
			}
			return sum
		}))
		if want := 9 * (size*(5+4+size-1+413*414/2) + 414*size*(size-1)/2); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

func TestBadScratchIsAnError(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for want, scratch := range map[string]grain.Scratch[int64]{
			"level 2":          grain.TeamScratch[int64](2, 1),
			"-1 is negative":   grain.TeamScratch[int64](0, -1),
			"67108864 bytes":   grain.TeamScratch[int64](1, 1<<61),
			"level-1 scratch":  grain.ThreadScratch[int64](1, 1<<23),
			"out of range [3]": grain.TeamScratch[int64](0, 3),
			"out of range [0]": {},
		} {
			failsWith(t, errorOf(grain.Reduce(s, grain.Teams(1, 2), grain.Sum[int64](), func(t grain.Team) int64 { return scratch.Slice(t)[3] })), want)
		}
		pointers := grain.TeamScratch[*int](0, 1)
		failsWith(t, errorOf(grain.Reduce(s, grain.Teams(1, 1), grain.Sum[int](), func(t grain.Team) int { return len(pointers.Slice(t)) })), "pointers")
	})
}

func TestTeamsAllocateNothingWhenCompiled(t *testing.T) {
	s := openForTest(t, "serial")
	if strings.Contains(s.Name(), "uncompiled") {
		t.Skip("plain Go allocates a team's threads")
	}
	scratch, bins, p := grain.TeamScratch[int](0, 4), sure(grain.NewView1[int](s, "bins", 1)), grain.Teams(9, 4)
	fill := func(t grain.Team) { scratch.Slice(t)[t.Rank()] = 1 }
	count := func(t grain.Team) int { return grain.Broadcast(t, 1, 0) }
	add := func(t grain.Team, acc []int) { acc[0]++ }
	if n := testing.AllocsPerRun(10, func() {
		succeed(t, grain.For(s, p, fill))
		succeed(t, errorOf(grain.Reduce(s, p, grain.Sum[int](), count)))
		succeed(t, grain.ReduceArray(s, p, grain.Sum[int](), bins, add))
	}); n != 0 {
		t.Errorf("three launches allocate %v times", n)
	}
}

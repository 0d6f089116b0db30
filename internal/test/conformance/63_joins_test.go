package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
)

// An accMisuse is a body that does more with acc than join into it, and a word of its refusal.
type accMisuse[T any] struct {
	at   place
	word string
	body func(i int, acc []T)
}

const (
	notJoin   = "not its reducer's join"
	staleRead = "before an earlier write"
	leaked    = "used for more than a join"
	steers    = "depends on a test of"
)

// refusesAll launches each body over a range and over a league.
func refusesAll[T any](t *testing.T, s *grain.Space, r grain.Reducer[T], misuses []accMisuse[T]) {
	t.Helper()
	result := zeros[T](t, s, "result", 4)
	for _, m := range misuses {
		line, body := fmt.Sprintf("%s:%d", m.at.File, m.at.Line), m.body
		for _, err := range []error{
			grain.ReduceArray(s, grain.Range(0, 1000), r, result, body),
			grain.ReduceArray(s, grain.Teams(9, 3), r, result, func(m grain.Team, acc []T) { body(m.LeagueRank(), acc) }),
		} {
			if err == nil {
				t.Errorf("the body at %s is not refused", line)
			} else {
				mentions(t, err, line, m.word)
			}
		}
	}
	usable(t, s)
}

func TestReduceArrayRefusesWhatIsNotASum(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		out, limit := zeros[int](t, s, "out", 1000), 7
		refusesAll(t, s, grain.Sum[int](), []accMisuse[int]{
			{here(), staleRead, func(i int, acc []int) { sum := acc[0]; sum++; acc[0] = sum; sum++; acc[0] = sum }},
			{here(), notJoin, func(i int, acc []int) { acc[0] = max(acc[0], i) }},
			{here(), notJoin, func(i int, acc []int) { acc[i%4] = i }},
			{here(), notJoin, func(i int, acc []int) { acc[0] *= 2 }},
			{here(), notJoin, func(i int, acc []int) { acc[0] = i - acc[0] }},
			{here(), notJoin, func(i int, acc []int) { acc[0] += acc[1] }},
			{here(), notJoin, func(i int, acc []int) { acc[0], acc[1] = acc[1]+1, acc[0]+1 }},
			{here(), notJoin, func(i int, acc []int) { acc[0] = min(acc[0]+1, 1<<50) }},
			{here(), notJoin, func(i int, acc []int) { acc[0] = (acc[0] + 1) % 65536 }},
			{here(), notJoin, func(i int, acc []int) { acc[0] += choose(acc[0] != 123456, 1, 0) }},
			{here(), notJoin, func(i int, acc []int) { when(acc[0] < limit, func() { acc[0]++ }) }},
			{here(), notJoin, func(i int, acc []int) { when(hash(i) == 99, func() { acc[0] = 1 }) }},
			{here(), "acc", func(i int, acc []int) { acc[acc[0]&3]++ }},
			{here(), notJoin, func(i int, acc []int) { clear(acc) }},
			{here(), notJoin, func(i int, acc []int) { copy(acc, acc[1:]) }},
			{here(), notJoin, func(i int, acc []int) { copy(acc, []int{1, i}) }},
			{here(), staleRead, func(i int, acc []int) { j, k := out.At(i), out.At(0); acc[j], acc[k] = acc[j]+1, acc[k]+1 }},
			{here(), leaked, func(i int, acc []int) { acc[0]++; out.Set(i, acc[0]) }},
			{here(), leaked, func(i int, acc []int) { out.Set(acc[0], 1) }},
			{here(), leaked, func(i int, acc []int) { var keep [100]int; keep[i%100] = acc[0]; out.Set(i, keep[7]) }},
			{here(), leaked, func(i int, acc []int) { println(acc[0]) }},
			{here(), steers, func(i int, acc []int) { when(acc[0] == 0, func() { out.Set(i, 1) }) }},
			{here(), "panic", func(i int, acc []int) { when(acc[0] > 5000, func() { panic("full") }) }},
			{here(), "atomic", func(i int, acc []int) { grain.AtomicFetchAdd(&acc[0], 1) }},
			{here(), "chosen at run time", func(i int, acc []int) { *choose(i > 3, &acc[0], out.Ptr(i)) += 1 }},
		})
		refusesAll(t, s, grain.Sum[float32](), []accMisuse[float32]{
			{here(), notJoin, func(i int, acc []float32) { acc[0] = 0.999*acc[0] + float32(i) }},
			{here(), "another type", func(i int, acc []float32) { *(*int32)(unsafe.Pointer(&acc[0])) += 1 }},
			{here(), notJoin, func(i int, acc []float32) { acc[0] = max(0, acc[0]+float32(i)) }},
		})
		equal(t, download(t, out), make([]int, 1000), "what the refused kernels wrote")
	})
}

func when(c bool, f func()) {
	if c {
		f()
	}
}

type moments struct{ N, Mean, M2 float64 }

// merge is the pairwise update of Chan, Golub and LeVeque.
func (a moments) merge(b moments) moments {
	n, d := a.N+b.N, b.Mean-a.Mean
	if n == 0 {
		return a
	}
	return moments{n, a.Mean + d*b.N/n, a.M2 + b.M2 + d*d*a.N*b.N/n}
}

// A spectrum is too large for registers.
type spectrum struct {
	Peak  int32
	Lines [100]int32
}

func (a spectrum) plus(b spectrum) spectrum {
	a.Peak = max(a.Peak, b.Peak)
	for j, x := range b.Lines {
		a.Lines[j] += x
	}
	return a
}

func TestReduceArrayRefusesWhatIsNotAnotherJoin(t *testing.T) {
	type loc = grain.Loc[float64]
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		refusesAll(t, s, grain.Max[float64](), []accMisuse[float64]{
			{here(), notJoin, func(i int, acc []float64) { acc[0] += float64(i) }},
			{here(), notJoin, func(i int, acc []float64) { acc[0] = min(acc[0], float64(i)) }},
			{here(), notJoin, func(i int, acc []float64) { acc[0] = max(acc[0], acc[1]) }},
			{here(), notJoin, func(i int, acc []float64) { when(float64(i) > acc[0], func() { acc[0], acc[1] = float64(i), 1 }) }},
		})
		refusesAll(t, s, grain.Any(), []accMisuse[bool]{
			{here(), notJoin, func(i int, acc []bool) { acc[0] = !acc[0] }},
			{here(), notJoin, func(i int, acc []bool) { acc[0] = i%2 == 0 }},
		})
		refusesAll(t, s, grain.MaxLoc[float64](), []accMisuse[loc]{
			{here(), notJoin, func(i int, acc []loc) { acc[0] = loc{Value: float64(i), Index: i} }},
			{here(), notJoin, func(i int, acc []loc) { acc[0].Index++ }},
			{here(), notJoin, func(i int, acc []loc) { acc[0].Value = max(acc[0].Value, float64(i%9)); acc[0].Index = i }},
		})
		refusesAll(t, s, grain.NewReducer(0, func(a, b int) int { return a ^ b }), []accMisuse[int]{
			{here(), notJoin, func(i int, acc []int) { acc[0] += i }},
		})
		refusesAll(t, s, grain.NewReducer(moments{}, moments.merge), []accMisuse[moments]{
			{here(), notJoin, func(i int, acc []moments) { acc[0].N++; acc[0].Mean += float64(i) }},
			{here(), notJoin, func(i int, acc []moments) { acc[0] = acc[1].merge(moments{1, float64(i), 0}) }},
			{here(), notJoin, func(i int, acc []moments) { clear(acc) }},
		})
		refusesAll(t, s, grain.NewReducer(spectrum{}, spectrum.plus), []accMisuse[spectrum]{
			{here(), notJoin, func(i int, acc []spectrum) { acc[0].Peak++ }},
			{here(), notJoin, func(i int, acc []spectrum) { acc[0].Lines[i%100] *= 3 }},
			{here(), notJoin, func(i int, acc []spectrum) { acc[0].Lines[0] += acc[0].Peak }},
			{here(), notJoin, func(i int, acc []spectrum) { acc[0] = acc[0].plus(acc[1]) }},
		})
	})
}

func TestReduceArrayRefusesABarrierInsideAnUpdate(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		sum, result := grain.Sum[int](), zeros[int](t, s, "result", 2)
		at, body := here(), func(m grain.Team, acc []int) { old := acc[0]; m.Barrier(); acc[0] = old + 1 }
		refused(t, s, grain.ReduceArray(s, grain.Teams(5, 4), sum, result, body), "barrier", fmt.Sprintf("%s:%d", at.File, at.Line))

		must(t, grain.ReduceArray(s, grain.Teams(5, 4), sum, result, func(m grain.Team, acc []int) {
			acc[0] += grain.TeamReduce(m, sum, 1)
			acc[1] = acc[1] + grain.NestedReduce(m.ThreadRange(0, 10), sum, func(j int) int { return j })
		}))
		equal(t, download(t, result), []int{20 * 4, 20 * 45}, "collectives as contributions")
	})
}

// joinsLikeGo compares ReduceArray with the body run in order on one array.
func joinsLikeGo[T comparable](t *testing.T, s *grain.Space, r grain.Reducer[T], identity T, body func(i int, acc []T)) {
	t.Helper()
	got, want := bothWays(t, s, r, identity, body)
	equal(t, got, want, "an array of %T", identity)
}

func bothWays[T any](t *testing.T, s *grain.Space, r grain.Reducer[T], identity T, body func(i int, acc []T)) (got, want []T) {
	t.Helper()
	const n, length = 3000, 6
	want, result := slices.Repeat([]T{identity}, length), zeros[T](t, s, "result", length)
	for i := range n {
		body(i, want)
	}
	must(t, grain.ReduceArray(s, grain.Range(0, n), r, result, body))
	return download(t, result), want
}

func TestReduceArrayAcceptsEverySpellingOfAJoin(t *testing.T) {
	edges := []int{2, 0, 1}
	bump := func(p *int, by int) { *p += by }
	each(t, func(t *testing.T, s *grain.Space) {
		joinsLikeGo(t, s, grain.Sum[int](), 0, func(i int, acc []int) {
			k := bin(i, acc[1:])
			acc[k], acc[k+1] = acc[k]+1, acc[k+1]-i
			bump(&acc[2:][i%2], 3)
			sum := acc[0]
			for j := range i % 5 {
				sum += j
			}
			acc[0] = sum
			pair := (*[2]int)(acc[4:])
			*pair = [2]int{pair[0] + 1, pair[1] + 2}
			*choose(i%3 == 0, &acc[1], &acc[3]) -= 7
		})
		joinsLikeGo(t, s, grain.Max[float64](), -inf, func(i int, acc []float64) {
			x := float64(hash(i) % 9999)
			acc[0] = math.Max(acc[0], x)
			acc[1] = max(x, acc[1], 5)
			acc[slices.Index(edges, i%3)] = max(acc[slices.Index(edges, i%3)], x/2)
			if !(x > acc[2+i%4]) {
				return
			}
			acc[2+i%4] = x
		})
		joinsLikeGo(t, s, grain.BitOr[uint32](), 0, func(i int, acc []uint32) {
			if k, bit := bin(i, acc), uint32(1)<<(i%29); acc[k]&bit == 0 {
				acc[k] |= bit
			}
		})
		joinsLikeGo(t, s, grain.All(), true, func(i int, acc []bool) { when(i%1000 == 1, func() { acc[bin(i, acc)] = false }) })
		joinsLikeGo(t, s, grain.Sum[complex64](), 0, func(i int, acc []complex64) { acc[bin(i, acc)] += complex(1, float32(i%7)) })
	})
}

func TestReduceArrayAcceptsTheJoinsOfOtherReducers(t *testing.T) {
	type (
		loc    = grain.Loc[int]
		podium struct{ First, Second int }
	)
	each(t, func(t *testing.T, s *grain.Space) {
		joinsLikeGo(t, s, grain.MaxLoc[int](), loc{Value: math.MinInt, Index: math.MaxInt}, func(i int, acc []loc) {
			if k, x := bin(i, acc), i*1237%3001; x > acc[k].Value {
				acc[k] = loc{Value: x, Index: i}
			}
		})

		bestTwo := func(a, b podium) podium {
			return podium{max(a.First, b.First), max(min(a.First, b.First), a.Second, b.Second)}
		}
		joinsLikeGo(t, s, grain.NewReducer(podium{}, bestTwo), podium{}, func(i int, acc []podium) {
			if p, x := &acc[bin(i, acc)], i*1237%3001; x > p.First {
				p.First, p.Second = x, p.First
			} else if x > p.Second {
				p.Second = x
			}
		})

		modulus := 1000 + len(t.Name())
		addMod := func(a, b int) int { return (a + b) % modulus }
		joinsLikeGo(t, s, grain.NewReducer(0, addMod), 0, func(i int, acc []int) {
			acc[0] = addMod(acc[0], i%1000)
			acc[1] = (acc[1] + 7) % modulus
		})

		first := func(a, b int) int { return choose(a == -1 || b != -1 && b < a, b, a) }
		joinsLikeGo(t, s, grain.NewReducer(-1, first), -1, func(i int, acc []int) {
			if k := bin(i, acc); acc[k] == -1 || i < acc[k] {
				acc[k] = i
			}
		})

		joinsLikeGo(t, s, grain.NewReducer(spectrum{}, spectrum.plus), spectrum{}, func(i int, acc []spectrum) {
			one := spectrum{Peak: int32(i)}
			one.Lines[i%100] = 2
			acc[bin(i, acc)] = acc[bin(i, acc)].plus(one)
			acc[0].Lines[hash(i)%100]++
		})

		got, want := bothWays(t, s, grain.NewReducer(moments{}, moments.merge), moments{}, func(i int, acc []moments) {
			m, x := &acc[bin(i, acc)], float64(i%17) // Welford's update
			m.N++
			d := x - m.Mean
			m.Mean += d / m.N
			m.M2 += d * (x - m.Mean)
		})
		for k, m := range got {
			if w := want[k]; m.N != w.N || math.Abs(m.Mean-w.Mean) > 1e-9 || math.Abs(m.M2-w.M2) > 1e-6 {
				t.Errorf("the moments of bin %d are %v, want %v", k, m, w)
			}
		}
	})
}

// On a GPU, the lanes of a thread have to agree on a test of acc.
func TestReduceArrayTestsAccInAThreadWithLanes(t *testing.T) {
	type loc = grain.Loc[int]
	each(t, func(t *testing.T, s *grain.Space) {
		const league, size = 100_000, 4
		r, result := grain.MaxLoc[int](), zeros[loc](t, s, "result", 1)
		must(t, grain.ReduceArray(s, grain.Teams(league, size).Lanes(8), r, result, func(m grain.Team, acc []loc) {
			if i := m.LeagueRank()*size + m.Rank(); int(hash(i)>>1) > acc[0].Value {
				acc[0] = loc{Value: int(hash(i) >> 1), Index: i}
			}
		}))
		values := tabulate(league*size, func(i int) int { return int(hash(i) >> 1) })
		greatest := slices.Max(values)
		equal(t, download(t, result)[0], loc{Value: greatest, Index: slices.Index(values, greatest)}, "the greatest")
	})
}

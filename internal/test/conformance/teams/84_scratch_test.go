package teams

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
)

func TestTeamScratchOfOneElement(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		cell := grain.TeamScratch[int32](0, 1)
		sum := try(grain.Reduce(s, grain.Teams(1, 32), grain.Sum[int32](), func(m grain.Team) int32 {
			m.Single(func() { cell.Slice(m)[0] = 7 })
			m.Barrier()
			return cell.Slice(m)[0]
		})).must(t)
		equal(t, "the sum", sum, 224)
	})
}

func TestTeamScratchIsSeparateAndAligned(t *testing.T) {
	type kept struct {
		Bytes     [3]int8
		Floats    [2]float64
		Own       [3]int8
		Complex   complex128
		Lengths   [3]int
		Remainder uintptr
	}
	eachShape(t, []shape{{3, 1}, {33, 4}}, func(t *testing.T, s *grain.Space, sh shape) {
		for level := range 2 {
			bytes, floats, none := grain.TeamScratch[int8](level, 3), grain.TeamScratch[float64](level, 2), grain.TeamScratch[int](level, 0)
			own, wide, alias := grain.ThreadScratch[int8](level, 3), grain.ThreadScratch[complex128](0, 1), floats
			got := perThread(t, s, sh, 40, func(m grain.Team) kept {
				team, rank := m.LeagueRank(), m.Rank()
				b, f, o, w := bytes.Slice(m), floats.Slice(m), own.Slice(m), wide.Slice(m)
				m.Single(func() { b[0], b[1], b[2], f[0], f[1] = -1, int8(team), -3, 0.5, float64(team) })
				o[0], o[1], o[2], w[0] = int8(rank), int8(team), -7, complex(float64(rank), 2)
				grain.TeamScan(m, grain.BitOr[int](), -1) // its storage is separate too
				m.Barrier()
				return kept{
					[3]int8(b), [2]float64(alias.Slice(m)), [3]int8(o), w[0], [3]int{len(b), cap(o), len(none.Slice(m))},
					(uintptr(unsafe.Pointer(&f[0])) | uintptr(unsafe.Pointer(&w[0]))) % 8,
				}
			})
			equalAll(t, fmt.Sprint("level ", level), got, expected(sh, 40, func(team, rank int) kept {
				return kept{
					[3]int8{-1, int8(team), -3}, [2]float64{0.5, float64(team)}, [3]int8{int8(rank), int8(team), -7},
					complex(float64(rank), 2), [3]int{3, 3, 0}, 0,
				}
			}))
		}
	})
}

// 32 × 414 × 4 bytes are just past the 48 KiB that a CUDA kernel has without asking.
func TestTeamScratchOfEachThread(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		own := grain.ThreadScratch[int32](0, 414)
		sum := try(grain.Reduce(s, grain.Teams(1, 32), grain.Sum[int32](), func(m grain.Team) (sum int32) {
			for j := range own.Slice(m) {
				own.Slice(m)[j] = int32(j)
			}
			m.Barrier()
			for _, x := range own.Slice(m) {
				sum += x
			}
			return sum
		})).must(t)
		equal(t, "the sum", sum, 2_735_712)
	})
}

// mirrored returns a body that fills scratch, and counts the bytes that read back rightly from the other end.
func mirrored(scratch grain.Scratch[uint8]) func(grain.Team) int {
	return func(m grain.Team) int {
		data, team := scratch.Slice(m), m.LeagueRank()
		n := len(data)
		for j := range m.TeamVectorRange(0, n).All() {
			data[j] = uint8(j + j>>8 + team)
		}
		m.Barrier()
		right := grain.NestedReduce(m.TeamVectorRange(0, n), grain.Sum[int](), func(j int) int {
			if k := n - 1 - j; data[k] == uint8(k+k>>8+team) {
				return 1
			}
			return 0
		})
		return right * (1 - min(m.Rank(), 1))
	}
}

func TestTeamScratchAtItsLimits(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		sum, p := grain.Sum[int](), grain.Teams(2, 64).Lanes(2)
		limits := try(grain.ReduceTeamLimits(s, p, sum, mirrored(grain.TeamScratch[uint8](0, 1)))).must(t)
		if limits.MaxScratch[0] < min(32<<10, s.Capabilities().ScratchBytes*7/8) || limits.MaxScratch[1] < limits.MaxScratch[0] { // collectives take some
			t.Fatalf("the limits are %+v", limits)
		}
		// All but the first of level 0 spill.
		cases := [][2]int{{0, limits.MaxScratch[0]}, {0, limits.MaxScratch[0] + 1}, {0, 1 << 20}, {1, 100}}
		if compiled(s) && !testing.Short() {
			cases = append(cases, [2]int{1, limits.MaxScratch[1]})
		}
		for _, c := range cases {
			right := try(grain.Reduce(s, p, sum, mirrored(grain.TeamScratch[uint8](c[0], c[1])))).must(t)
			equal(t, fmt.Sprintf("bytes kept at level %d", c[0]), right, 2*c[1])
		}
	})
}

// A piece for every team would take 400 GB.
func TestTeamScratchIsPooledByResidentTeam(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const league, n = 100_000, 1 << 19
		for level := range 2 {
			scratch := grain.TeamScratch[int](level, n)
			sum := try(grain.Reduce(s, grain.Teams(league, 2), grain.Sum[int](), func(m grain.Team) int {
				data := scratch.Slice(m)
				data[m.Rank()*(n-1)] = id(m)
				m.Barrier()
				return data[(1-m.Rank())*(n-1)] ^ id(m)
			})).must(t)
			equal(t, "the sum", sum, 2*league)
		}
	})
}

// On a device, one group runs several of these teams in turn. The next must not write while the last still reads.
func TestTeamScratchLastsAsLongAsItsTeam(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		league := 30_000
		if !compiled(s) || testing.Short() {
			league = 300
		}
		cell := grain.TeamScratch[int](0, 1)
		sum := try(grain.Reduce(s, grain.Teams(league, 96), grain.Sum[int](), func(m grain.Team) int {
			m.Single(func() { cell.Slice(m)[0] = m.LeagueRank() })
			m.Barrier()
			return cell.Slice(m)[0]
		})).must(t)
		equal(t, "the sum", sum, 96*league*(league-1)/2)
	})
}

func TestTeamScratchAsAMatrix(t *testing.T) {
	eachShape(t, []shape{{1, 1}, {3, 32}}, func(t *testing.T, s *grain.Space, sh shape) {
		const league, rows, cols = 4, 5, 37
		tile, out := grain.TeamScratch[int](0, rows*cols+3), try(grain.NewView3[int](s, "out", league, cols, rows)).must(t)
		must(t, grain.For(s, sh.league(league), func(m grain.Team) {
			for j := range m.TeamVectorRange(0, rows*cols).All() {
				tile.Slice(m)[j] = noise(m.LeagueRank(), j)
			}
			m.Barrier()
			a := tile.View2(m, rows, cols)
			for j := range m.ThreadRange(0, a.Extent(1)).All() {
				for i := range m.VectorRange(0, a.Extent(0)).All() {
					out.Set(m.LeagueRank(), j, i, a.At(i, j))
				}
			}
		}))
		equalAll(t, "out", download(t, out), tabulate(out.Len(), func(p int) int {
			return noise(p/(rows*cols), p%rows*cols+p/rows%cols)
		}))
	})
}

func TestTeamThreadScratchLowersTheLimits(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		const bytes = 1 << 20
		own := grain.ThreadScratch[uint8](1, bytes)
		body := func(m grain.Team) int {
			own.Slice(m)[bytes-1] = uint8(m.Rank() + 1)
			m.Barrier()
			return int(own.Slice(m)[bytes-1] - uint8(m.Rank()))
		}
		l := try(grain.ReduceTeamLimits(s, grain.Teams(1, grain.Auto), grain.Sum[int](), body)).must(t)
		equal(t, "MaxTeamSize", l.MaxTeamSize, min(l.MaxScratch[1]/bytes, s.Capabilities().TeamThreads))
		equal(t, "threads that kept their byte", try(grain.Reduce(s, grain.Teams(1, l.MaxTeamSize), grain.Sum[int](), body)).must(t), l.MaxTeamSize)
		_, err := grain.Reduce(s, grain.Teams(1, l.MaxTeamSize+1), grain.Sum[int](), body)
		refused(t, s, err, "limit")
	})
}

// Plain Go learns of a Scratch only when the body uses it, so there these fail in the kernel.
func TestTeamScratchRefusals(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		p, ran := grain.Teams(2, 3).Label("greedy"), zeros[int](t, s, "ran", 1)
		limit := try(grain.TeamLimits(s, p, func(grain.Team) {})).must(t).MaxScratch[1]
		for _, c := range []struct {
			scratch grain.Scratch[uint8]
			words   []string
		}{
			{grain.TeamScratch[uint8](2, 1), []string{"level 2"}},
			{grain.ThreadScratch[uint8](-1, 1), []string{"level -1"}},
			{grain.TeamScratch[uint8](0, -5), []string{"-5", "negative"}},
			{grain.TeamScratch[uint8](1, limit+1), []string{fmt.Sprint(limit + 1), fmt.Sprint(limit)}},
			{grain.ThreadScratch[uint8](1, limit/2), []string{fmt.Sprint(limit)}},
			{grain.ThreadScratch[uint8](0, 1<<62), []string{"limit"}},
		} {
			scratch := c.scratch
			err := grain.For(s, p, func(m grain.Team) { ran.Set(0, len(scratch.Slice(m))) })
			refused(t, s, err, slices.Concat(c.words, []string{"greedy"})...)
		}
		pointers := grain.TeamScratch[*int](0, 1)
		refused(t, s, launch(s, p, func(m grain.Team) { ran.Set(0, len(pointers.Slice(m))) }), "pointers")
		equal(t, "what the bodies wrote", download(t, ran)[0], 0)
	})
}

package record

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

var record = grain.Record

type vector = grain.View1[float64]

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func zeros(s *grain.Space, label string, n int) vector {
	return must(grain.NewView1[float64](s, label, n))
}

func holds(t *testing.T, v vector, want ...float64) {
	t.Helper()
	graintest.Equal(t, v, grain.Wrap1(want))
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// spoiled makes the first read of a view that failed or skipped work should have written.
func spoiled(t *testing.T, s *grain.Space, v vector) {
	t.Helper()
	if _, err := v.Download(); !strings.Contains(s.Name(), "uncompiled") {
		refused(t, err, "out of range")
	}
}

func compiledOnly(t *testing.T, s *grain.Space) {
	if strings.Contains(s.Name(), "uncompiled") {
		t.Skip("an uncompiled space cannot read captures")
	}
}

// step sets y to a·x + b. Most tests need no other kernel, which keeps them quick to compile.
func step(s *grain.Space, y, x vector, a, b float64) error {
	return grain.For(s, y.Range().Label("step"), func(i int) { y.Set(i, a*x.At(i)+b) })
}

func TestNothingRunsUntilReplay(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x := zeros(s, "x", 2)
		r := must(record(s, func(s *grain.Space) error { return step(s, x, x, 2, 1) }))
		holds(t, x, 0, 0)
		check(t, r.Replay())
		check(t, step(s, x, x, 1, 10))
		check(t, r.Replay())
		check(t, r.Replay())
		holds(t, x, 47, 47)
		check(t, must(record(s, func(*grain.Space) error { return nil })).Replay())
	})
}

func TestCapturesAreReadAtEachLaunch(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		a, b := zeros(s, "a", 3), zeros(s, "b", 3)
		r := must(record(s, func(s *grain.Space) (err error) {
			from, to, scale := a, b, 1.0
			rows := [][]float64{{0}, {0}, {0}}
			var table [100]float64
			for turn := range 2 {
				scale *= 10
				for i := range rows {
					rows[i][0], table[i] = float64(turn+i), float64(1000*turn)
				}
				err = errors.Join(err, grain.For(s, to.Range(), func(i int) { to.Set(i, scale*from.At(i)+rows[i][0]+table[i]) }))
				from, to = to, from
			}
			return err
		}))
		runtime.GC()
		check(t, r.Replay())
		holds(t, a, 1001, 1102, 1203)
	})
}

func TestCapturesAreNotReadAgain(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		compiledOnly(t, s)
		x, scale, data := zeros(s, "x", 2), 2.0, []float64{3, 4}
		r := must(record(s, func(s *grain.Space) error {
			return grain.For(s, x.Range(), func(i int) { x.Set(i, scale*data[i]) })
		}))
		scale, data[0] = 0, 0
		check(t, r.Replay())
		holds(t, x, 6, 8)
	})
}

// Every pattern and policy is recorded once. The sums are of integers, so that plain Go can give them exactly.
func TestPatterns(t *testing.T) {
	const rows, columns, n, bins = 300, 211, 300 * 211, 5
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		sum := grain.Sum[float64]()
		grid, other := must(grain.NewView2[float64](s, "grid", rows, columns)), must(grain.NewView2[float64](s, "other", rows, columns, grain.LayoutLeft))
		before, counts, totals := zeros(s, "before", n), zeros(s, "counts", bins), zeros(s, "totals", 4)
		scratch := grain.TeamScratch[float64](1, 2)
		r := must(record(s, func(s *grain.Space) error {
			return errors.Join(
				grain.For2(s, grid.Range(), func(i, j int) { *grid.Ptr(i, j) += float64(i + j) }),
				grain.Copy(s, other, grid),
				grain.Fill(s, totals, -1.0),
				grain.ReduceInto(s, grain.Range(0, n).Dynamic(), sum, totals.Index(0, 0), func(p int) float64 { return other.At(p/columns, p%columns) }),
				grain.ScanInto(s, before.Range(), sum, totals.Index(0, 1), func(p int) float64 { return float64(p % 3) },
					func(p int, sum, _ float64) { before.Set(p, sum) }),
				grain.ReduceArray(s, before.Range(), sum, counts, func(p int, acc []float64) { acc[p%bins] += before.At(p) }),
				grain.ReduceInto(s, grain.Teams(rows, 2), sum, totals.Index(0, 2), func(team grain.Team) float64 {
					pair := scratch.Slice(team)
					pair[team.Rank()] = grid.At(team.LeagueRank(), team.Rank())
					team.Barrier()
					return pair[1-team.Rank()]
				}),
			)
		}))
		wantBefore, wantCounts, scanned := make([]float64, n), make([]float64, bins), 0.0
		for p := range n {
			wantBefore[p], wantCounts[p%bins], scanned = scanned, wantCounts[p%bins]+scanned, scanned+float64(p%3)
		}
		for turn := 1.0; turn <= 3; turn++ {
			check(t, r.Replay())
			holds(t, totals, turn*n*(rows+columns-2)/2, scanned, turn*rows*rows, -1)
			holds(t, before, wantBefore...)
			holds(t, counts, wantCounts...)
		}
	})
}

func TestSameBitsAsUnrecorded(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		totals := zeros(s, "totals", 20)
		sums := func(s *grain.Space) (err error) {
			for k := range totals.Len() { // more than there are workspaces, and none depends on another
				err = errors.Join(err, grain.ReduceInto(s, grain.Range(0, 1+k*k*700), grain.Sum[float64](), totals.Index(0, k),
					func(i int) float64 { return float64(1-i&1*2) / float64(i+1) }))
			}
			return err
		}
		check(t, sums(s))
		want := must(totals.Download())
		if last := want[len(want)-1]; math.Abs(last-math.Ln2) > 1e-5 {
			t.Fatalf("the series sums to %v, want ln 2", last)
		}
		r := must(record(s, sums))
		for range 5 {
			check(t, grain.Fill(s, totals, 0.0))
			check(t, r.Replay())
			holds(t, totals, want...)
		}
	})
}

// Launches on random pieces of one view depend on each other in every way. The pieces are long enough for several workers.
func TestRandomDependencies(t *testing.T) {
	const piece, pieces, launches = 20_000, 12, 150
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		all, want := zeros(s, "all", piece*pieces), make([]float64, piece*pieces)
		type move struct{ to, from, n int }
		var moves []move
		for random := rand.New(rand.NewPCG(8, 8)); len(moves) < launches; {
			m := move{random.IntN(piece * (pieces - 1)), random.IntN(piece * (pieces - 1)), piece >> (5 * random.IntN(2))}
			if max(m.to-m.from, m.from-m.to) >= m.n {
				moves = append(moves, m)
			}
		}
		r := must(record(s, func(s *grain.Space) (err error) {
			for k, m := range moves {
				err = errors.Join(err, step(s, all.Slice(0, m.to, m.to+m.n), all.Slice(0, m.from, m.from+m.n), -1, float64(k)))
			}
			return err
		}))
		for range 3 {
			check(t, r.Replay())
			for k, m := range moves {
				for i := range m.n {
					want[m.to+i] = float64(k) - want[m.from+i]
				}
			}
		}
		holds(t, all, want...)
	})
}

func TestFailureSkipsTheRest(t *testing.T) {
	const n = 100_000
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		early, late, total := zeros(s, "early", 1), zeros(s, "late", 1), zeros(s, "total", 1)
		where, table := zeros(s, "where", n), must(grain.Upload(s, "table", []float64{2, 3}))
		_, _, line, _ := runtime.Caller(0)
		look := func(i int) float64 { return table.At(int(where.At(i))) }
		r := must(record(s, func(s *grain.Space) error {
			return errors.Join(step(s, early, early, 1, 1),
				grain.ReduceInto(s, where.Range().Dynamic().Label("look"), grain.Sum[float64](), total.Index(0, 0), look),
				step(s, late, late, 1, 1))
		}))
		check(t, grain.Fill(s, where.Slice(0, n/2, n/2+1), 5.0))
		err := r.Replay()
		if err == nil { // on a device, where a second replay is queued behind the failure, and so skipped
			err = errors.Join(r.Replay(), s.Fence())
			spoiled(t, s, early)
		}
		e, ok := errors.AsType[*grain.KernelError](err)
		if !ok || e.Kernel != "look" || e.View != "table" || e.Line != line+1 || !slices.Equal(e.Index, []int{5}) {
			t.Fatalf("got %v, want index 5 of table in look", err)
		}
		check(t, s.Fence())
		holds(t, early, 1)
		spoiled(t, s, late)
		holds(t, late, 0)

		check(t, grain.Fill(s, where, 1.0))
		check(t, r.Replay())
		check(t, r.Replay())
		holds(t, total, 3*n)
		holds(t, late, 2)
	})
}

func TestReplayAfterAFailureOnADevice(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x := zeros(s, "x", 1)
		r := must(record(s, func(s *grain.Space) error { return step(s, x, x, 1, 1) }))
		if step(s, x, zeros(s, "empty", 0), 1, 1) != nil {
			t.Skip("a failure does not wait in the queue here")
		}
		refused(t, errors.Join(r.Replay(), s.Fence()), "out of range")
		spoiled(t, s, x)
		holds(t, x, 0)
	})
}

func TestRefusals(t *testing.T) {
	graintest.Run(t, func(t *testing.T, outer *grain.Space) {
		x := zeros(outer, "x", 4)
		second := func(_ any, err error) error { return err }
		r := must(record(outer, func(s *grain.Space) error {
			refused(t, second(grain.Reduce(s, x.Range(), grain.Sum[float64](), func(i int) float64 { *x.Ptr(i)++; return 0 })), "use ReduceInto")
			refused(t, s.Fence(), "a wait cannot be recorded")
			refused(t, second(s.Stream()), "Stream cannot be recorded")
			refused(t, s.After(outer), "After cannot be recorded")
			refused(t, second(grain.NewView1[float64](s, "new", 1)), `allocation of view "new" cannot be recorded`)
			refused(t, grain.Copy(s, x.Slice(0, 0, 3), x.Slice(0, 1, 4)), "overlap cannot be recorded")
			refused(t, second(record(s, func(*grain.Space) error { return nil })), "Record cannot be recorded")
			refused(t, second(x.Download()), "inside Record")
			refused(t, second(x.Mirror()), "inside Record")
			refused(t, step(outer, x, x, 1, 1), "inside Record")
			return nil
		}))
		check(t, r.Replay())
		holds(t, x, 0, 0, 0, 0)

		var leaked *grain.Space
		own := errors.New("the function's own error")
		if _, err := record(outer, func(s *grain.Space) error { leaked = s; return own }); err != own {
			t.Errorf("got %v, want %v", err, own)
		}
		refused(t, step(leaked, x, x, 1, 1), "closed")
		refused(t, second(record(outer, nil)), "nil")
		refused(t, second(record(nil, func(*grain.Space) error { return nil })), "nil")
		refused(t, new(grain.Recording).Replay(), "did not come from Record")

		func() {
			defer func() { _ = recover() }()
			record(outer, func(*grain.Space) error { panic("in the middle") })
		}()
		check(t, outer.Fence())
	})
}

func TestRefusedSlices(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		compiledOnly(t, s)
		data, x := []float64{1, 2}, zeros(s, "x", 2)
		_, err := record(s, func(s *grain.Space) error { return grain.For(s, x.Range(), func(i int) { data[i] = 0 }) })
		refused(t, err, "writes a captured slice")
		first := &data[0]
		bySlice, byPointer := func(i int) { x.Set(i, data[i]) }, func(i int) { x.Set(i, *first) }
		fillThen := func(filled []float64, body func(int)) error {
			_, err := record(s, func(s *grain.Space) error {
				return errors.Join(grain.Fill(s, grain.Wrap1(filled), 7.0), grain.For(s, x.Range(), body))
			})
			return err
		}
		if !s.IsHost() {
			refused(t, fillThen(data, bySlice), "cannot touch the memory of the host")
			return
		}
		refused(t, fillThen(data, bySlice), "capture the view")
		refused(t, fillThen(data, byPointer), "capture the view")
		check(t, fillThen(data[1:], byPointer))
	})
}

func TestVariable(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		n := 1
		triple := func(s *grain.Space) error {
			v, err := grain.RecordVariable(s, "n", &n)
			if err != nil {
				return err
			}
			return grain.For(s, grain.Range(0, 1), func(int) { *v.Ptr() *= 3 })
		}
		r := must(record(s, func(s *grain.Space) error {
			_, err := grain.RecordVariable(s, "none", (*int)(nil))
			refused(t, err, "is nil")
			_, err = grain.RecordVariable(s, "pointer", new(&n))
			refused(t, err, `view "pointer"`)
			return errors.Join(triple(s), triple(s))
		}))
		check(t, r.Replay())
		n++
		if check(t, r.Replay()); n != 90 {
			t.Errorf("the variable is %d, want 90", n)
		}
		refused(t, triple(s), "needs the space that Record passes")
	})
}

func TestFreeAndClose(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x, y := zeros(s, "x", 2), zeros(s, "y", 2)
		stepper := func(s *grain.Space, y, x vector) *grain.Recording {
			return must(record(s, func(s *grain.Space) error { return step(s, y, x, 1, 1) }))
		}
		usesX, freed := stepper(s, y, x), stepper(s, y, y)
		x.Free()
		if e, ok := errors.AsType[*grain.KernelError](usesX.Replay()); !ok || e.View != "x" || e.Kernel != "step" || !strings.Contains(e.Reason, "Free") {
			t.Errorf("got %v, want a use of x after Free", e)
		}
		check(t, freed.Replay())
		freed.Free()
		freed.Free()
		refused(t, freed.Replay(), "freed")
		holds(t, y, 1, 1)

		// Nothing but the recording refers to its input.
		alone := stepper(s, y, must(grain.Upload(s, "input", []float64{5, 6})))
		for range 3 {
			runtime.GC()
			must(grain.Upload(s, "litter", []float64{-1, -1}))
		}
		check(t, alone.Replay())
		holds(t, y, 6, 7)

		stream := must(s.Stream())
		closed := stepper(stream, y, y)
		check(t, stream.Close())
		refused(t, closed.Replay(), "closed")
		closed.Free()
	})
}

func TestCloseOfTheDevice(t *testing.T) {
	graintest.Run(t, func(t *testing.T, shared *grain.Space) {
		s := must(grain.Open(strings.TrimSuffix(shared.Name(), " (uncompiled)")))
		x := zeros(s, "x", 2)
		r := must(record(s, func(s *grain.Space) error { return step(s, x, x, 1, 1) }))
		check(t, r.Replay())
		_, err := record(s, func(recorder *grain.Space) error { return errors.Join(step(recorder, x, x, 1, 1), s.Close()) })
		refused(t, err, "closed")
		refused(t, r.Replay(), "closed")
		r.Free()
	})
}

func TestOtherGoroutines(t *testing.T) {
	graintest.Run(t, func(t *testing.T, outer *grain.Space) {
		x, y := zeros(outer, "x", 1), zeros(outer, "y", 1)
		var wg sync.WaitGroup
		var meanwhile sync.Once
		r := must(record(outer, func(s *grain.Space) error {
			meanwhile.Do(func() {
				wg.Go(func() {
					if err := step(outer, y, y, 1, 1); err != nil {
						t.Error(err)
					}
					holds(t, y, 1)
				})
				wg.Wait()
			})
			return step(s, x, x, 1, 1)
		}))
		for range 4 {
			wg.Go(func() {
				for range 25 {
					if err := errors.Join(r.Replay(), step(outer, x, x, 1, 1)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		holds(t, x, 200)
		holds(t, y, 1)
	})
}

func TestReplayAllocatesNothing(t *testing.T) {
	s := must(grain.Open("threads:2"))
	defer s.Close()
	compiledOnly(t, s)
	x := zeros(s, "x", 100_000)
	r := must(record(s, func(s *grain.Space) error { return errors.Join(step(s, x, x, 1, 1), step(s, x, x, 1, 1)) }))
	if n := testing.AllocsPerRun(10, func() { check(t, r.Replay()) }); n != 0 {
		t.Errorf("a replay allocates %v times", n)
	}
}

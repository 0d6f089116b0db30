package record

import (
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

type launches = func(*grain.Space) error

// bothWays runs a test with launches that are made one by one, and again with replays of them.
func bothWays(t *testing.T, test func(t *testing.T, s *grain.Space, prepare func(launches) func() error)) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		t.Run("launched", func(t *testing.T) {
			test(t, s, func(f launches) func() error { return func() error { return f(s) } })
		})
		t.Run("recorded", func(t *testing.T) {
			test(t, s, func(f launches) func() error { return must(record(s, f)).Replay })
		})
	})
}

func increment(x vector) launches {
	return func(s *grain.Space) error { return step(s, x, x, 1, 1) }
}

// countTo adds 1 to the first element of x, and says whether that is now a multiple of n.
func countTo(s *grain.Space, stop grain.View0[bool], x vector, n int) error {
	return grain.For(s, grain.Range(0, 1), func(int) {
		*x.Ptr(0)++
		stop.Set(int(x.At(0))%n == 0)
	})
}

func TestRepeat(t *testing.T) {
	bothWays(t, func(t *testing.T, s *grain.Space, prepare func(launches) func() error) {
		for _, count := range []int{0, 1, 2, 63, 64, 127, 128, 129, 333} {
			x, y := zeros(s, "x", 1), zeros(s, "y", 1)
			run := prepare(func(s *grain.Space) error {
				return errors.Join(step(s, x, x, 1, 1000),
					grain.Repeat(s, count, func(s *grain.Space) error { return errors.Join(step(s, y, x, 1, 1), step(s, x, y, 1, 2)) }),
					step(s, y, x, -1, 0))
			})
			check(t, errors.Join(run(), run()))
			holds(t, y, -2*float64(1000+3*count))
		}
	})
}

func TestRepeatUntil(t *testing.T) {
	bothWays(t, func(t *testing.T, s *grain.Space, prepare func(launches) func() error) {
		for limit, turns := range map[int]float64{0: 0, 1: 1, 3: 3, 7: 7, math.MaxInt: 7} {
			x, stop := zeros(s, "x", 1), must(grain.NewView0[bool](s, "stop"))
			check(t, grain.Fill(s, stop, true)) // It is not read before the first turn.
			run := prepare(func(s *grain.Space) error {
				return grain.RepeatUntil(s, stop, limit, func(s *grain.Space) error { return countTo(s, stop, x, 7) })
			})
			check(t, errors.Join(run(), run()))
			holds(t, x, 2*turns)
		}
	})
}

func TestPinnedStop(t *testing.T) {
	bothWays(t, func(t *testing.T, s *grain.Space, prepare func(launches) func() error) {
		x, stop := zeros(s, "x", 1), must(grain.NewView0[bool](s, "stop", grain.Pinned))
		if s.CheckAccess(grain.WindowOf(stop)) != nil {
			t.Skip("kernels cannot address the host's memory here")
		}
		check(t, prepare(func(s *grain.Space) error {
			return grain.RepeatUntil(s, stop, 100, func(s *grain.Space) error { return countTo(s, stop, x, 7) })
		})())
		holds(t, x, 7)
	})
}

func TestNestedLoops(t *testing.T) {
	bothWays(t, func(t *testing.T, s *grain.Space, prepare func(launches) func() error) {
		outer, middle, inner := zeros(s, "outer", 1), zeros(s, "middle", 1), zeros(s, "inner", 1)
		stop := must(grain.NewView0[bool](s, "stop"))
		run := prepare(func(s *grain.Space) error {
			return grain.Repeat(s, 2, func(s *grain.Space) error {
				return grain.RepeatUntil(s, stop, 100, func(s *grain.Space) error {
					return errors.Join(
						grain.RepeatUntil(s, stop, 100, func(s *grain.Space) error { return countTo(s, stop, middle, 4) }),
						grain.Repeat(s, 260, increment(inner)),
						grain.Repeat(s, 5, func(*grain.Space) error { return nil }),
						countTo(s, stop, outer, 3))
				})
			})
		})
		check(t, errors.Join(run(), run()))
		holds(t, outer, 2*2*3)
		holds(t, middle, 2*2*3*4)
		holds(t, inner, 2*2*3*260)
	})
}

// Each turn halves all of a large view, beside a launch that nothing else depends on, until a reduction finds it small.
func TestLoopUntilConverged(t *testing.T) {
	const n = 1 << 16
	bothWays(t, func(t *testing.T, s *grain.Space, prepare func(launches) func() error) {
		x, turns, sum := zeros(s, "x", n), zeros(s, "turns", 1), zeros(s, "sum", 1)
		stop := must(grain.NewView0[bool](s, "stop"))
		run := prepare(func(s *grain.Space) error {
			return grain.RepeatUntil(s, stop, 40, func(s *grain.Space) error {
				return errors.Join(step(s, turns, turns, 1, 1), step(s, x, x, 0.5, 0),
					grain.ReduceInto(s, x.Range(), grain.Sum[float64](), sum.Index(0, 0), func(i int) float64 { return x.At(i) }),
					grain.For(s, grain.Range(0, 1), func(int) { stop.Set(sum.At(0) < 1) }))
			})
		})
		for start, want := range map[float64]float64{1: 17, 8: 20, math.NaN(): 40} {
			check(t, errors.Join(grain.Fill(s, x, start), grain.Fill(s, turns, 0.0), run()))
			holds(t, turns, want)
		}
	})
}

func TestFailureEndsALoop(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		stop := must(grain.NewView0[bool](s, "stop"))
		for name, loop := range map[string]func(*grain.Space, int, launches) error{
			"Repeat":      grain.Repeat,
			"RepeatUntil": func(s *grain.Space, n int, body launches) error { return grain.RepeatUntil(s, stop, n, body) },
		} {
			for _, turns := range []int{100, 300, math.MaxInt} {
				before, early, late, after := zeros(s, "before", 1), zeros(s, "early", 1), zeros(s, "late", 1), zeros(s, "after", 1)
				table := zeros(s, "table", 70)
				r := must(record(s, func(s *grain.Space) error {
					return errors.Join(step(s, before, before, 1, 1), loop(s, turns, func(s *grain.Space) error {
						return errors.Join(step(s, early, early, 1, 1),
							grain.For(s, late.Range().Label("look"), func(i int) { *late.Ptr(i) += 1 + table.At(max(int(early.At(i)), 0)) }))
					}), step(s, after, after, 1, 1))
				}))
				if e, ok := errors.AsType[*grain.KernelError](errors.Join(r.Replay(), s.Fence())); !ok || e.Kernel != "look" || e.Index[0] != 70 {
					t.Fatalf("%s of %d turns: got %v, want index 70 in look", name, turns, e)
				}
				holds(t, before, 1)
				for v, want := range map[vector]float64{early: 70, late: 69, after: 0} {
					spoiled(t, s, v)
					holds(t, v, want)
				}
				if turns < math.MaxInt { // The next replay takes all its turns.
					check(t, errors.Join(grain.Fill(s, early, -1000.0), r.Replay()))
					holds(t, early, float64(turns-1000))
				}
			}
		}
	})
}

func TestLoopRefusals(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x, stop, freed := zeros(s, "x", 1), must(grain.NewView0[bool](s, "stop")), must(grain.NewView0[bool](s, "freed"))
		freed.Free()
		own := errors.New("the body's own error")
		try := func(s *grain.Space) error {
			refused(t, grain.Repeat(s, -1, increment(x)), "count is -1")
			refused(t, grain.RepeatUntil(s, stop, -2, increment(x)), "limit is -2")
			refused(t, grain.Repeat(s, 1, nil), "body of a loop is nil")
			refused(t, grain.RepeatUntil(s, grain.View0[bool]{}, 1, increment(x)), "RepeatUntil's stop")
			refused(t, grain.RepeatUntil(s, freed, 1, increment(x)), `"freed": used after Free`)
			refused(t, grain.Repeat(s, 5, func(s *grain.Space) error { return errors.Join(increment(x)(s), own) }), own.Error())
			return nil
		}
		check(t, errors.Join(try(s), must(record(s, try)).Replay()))
		holds(t, x, 2)
		refused(t, grain.Repeat(nil, 1, increment(x)), "space is nil")
		refused(t, grain.RepeatUntil(nil, stop, 1, increment(x)), "space is nil")

		r := must(record(s, func(s *grain.Space) error { return grain.RepeatUntil(s, stop, 2, increment(x)) }))
		stop.Free()
		refused(t, r.Replay(), `"stop": used after Free`)
	})
}

func TestLoopsAreRecordedOnce(t *testing.T) {
	s := must(grain.Open("threads:2"))
	defer s.Close()
	compiledOnly(t, s)
	x, calls := zeros(s, "x", 1), 0
	loop := func(count int) *grain.Recording {
		return must(record(s, func(s *grain.Space) error {
			return grain.Repeat(s, count, func(s *grain.Space) error { calls++; return increment(x)(s) })
		}))
	}
	r := loop(1000)
	if n := testing.AllocsPerRun(10, func() { check(t, r.Replay()) }); n != 0 {
		t.Errorf("a replay allocates %v times", n)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	loop(1e12)
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; calls != 4 || bytes > 2<<20 {
		t.Errorf("the bodies of two loops were called %d times, and the long one took %d bytes", calls, bytes)
	}
}

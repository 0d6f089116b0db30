package spoiling

import (
	"errors"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
)

func TestReplayMendsOnlyThePartsThatItWrites(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		v := zeros(s, "v", 3)
		ends := must(grain.Record(s, func(s *grain.Space) error {
			return errors.Join(set(s, "low", v.Slice(0, 0, 1), 5, false), set(s, "high", v.Slice(0, 2, 3), 6, false))
		}))
		defer ends.Free()
		failAndHear(t, s, "A", v)
		check(t, ends.Replay())
		holds(t, v.Slice(0, 0, 1), 5)
		holds(t, v.Slice(0, 2, 3), 6)
		spoiled(t, v.Slice(0, 1, 2), "A")
	})
}

func TestReplayOfManyPartsLosesNoFailure(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		const n = 200
		v := zeros(s, "v", n)
		evens := must(grain.Record(s, func(s *grain.Space) (err error) {
			for i := 0; i < n; i += 2 {
				err = errors.Join(err, set(s, "even", v.Slice(0, i, i+1), 5, false))
			}
			return err
		}))
		defer evens.Free()
		odd := v.Slice(0, n-3, n-2)
		failAndHear(t, s, "A", odd)
		failsIn(t, errors.Join(evens.Replay(), second(odd.Download())), "A")
		check(t, evens.Replay())
		holds(t, v.Slice(0, n-4, n), 5, 0, 5, 0)
	})
}

func TestReplaySpoilsByTheLastStepThatWrites(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		v := zeros(s, "v", 2)
		low, high := v.Slice(0, 0, 1), v.Slice(0, 1, 2)
		steps := must(grain.Record(s, func(s *grain.Space) error {
			return errors.Join(set(s, "low", low, 4, false), set(s, "all", v, 5, false), set(s, "A", low, 6, true))
		}))
		defer steps.Free()
		failsIn(t, errors.Join(steps.Replay(), s.Fence()), "A")
		holds(t, high, 5)
		spoiled(t, low, "A")
	})
}

func TestRefusedCopySpoilsItsDestination(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		v := zeros(s, "v", 4)
		gapped := grain.Wrap1(make([]int, 8)).Step(0, 2)
		failAndHear(t, s, "A", v)
		failsIn(t, grain.Copy(s, gapped, v), "A")
		failsIn(t, grain.Copy(s, v, gapped), "A")
		spoiled(t, v, "A")

		failAndHear(t, s, "B", v.Slice(0, 0, 2))
		failsIn(t, grain.Copy(s, v.Slice(0, 1, 4), v.Slice(0, 0, 3)), "B")
		spoiled(t, v.Slice(0, 3, 4), "B")
	})
}

func TestHostKernelBehindAFailedWriterOfADualView(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		host := must(grain.Open("threads:2"))
		defer host.Close()
		if host.Name() != "threads:2" {
			t.Skip("an uncompiled space cannot read captures")
		}
		d, y := must(container.NewDual1[int](s, "d", 2)), zeros(host, "y", 2)
		read := func() error {
			return grain.For(host, y.Range().Label("reader"), func(i int) { y.Set(i, d.At(i)) })
		}
		fail(t, s, "A", d.View())
		failsIn(t, read(), "A")
		spoiled(t, y, "A")
		failsIn(t, s.Fence(), "A")

		check(t, set(s, "good", d.View(), 3, false))
		fail(t, s, "B", zeros(s, "other", 1))
		check(t, read())
		holds(t, y, 3, 3)
		failsIn(t, s.Fence(), "B")
	})
}

func TestColumnsAreSpoiledAndMendedSeparately(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		m := must(grain.NewView2[int](s, "m", 2, 3))
		left, middle, right := m.Index(1, 0), m.Index(1, 1), m.Index(1, 2)
		sides := must(grain.Record(s, func(s *grain.Space) error { return errors.Join(grain.Fill(s, left, 7), grain.Fill(s, right, 8)) }))
		defer sides.Free()
		fail(t, s, "A", middle)
		check(t, set(s, "left", left, 5, false))
		if !s.IsHost() {
			failsIn(t, s.Fence(), "A")
		}
		check(t, set(s, "right", right, 6, false))
		holds(t, left, 5, 5)
		holds(t, right, 6, 6)
		check(t, sides.Replay())
		holds(t, right, 8, 8)
		spoiled(t, middle, "A")

		failAndHear(t, s, "B", middle)
		check(t, grain.Fill(s, middle, 1))
		holds(t, m.Index(0, 1), 7, 1, 8)
	})
}

func TestWorkOnAColumnLeavesTheRestOfAFailure(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		v := zeros(s, "v", 5)
		fail(t, s, "A", v)
		check(t, set(s, "even", v.Step(0, 2), 5, false))
		failsIn(t, s.Fence(), "A")
		spoiled(t, v.Slice(0, 1, 2), "A")
	})
}

func TestSetMendsOnlyItsOwnView(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		if !s.IsHost() {
			t.Skip("host code cannot touch these views")
		}
		v := zeros(s, "v", 4)
		low, high := v.Slice(0, 0, 2), v.Slice(0, 2, 4)
		failAndHear(t, s, "A", v)
		high.Set(0, 1)
		holds(t, high, 1, 0)
		spoiled(t, low, "A")
	})
}

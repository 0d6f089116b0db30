package spoiling

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
)

func TestOtherWorkRuns(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		a, filled, copied, derived := zeros(s, "a", 4), zeros(s, "filled", 2), zeros(s, "copied", 2), zeros(s, "derived", 2)
		step := must(grain.Record(s, func(s *grain.Space) error { return next(s, derived, derived) }))
		fail(t, s, "A", a.Slice(0, 0, 2))
		check(t, errors.Join(
			grain.Fill(s, filled, 7), grain.Copy(s, copied, grain.Wrap1([]int{3, 4})), next(s, derived, copied), step.Replay(),
			set(s, "B", a.Slice(0, 2, 4), 9, false)))
		uploaded := must(grain.Upload(s, "uploaded", []int{5}))
		failsIn(t, s.Fence(), "A")
		check(t, s.Fence())
		holds(t, filled, 7, 7)
		holds(t, derived, 5, 6)
		holds(t, uploaded, 5)
		holds(t, a.Slice(0, 2, 4), 9, 9)
		spoiled(t, a, "A")
	})
}

// A launch that writes a slice waits, and so returns the first failure, but it has still run as a whole or not at all.
func TestKernelThatWritesASlice(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		a, b := zeros(s, "a", 1), zeros(s, "b", 1)
		for _, c := range []struct {
			v    vector
			want int
		}{{b, 1}, {a, 0}} {
			data := []int{0}
			fail(t, s, "A", a)
			failsIn(t, grain.For(s, c.v.Range(), func(i int) { data[i]++; c.v.Set(i, 1) }), "A")
			if data[0] != c.want {
				t.Errorf("beside view %q the slice holds %v, want %d", c.v.Label(), data, c.want)
			}
		}
		holds(t, b, 1)
	})
}

func TestDependentWorkIsSkipped(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		var v [7]vector
		for i := range v {
			v[i] = zeros(s, fmt.Sprint("v", i), 2)
		}
		step := must(grain.Record(s, func(s *grain.Space) error { return next(s, v[5], v[4]) }))
		fail(t, s, "A", v[0])
		check(t, errors.Join(
			next(s, v[1], v[0]),
			grain.Copy(s, v[2], v[1]),
			grain.ReduceInto(s, v[2].Range(), grain.Sum[int](), v[3].Index(0, 0), func(i int) int { return v[2].At(i) + 1 }),
			grain.ReduceArray(s, v[3].Range(), grain.Sum[int](), v[4], func(i int, acc []int) { acc[0] += v[3].At(i) + 1 }),
			step.Replay(),
			next(s, v[6], v[5]),
			grain.Copy(s, v[6], grain.Wrap1([]int{8, 8}))))
		failsIn(t, s.Fence(), "A")
		for _, view := range v {
			spoiled(t, view, "A")
			holds(t, view, 0, 0)
		}
	})
}

func TestEachFailureReachesItsOwnReader(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		a, b := zeros(s, "a", 2), zeros(s, "b", 2)
		fail(t, s, "A", a)
		fail(t, s, "B", b)
		failsIn(t, second(b.Download()), "A")
		check(t, s.Fence())
		spoiled(t, b, "B")
		spoiled(t, a, "A")
	})
}

// A kernel can be gated on only a few others, and a stream keeps only so many launches in hand.
func TestManyLaunchesInFlight(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		for _, c := range []struct{ inputs, bad int }{{3, 0}, {4, 3}, {9, 0}, {9, 8}, {9, -1}, {1100, 2}, {1100, -1}} {
			inputs, total := make([]vector, c.inputs), zeros(s, "total", 1)
			for k := range inputs {
				inputs[k] = zeros(s, "input", 1)
				check(t, set(s, "input", inputs[k], k, k == c.bad))
			}
			check(t, grain.For(s, total.Range(), func(int) {
				all := 1
				for _, x := range inputs {
					all += x.At(0)
				}
				total.Set(0, all)
			}))
			if c.bad < 0 {
				holds(t, total, 1+c.inputs*(c.inputs-1)/2)
				continue
			}
			spoiled(t, total, "input")
			holds(t, total, 0)
			holds(t, inputs[1], 1)
		}
	})
}

// The groups of a failed reduction leave their counters part of the way.
func TestReductionBehindAFailedOne(t *testing.T) {
	const n = 300_000
	devices(t, func(t *testing.T, s *grain.Space) {
		totals := zeros(s, "totals", 40)
		for k := range totals.Len() {
			check(t, grain.ReduceInto(s, grain.Range(0, n/(1+k)).Label("count"), grain.Sum[int](), totals.Index(0, k), func(i int) int {
				if k%2 == 0 && i == n/(1+k)-1 {
					panic("planted")
				}
				return 1
			}))
		}
		failsIn(t, s.Fence(), "count")
		for k := range totals.Len() {
			if total := totals.Slice(0, k, k+1); k%2 == 0 {
				spoiled(t, total, "count")
			} else {
				holds(t, total, n/(1+k))
			}
		}
	})
}

func TestEveryFirstReadReturnsTheFailure(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		host := must(grain.Open("serial"))
		defer host.Close()
		out := zeros(s, "out", 4)
		waited := func(err error) error { return cmp.Or(err, s.Fence()) }
		reads := map[string]func(x vector) error{
			"Download":         func(x vector) error { return second(x.Download()) },
			"Download of gaps": func(x vector) error { return second(x.Step(0, 2).Download()) },
			"Mirror":           func(x vector) error { return second(x.Mirror()) },
			"Resize":           func(x vector) error { return second(x.Resize(8)) },
			"Copy":             func(x vector) error { return waited(grain.Copy(s, out, x)) },
			"Copy to the host": func(x vector) error { return grain.Copy(s, grain.Wrap1(make([]int, 8)).Step(0, 2), x) },
			"Copy on the host": func(x vector) error { return grain.Copy(host, zeros(host, "there", 4), x) },
			"Copy that overlaps": func(x vector) error {
				return waited(grain.Copy(s, x.Slice(0, 0, 3), x.Slice(0, 1, 4)))
			},
			"Reduce":       func(x vector) error { return second(sum(s, x)) },
			"For":          func(x vector) error { return waited(next(s, out, x)) },
			"For in place": func(x vector) error { return waited(next(s, x, x)) },
			"Replay": func(x vector) error {
				return waited(must(grain.Record(s, func(s *grain.Space) error { return next(s, out, x) })).Replay())
			},
			"Native": func(x vector) error {
				return s.Native("read", func(n *grain.Native) error { return second(grain.Address(n, x)) })
			},
		}
		if s.IsHost() {
			reads["Data"] = func(x vector) error { return second(x.Data()) }
		}
		for name, read := range reads {
			t.Run(name, func(t *testing.T) {
				x := zeros(s, "x", 4)
				failAndHear(t, s, "A", x)
				failsIn(t, read(x), "A")
				check(t, read(x))
			})
		}
	})
}

func TestTheReadThatWaitsIsTheFirst(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		for _, read := range []func(x vector) error{
			func(x vector) error { return second(x.Download()) },
			func(x vector) error { return second(x.Step(0, 2).Download()) },
			func(x vector) error { return second(sum(s, x)) },
		} {
			x := zeros(s, "x", 4)
			fail(t, s, "A", x)
			failsIn(t, read(x), "A")
			check(t, read(x))
		}
	})
}

// A kernel that fails is no reader of its own output.
func TestFailureInPlace(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		x := zeros(s, "x", 4)
		check(t, set(s, "before", x, 1, false))
		_, err := grain.Reduce(s, x.Range().Label("A"), grain.Sum[int](), func(i int) int { *x.Ptr(i + 1)++; return 0 })
		failsIn(t, err, "A")
		spoiled(t, x, "A")
	})
}

func TestWritingMendsAView(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		writes := map[string]func(x vector) error{
			"Fill": func(x vector) error { return grain.Fill(s, x, 7) },
			"For":  func(x vector) error { return set(s, "B", x, 7, false) },
			"Copy": func(x vector) error { return grain.Copy(s, x, grain.Wrap1([]int{7})) },
			"ReduceArray": func(x vector) error {
				return grain.ReduceArray(s, grain.Range(0, 7), grain.Sum[int](), x, func(_ int, acc []int) { acc[0]++ })
			},
			"Replay": func(x vector) error {
				return must(grain.Record(s, func(s *grain.Space) error { return errors.Join(grain.Fill(s, x, 6), next(s, x, x)) })).Replay()
			},
		}
		if s.IsHost() {
			writes["Set"] = func(x vector) error { x.Set(0, 7); return nil }
		}
		for name, write := range writes {
			t.Run(name, func(t *testing.T) {
				x := zeros(s, "x", 1)
				failAndHear(t, s, "A", x)
				check(t, write(x))
				holds(t, x, 7)
			})
		}

		x := zeros(s, "x", 3)
		failAndHear(t, s, "A", x)
		check(t, grain.Fill(s, x.Slice(0, 1, 2), 7))
		holds(t, x.Slice(0, 1, 2), 7)
		spoiled(t, x.Slice(0, 2, 3), "A")
		spoiled(t, x, "A")
	})
}

func TestResultOfAFailedReduceArray(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		for _, n := range []int{3, 100_000} {
			bins := zeros(s, "bins", n)
			err := grain.ReduceArray(s, grain.Range(0, n+1).Label("A"), grain.Sum[int](), bins, func(i int, acc []int) { acc[i]++ })
			failsIn(t, cmp.Or(err, s.Fence()), "A")
			spoiled(t, bins, "A")
		}
	})
}

func TestFailureCrossesStreams(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		x, y, z, other := zeros(s, "x", 2), zeros(s, "y", 2), zeros(s, "z", 2), zeros(s, "other", 2)
		side, third := stream(t, s), stream(t, s)

		fail(t, side, "A", x)
		check(t, s.After(side))
		spoiled(t, x, "A")
		failsIn(t, side.Fence(), "A")

		// The third stream comes after the side one only through the main one.
		fail(t, side, "B", x)
		check(t, errors.Join(s.After(side), third.After(s), next(third, y, x), s.After(third), next(s, z, y), grain.Fill(s, other, 7)))
		failsIn(t, s.Fence(), "B")
		holds(t, other, 7, 7)
		for _, v := range []vector{x, y, z} {
			spoiled(t, v, "B")
			holds(t, v, 0, 0)
		}
		failsIn(t, third.Fence(), "B")
		failsIn(t, side.Fence(), "B")

		// A stream that uses nothing of the failed kernel's is not told.
		fail(t, side, "C", x)
		check(t, errors.Join(s.After(side), next(s, other, other), s.Fence()))
		holds(t, other, 8, 8)
		failsIn(t, side.Close(), "C")
		spoiled(t, x, "C")
	})
}

// The side stream uses its status words again while work that is gated on them may still be queued.
func TestLaterFailureOfAnotherStreamSkipsNothing(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		x, y, junk := zeros(s, "x", 2), zeros(s, "y", 2), zeros(s, "junk", 2)
		side := stream(t, s)
		for k := range 20 {
			check(t, errors.Join(side.After(s), set(side, "A", x, k, false), s.After(side), next(s, y, x), side.Fence()))
			failAndHear(t, side, "B", junk)
			holds(t, y, k+1, k+1)
		}
	})
}

func TestFailureOfAReplay(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		early, failed, late, reader := zeros(s, "early", 1), zeros(s, "failed", 1), zeros(s, "late", 1), zeros(s, "reader", 1)
		side := stream(t, s)
		step := must(grain.Record(side, func(s *grain.Space) error {
			return errors.Join(set(s, "first", early, 5, false), set(s, "A", failed, 1, true), next(s, late, failed))
		}))
		if err := step.Replay(); s.IsHost() {
			failsIn(t, err, "A")
		} else {
			check(t, errors.Join(err, s.After(side), next(s, reader, late)))
			spoiled(t, reader, "A")
			failsIn(t, side.Fence(), "A")
		}
		step.Free()
		holds(t, early, 5)
		spoiled(t, failed, "A")
		spoiled(t, late, "A")
	})
}

func TestPinnedMemory(t *testing.T) {
	devices(t, func(t *testing.T, s *grain.Space) {
		p := zeros(s, "p", 2, grain.Pinned)
		if set(s, "probe", p, 0, false) != nil {
			t.Skip("kernels cannot touch the host's memory here")
		}
		host := must(grain.Open("serial"))
		defer host.Close()
		side := stream(t, s)

		check(t, set(s, "probe", p, 3, false))
		if got := must(p.Mirror()).At(1); got != 3 {
			t.Errorf("the mirror holds %d, want 3", got)
		}
		check(t, side.After(s))

		// Host code reads the view with no call but the Fence.
		fail(t, side, "A", p)
		check(t, s.After(side))
		failsIn(t, s.Fence(), "A")
		failsIn(t, side.Fence(), "A")
		failsIn(t, second(sum(host, p)), "A")
		check(t, second(sum(host, p)))

		fail(t, host, "B", p)
		failsIn(t, second(sum(s, p)), "B")
		check(t, second(sum(s, p)))
	})
}

func TestDualViews(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		host := must(grain.Open("serial"))
		defer host.Close()
		d := must(container.NewDual1[int](s, "d", 2))
		failAndHear(t, s, "A", d.View())
		failsIn(t, d.Sync(), "A")
		check(t, d.Sync())

		failsIn(t, grain.For(host, grain.Range(2, 3).Label("B"), func(i int) { d.Set(i, 1) }), "B")
		failsIn(t, second(sum(s, d.View())), "B")
		check(t, d.Sync())

		failAndHear(t, s, "C", d.View())
		d.Set(0, 4)
		holds(t, d.View(), 4, 0)
	})
}

func TestContainersReturnAFailureOnce(t *testing.T) {
	compiled(t, func(t *testing.T, s *grain.Space) {
		m, b := must(container.NewMap[int, int](s, "m", 8)), must(container.NewBuffer[int](s, "b", 8))
		failsIn(t, cmp.Or(grain.For(s, grain.Range(0, 1).Label("A"), func(i int) {
			m.Insert(i, b.Append(i))
			_ = 1 / i
		}), s.Fence()), "A")
		failsIn(t, second(m.Download()), "A")
		check(t, second(m.Download()))
		failsIn(t, second(b.Download()), "A")
		if got := must(b.Download()); !slices.Equal(got, []int{0}) {
			t.Errorf("the buffer holds %v, want [0]", got)
		}
	})
}

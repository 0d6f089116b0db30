//go:build long

package hazards

import (
	"errors"

	"github.com/grainhpc/grain"
)

const n = 1000

// either returns a in the program with the bug, and b in its twin.
func either[T any](bug bool, a, b T) T {
	if bug {
		return a
	}
	return b
}

var amongPoints = map[string]plant{
	"sum into one element": {"another point", "sum", []int{0}, func(w world, bug bool) error {
		sum := w.ints("sum", 1)
		return grain.For(w.Space, grain.Range(0, n), func(i int) {
			if bug {
				*sum.Ptr(0) += i // here: sum into one element
			} else {
				grain.AtomicFetchAdd(sum.Ptr(0), i)
			}
		})
	}},
	"stencil in place": {"another point", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n)
		y := either(bug, x, w.ints("y", n))
		return grain.For(w.Space, grain.Range(1, n), func(i int) {
			left := x.At(i - 1) // here: stencil in place
			y.Set(i, left)      // there: stencil in place
		})
	}},
	"one collision in a scatter": {"another point", "y", []int{17}, func(w world, bug bool) error {
		y := w.ints("y", n)
		return grain.For(w.Space, y.Range(), func(i int) {
			y.Set(either(bug && i == 900, 17, i), i) // here: one collision in a scatter
		})
	}},
	"transpose in place": {"another point", "a", nil, func(w world, bug bool) error {
		a := must(grain.NewView2[float32](w.Space, "a", 9, 9))
		b := either(bug, a, must(grain.NewView2[float32](w.Space, "b", 9, 9)))
		return grain.For2(w.Space, a.Range(), func(i, j int) { b.Set(i, j, a.At(j, i)) }) // here: transpose in place
	}},
	"through a subview": {"another point", "a", []int{3, 2}, func(w world, bug bool) error {
		a := must(grain.NewView2[int16](w.Space, "a", 5, 7, grain.LayoutLeft))
		row := a.Index(0, 3)
		return grain.For(w.Space, grain.Range(2, 4), func(j int) {
			row.Set(either(bug, 2, j), 1) // here: through a subview
		})
	}},
	"bits of one byte": {"another point", "bits", nil, func(w world, bug bool) error {
		bits := must(grain.NewView1[uint8](w.Space, "bits", n))
		return grain.For(w.Space, bits.Range(), func(i int) {
			*bits.Ptr(either(bug, i/8, i)) |= 1 << (i % 8) // here: bits of one byte
		})
	}},
	"a whole struct for a field": {"another point", "pairs", nil, func(w world, bug bool) error {
		pairs := must(grain.NewView1[[2]int32](w.Space, "pairs", n))
		return grain.For(w.Space, grain.Range(0, 2*n), func(i int) {
			if bug {
				pairs.Set(i/2, [2]int32{1, 1}) // here: a whole struct for a field
			} else {
				pairs.Ptr(i / 2)[i%2] = 1
			}
		})
	}},
	"a captured slice": {"of a captured slice", "", []int{5}, func(w world, bug bool) error {
		counts := make([]int32, 8)
		return grain.For(w.Space, grain.Range(0, 8), func(i int) {
			counts[either(bug && i == 2, 5, i)]++ // here: a captured slice
		})
	}},
	"in a reduction": {"another point", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n)
		_, err := grain.Reduce(w.Space, x.Range(), grain.Sum[int](), func(i int) int {
			x.Set(i, i)                        // here: in a reduction
			return x.At(either(bug, n-1-i, i)) // there: in a reduction
		})
		return err
	}},
	"a scan that shifts in place": {"another point", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n+2)
		value := func(i int) int { return x.At(i + 1) }                       // here: a scan that shifts in place
		emit := func(i, before, v int) { x.Set(either(bug, i+2, i), before) } // there: a scan that shifts in place
		_, err := grain.Scan(w.Space, grain.Range(0, n), grain.Sum[int](), value, emit)
		return err
	}},
}

var withAtomics = map[string]plant{
	"a plain read of a counter": {"atomic write", "count", []int{0}, func(w world, bug bool) error {
		count, out := w.ints("count", 1), w.ints("out", n)
		return grain.For(w.Space, out.Range(), func(i int) {
			at := grain.AtomicFetchAdd(count.Ptr(0), 1) // there: a plain read of a counter
			if bug {
				at = count.At(0) - 1 // here: a plain read of a counter
			}
			out.Set(at, i)
		})
	}},
	"no fence before the flag": {"another point", "parts", nil, func(w world, bug bool) error {
		parts, done := w.ints("parts", n), w.ints("done", 2)
		return grain.For(w.Space, parts.Range(), func(i int) {
			parts.Set(i, i) // there: no fence before the flag
			if !bug {
				grain.MemoryFence()
			}
			if grain.AtomicFetchAdd(done.Ptr(0), 1) == n-1 {
				grain.MemoryFence()
				for j := range n {
					*done.Ptr(1) += parts.At(j) // here: no fence before the flag
				}
			}
		})
	}},
	"no fence after the flag": {"another point", "parts", nil, func(w world, bug bool) error {
		parts, done := w.ints("parts", n), w.ints("done", 2)
		return grain.For(w.Space, parts.Range(), func(i int) {
			parts.Set(i, i) // there: no fence after the flag
			grain.MemoryFence()
			if grain.AtomicFetchAdd(done.Ptr(0), 1) == n-1 {
				if !bug {
					grain.MemoryFence()
				}
				for j := range n {
					*done.Ptr(1) += parts.At(j) // here: no fence after the flag
				}
			}
		})
	}},
	"a write after the unlock": {"another point", "sum", []int{0}, func(w world, bug bool) error {
		lock, sum, own := w.ints("lock", 1), w.ints("sum", 1), w.ints("own", n)
		return grain.For(w.Space, own.Range(), func(i int) {
			add := func() { *sum.Ptr(0) += i } // here: a write after the unlock
			for !grain.AtomicCompareAndSwap(lock.Ptr(0), 0, 1) {
			}
			grain.MemoryFence()
			if !bug {
				add()
			}
			grain.MemoryFence()
			grain.AtomicStore(lock.Ptr(0), 0)
			if own.Set(i, 1); bug {
				add()
			}
		})
	}},
	"a plain read of a large atomic": {"atomic write", "box", []int{0}, func(w world, bug bool) error {
		box, out := must(grain.NewView1[[3]int](w.Space, "box", 1)), w.ints("out", n)
		return grain.For(w.Space, out.Range(), func(i int) {
			old := grain.AtomicUpdate(box.Ptr(0), func(b [3]int) [3]int { return [3]int{b[0] + 1, b[1] + i, i} }) // there: a plain read of a large atomic
			if bug {
				old = box.At(0) // here: a plain read of a large atomic
			}
			out.Set(i, old[0])
		})
	}},
	"a wait for a point that has not started": {"endless wait", "flags", nil, func(w world, bug bool) error {
		flags, tickets := w.ints("flags", 41), w.ints("tickets", 1)
		return grain.For(w.Space, grain.Range(0, 40), func(i int) {
			i = either(bug, i, grain.AtomicFetchAdd(tickets.Ptr(0), 1))
			for i > 0 && grain.AtomicLoad(flags.Ptr(i)) == 0 { // here: a wait for a point that has not started
			}
			grain.AtomicStore(flags.Ptr(i+1), 1)
		})
	}},
	"a wait on several atomics": {"endless wait", "flags", nil, func(w world, bug bool) error {
		flags := w.ints("flags", 3)
		return grain.For(w.Space, grain.Range(0, 1), func(int) {
			grain.AtomicStore(flags.Ptr(2), either(bug, 0, 1))
			for grain.AtomicLoad(flags.Ptr(0))+grain.AtomicLoad(flags.Ptr(1))+grain.AtomicLoad(flags.Ptr(2)) == 0 { // here: a wait on several atomics
			}
		})
	}},
	"a lock that is kept": {"endless wait", "lock", []int{0}, func(w world, bug bool) error {
		lock := w.ints("lock", 1)
		return grain.For(w.Space, grain.Range(0, 2), func(int) {
			for grain.AtomicSwap(lock.Ptr(0), 1) != 0 { // here: a lock that is kept
			}
			grain.AtomicStore(lock.Ptr(0), either(bug, 1, 0))
		})
	}},
}

var amongStreams = map[string]plant{
	"read what another stream writes": {"another stream", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n)
		other := w.stream()
		err := grain.For(w.Space, x.Range(), func(i int) { x.Set(i, i) }) // there: read what another stream writes
		if !bug {
			err = errors.Join(err, other.After(w.Space))
		}
		_, summing := grain.Reduce(other, x.Range(), grain.Sum[int](), func(i int) int { return x.At(i) }) // here: read what another stream writes
		return errors.Join(err, summing)
	}},
	"fill what another stream reads": {"another stream", "x", nil, func(w world, bug bool) error {
		x, y := w.ints("x", n), w.ints("y", n)
		other := w.stream()
		err := grain.For(other, x.Range(), func(i int) { y.Set(i, x.At(i)) }) // there: fill what another stream reads
		if !bug {
			err = errors.Join(err, other.Fence())
		}
		return errors.Join(err, grain.Fill(w.Space, x, 1)) // here: fill what another stream reads
	}},
	"download what another stream writes": {"another stream", "x", []int{0}, func(w world, bug bool) error {
		x := w.ints("x", n)
		other := w.stream()
		err := grain.For(other, x.Range(), func(i int) { x.Set(i, i) }) // there: download what another stream writes
		if !bug {
			err = errors.Join(err, w.After(other))
		}
		_, copying := x.Download() // here: download what another stream writes
		return errors.Join(err, copying)
	}},
	"After too early": {"another stream", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n)
		other := w.stream()
		after := func() error { return other.After(w.Space) }
		write := func() error { return grain.Fill(w.Space, x, 1) } // there: After too early
		err := errors.Join(either(bug, after, write)(), either(bug, write, after)())
		return errors.Join(err, grain.For(other, x.Range(), func(i int) { *x.Ptr(i) *= 2 })) // here: After too early
	}},
	"calls that need not wait": {"another stream", "x", nil, func(w world, bug bool) error {
		x, y := w.ints("x", n), w.ints("y", n)
		other := w.stream()
		r := must(grain.Record(w.Space, func(s *grain.Space) error { return grain.Fill(s, y, 1) }))
		err := grain.Fill(w.Space, x, 1) // there: calls that need not wait
		err = errors.Join(err, grain.Copy(w.Space, y, grain.Wrap1(make([]int, n))))
		err = errors.Join(err, r.Replay(), r.Replay(), w.Native("", func(*grain.Native) error { return nil }))
		if !bug {
			err = errors.Join(err, w.Fence())
		}
		return errors.Join(err, grain.Fill(other, x, 2)) // here: calls that need not wait
	}},
	"halves that overlap": {"another stream", "x", []int{n / 2}, func(w world, bug bool) error {
		x := w.ints("x", n)
		one, other := w.stream(), w.stream()
		return errors.Join(
			grain.Fill(one, x.Slice(0, 0, n/2+either(bug, 1, 0)), 1), // there: halves that overlap
			grain.Fill(other, x.Slice(0, n/2, n), 2),                 // here: halves that overlap
		)
	}},
}

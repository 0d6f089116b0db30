package conformance

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

var contenders = 20_000

func TestAtomics(t *testing.T) {
	eachOf(t, map[string]test{
		"int32": atomics(edges[int32]()), "int64": atomics(edges[int64]()), "uint32": atomics(edges[uint32]()),
		"uint64": atomics(edges[uint64]()), "float32": atomics(floatEdges[float32]()), "float64": atomics(floatEdges[float64]()),
	})
}

func atomics[T integer | float](values []T) test {
	return func(t *testing.T, s *grain.Space) {
		uncontended(t, s, values)
		contended[T](t, s)
	}
}

// Each operation returns the old value, and leaves what Go's operator gives.
func uncontended[T integer | float](t *testing.T, s *grain.Space, values []T) {
	type cells struct{ Add, Min, Max, Swap, Store, Update T }
	pairs := cross(values, values)
	start := tabulate(len(pairs), func(i int) cells { a := pairs[i].A; return cells{a, a, a, a, a, a} })
	in, v, old := upload(t, s, "in", pairs), upload(t, s, "v", start), zeros[cells](t, s, "old", len(pairs))
	must(t, grain.For(s, v.Range(), func(i int) {
		c, b := v.Ptr(i), in.At(i).B
		old.Set(i, cells{
			grain.AtomicFetchAdd(&c.Add, b), grain.AtomicFetchMin(&c.Min, b), grain.AtomicFetchMax(&c.Max, b), grain.AtomicSwap(&c.Swap, b),
			grain.AtomicLoad(&c.Store), grain.AtomicUpdate(&c.Update, func(a T) T { return a - b }),
		})
		grain.AtomicStore(&c.Store, b)
	}))
	got, returned := download(t, v), download(t, old)
	for i, p := range pairs {
		a, b := p.A, p.B
		equal(t, returned[i], start[i], "the old values, for %v and %v", a, b)
		if want := (cells{a + b, min(a, b), max(a, b), b, b, a - b}); !testspace.MayFlush(s, p, want) {
			equal(t, got[i], want, "the new values, for %v and %v", a, b)
		}
	}
}

func contended[T integer | float](t *testing.T, s *grain.Space) {
	type cells struct{ Ticket, Min, Max, Swap, CompareAndSwap, Update T }
	type seen struct{ Ticket, Swapped T }
	v, log, bins := upload(t, s, "v", []cells{{Min: T(3 * contenders)}}), zeros[seen](t, s, "log", contenders), zeros[T](t, s, "bins", 5)
	must(t, grain.For(s, log.Range(), func(i int) {
		c, own := v.Ptr(0), T(1+i*7919%contenders)
		log.Set(i, seen{grain.AtomicFetchAdd(&c.Ticket, 1), grain.AtomicSwap(&c.Swap, own)})
		grain.AtomicFetchMin(&c.Min, own)
		grain.AtomicFetchMax(&c.Max, own)
		if i%16 == 0 {
			for old := T(0); !grain.AtomicCompareAndSwap(&c.CompareAndSwap, old, old+2); {
				old = grain.AtomicLoad(&c.CompareAndSwap)
			}
			grain.AtomicUpdate(&c.Update, func(x T) T { return x + 3 })
		}
		if i%3 != 0 { // neighbouring lanes collide, and some are idle
			grain.AtomicFetchAdd(bins.Ptr(i/4%5), T(i%3))
		}
	}))
	got, all, wantBins := download(t, v)[0], download(t, log), make([]T, 5)
	equal(t, got, cells{T(contenders), 1, T(contenders), got.Swap, T(contenders / 16 * 2), T(contenders / 16 * 3)}, "under contention")
	tickets, swapped := tabulate(contenders, func(i int) T { return all[i].Ticket }), tabulate(contenders, func(i int) T { return all[i].Swapped })
	equalLong(t, slices.Sorted(slices.Values(tickets)), converted[T](sequence(contenders)), "the tickets")
	equalLong(t, slices.Sorted(slices.Values(append(swapped, got.Swap))), converted[T](sequence(contenders+1)), "the swaps")
	for i := range contenders {
		wantBins[i/4%5] += T(i % 3)
	}
	equal(t, download(t, bins), wantBins, "the bins")
}

func TestAtomicMinAndMaxAcrossZero(t *testing.T) {
	type extremes struct {
		I32 [2]int32
		I64 [2]int64
		F32 [2]float32
		F64 [2]float64
	}
	each(t, func(t *testing.T, s *grain.Space) {
		in, out := upload(t, s, "in", []int{3, -5, 7, -1}), zeros[extremes](t, s, "out", 1)
		must(t, grain.For(s, in.Range(), func(i int) {
			e := out.Ptr(0)
			widen(&e.I32, in.At(i))
			widen(&e.I64, in.At(i))
			widen(&e.F32, in.At(i))
			widen(&e.F64, in.At(i))
		}))
		equal(t, download(t, out)[0], extremes{[2]int32{-5, 7}, [2]int64{-5, 7}, [2]float32{-5, 7}, [2]float64{-5, 7}}, "the extremes")
	})
}

func widen[T integer | float](interval *[2]T, x int) {
	grain.AtomicFetchMin(&interval[0], T(x))
	grain.AtomicFetchMax(&interval[1], T(x))
}

func TestAtomicBits(t *testing.T) {
	eachOf(t, map[string]test{"int32": atomicBits[int32](32), "uint64": atomicBits[uint64](64)})
}

// Each bit of a word belongs to one point, which must find it as it began.
func atomicBits[T integer](width int) test {
	type words struct{ Or, And, Xor T }
	return func(t *testing.T, s *grain.Space) {
		const n = 200
		v := upload(t, s, "v", slices.Repeat([]words{{0, ^T(0), 0x55}}, n))
		intact, err := grain.Reduce(s, grain.Range(0, n*width), grain.All(), func(i int) bool {
			w, bit := v.Ptr(i%n), T(1)<<(i/n)
			or, and, xor := grain.AtomicFetchOr(&w.Or, bit), grain.AtomicFetchAnd(&w.And, ^bit), grain.AtomicFetchXor(&w.Xor, bit)
			return or&bit == 0 && and&bit != 0 && xor&bit == 0x55&bit
		})
		equal(t, try(intact, err).must(t), true, "the old values")
		equal(t, download(t, v), slices.Repeat([]words{{^T(0), 0, ^T(0x55)}}, n), "the words")
	}
}

func TestCompareAndSwapComparesBits(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		v, old := upload(t, s, "v", []float64{nan, 0, 1, 1}), upload(t, s, "old", []float64{nan, negativeZero, 1, 2})
		swapped := zeros[bool](t, s, "swapped", 4)
		must(t, grain.For(s, v.Range(), func(i int) { swapped.Set(i, grain.AtomicCompareAndSwap(v.Ptr(i), old.At(i), 9)) }))
		equal(t, download(t, swapped), []bool{true, false, true, false}, "the results")
		equal(t, download(t, v), []float64{9, 0, 9, 1}, "the values")
	})
}

func TestAtomicUpdateOfAnyType(t *testing.T) {
	eachOf(t, map[string]test{
		"uint8":      updates(func(x uint8) uint8 { return 5*x + 1 }),
		"3 bytes":    updates(func(x [3]uint8) [3]uint8 { return [3]uint8{x[0] + 1, x[1] + x[0], x[2] + x[1]} }),
		"point":      updates(func(p point) point { return point{p.X + 1, p.Y + p.X} }),
		"complex128": updates(func(z complex128) complex128 { return z + complex(1, real(z)) }),
		"padded":     updates(func(p padded) padded { return newPadded(int(p.X) + int(p.Mass*4-float64(p.X)) + 1) }),
	})
}

// Applying f n times gives the same in any order, unless an update is lost or torn.
func updates[T comparable](f func(T) T) test {
	return func(t *testing.T, s *grain.Space) {
		const cells, turns = 7, 300
		v := zeros[T](t, s, "v", cells)
		must(t, grain.For(s, grain.Range(0, cells*turns), func(i int) { grain.AtomicUpdate(v.Ptr(i%cells), f) }))
		var want T
		repeat(turns, func() { want = f(want) })
		equal(t, download(t, v), slices.Repeat([]T{want}, cells), "the cells")
	}
}

func TestAtomicsOnSlicesAndLocals(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		counts := make([]int, 2)
		must(t, grain.For(s, grain.Range(0, contenders), func(i int) {
			local := 1
			grain.AtomicFetchAdd(&local, i%2)
			grain.AtomicFetchAdd(&counts[i%2], local)
		}))
		equal(t, counts, []int{contenders / 2, contenders}, "the counts")
	})
}

// The last point of each group to arrive must see what the others wrote. No point waits for another.
func TestMemoryFence(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const groups, size = 1000, 32
		data, arrived, sums := zeros[int](t, s, "data", groups*size), zeros[int32](t, s, "arrived", groups), zeros[int](t, s, "sums", groups)
		must(t, grain.For(s, data.Range(), func(i int) {
			g := i % groups
			data.Set(i, i)
			grain.MemoryFence()
			if grain.AtomicFetchAdd(arrived.Ptr(g), 1) == size-1 {
				grain.MemoryFence()
				for j := range size {
					*sums.Ptr(g) += data.At(j*groups + g)
				}
			}
		}))
		equal(t, download(t, sums), tabulate(groups, func(g int) int { return size*g + groups*size*(size-1)/2 }), "the sums")
	})
}

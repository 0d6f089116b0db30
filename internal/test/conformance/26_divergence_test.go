package conformance

import (
	"testing"

	"github.com/grainhpc/grain"
)

// On the host, neighbouring points are the lanes of a vector, and branches are masks. These kernels have lanes
// that part ways, at every length that leaves a partial vector. Their outputs are longer than their ranges,
// so that a store by a lane that should be idle shows.

const slack = 20

func divergent(t *testing.T, scenario func(x *trial, n int)) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, n := range lengths {
			both(t, s, func(x *trial) { scenario(x, n) })
		}
	})
}

// marked returns an output for n points, filled with a value that no kernel writes.
func marked[T integer | float](x *trial, label string, n int) grain.View1[T] {
	return view(x, label, tabulate(n+slack, func(int) T { return 111 }))
}

func converted[T integer | float](xs []int) []T {
	return tabulate(len(xs), func(i int) T { return T(xs[i]) })
}

func permutation(n int) []int {
	p := sequence(n)
	for i := range p {
		swap(&p[i], &p[hash(i)%uint64(i+1)])
	}
	return p
}

func TestMaskedStores(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		in, a, b := view(x, "in", noise(n, 12)), marked[int](x, "a", n), marked[float32](x, "b", n)
		x.For(n, func(i int) {
			v := in.At(i)
			if v == 0 {
				return
			}
			if v%2 == 0 {
				a.Set(i, v)
				if v > 6 {
					return
				}
			} else if v < 6 {
				b.Set(i, float32(v))
				v = -v
			}
			*a.Ptr(i) += v
		})
	})
}

func TestMixedWidths(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		bytes, doubles := view(x, "bytes", converted[int8](noise(n, 256))), view(x, "doubles", converted[float64](noise(n, 100)))
		flags := view(x, "flags", tabulate(n+slack, func(i int) bool { return hash(i)&1 != 0 }))
		u8, i16, u32 := marked[uint8](x, "u8", n), marked[int16](x, "i16", n), marked[uint32](x, "u32", n)
		i64, f32 := marked[int64](x, "i64", n), marked[float32](x, "f32", n)
		x.For(n, func(i int) {
			b, d := bytes.At(i), doubles.At(i)
			if d > 50 {
				u8.Set(i, uint8(b)>>1+uint8(d))
			}
			if b < 0 {
				i64.Set(i, int64(b)<<40)
			} else if flags.At(i) {
				f32.Set(i, float32(d)/float32(b))
			}
			i16.Set(i, choose(flags.At(i), int16(b)*300, int16(d)))
			*u32.Ptr(i) -= uint32(b)
			flags.Set(i, b > 0 != (d < 30))
		})
	})
}

func TestGatherAndScatter(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		from, to := view(x, "from", converted[int32](noise(n, max(n, 1)))), view(x, "to", permutation(n))
		wide, narrow := view(x, "wide", converted[float64](noise(n, 999))), view(x, "narrow", converted[uint8](noise(n, 256)))
		a, b, c := marked[float64](x, "a", n), marked[uint8](x, "b", n), marked[int32](x, "c", n)
		x.For(n, func(i int) {
			j := int(from.At(i))
			a.Set(to.At(i), wide.At(j)+float64(narrow.At(to.At(j))))
			if j%3 != 0 {
				b.Set(to.At(i), narrow.At(j))
				*c.Ptr(to.At(i)) += int32(j)
			}
		})
	})
}

func TestReversedAndStridedAccess(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		in := view(x, "in", converted[int32](noise(3*n+2, 1000)))
		back, pairs, stepped := marked[int32](x, "back", n), marked[int16](x, "pairs", 2*n), marked[float64](x, "stepped", 3*n).Step(0, 3)
		x.For(n, func(i int) {
			back.Set(n-1-i, in.At(3*i+2)-in.At(i/2)+in.At(0))
			pairs.Set(2*i, int16(in.At(2*(n-i))))
			if in.At(i)&1 != 0 {
				pairs.Set(2*i+1, int16(in.At((i+5)%n)))
				stepped.Set(i, float64(in.At(max(i-1, 0))))
			}
		})
	})
}

// A lane that is switched off must not load, divide, shift, dereference or fail.
func TestIdleLanesDoNothing(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		wild := []int{0, 3, -1, 1 << 40, 9, -1 << 62, 10, 0, 1, 1 << 31}
		index, table := view(x, "index", tabulate(n, func(i int) int { return wild[hash(i)%10] })), view(x, "table", noise(10, 77))
		out, none, zero := marked[int](x, "out", n), view(x, "none", []int{}), 0
		x.For(n, func(i int) {
			j, sum, local := index.At(i), 0, [4]int{1, 2, 3, i}
			var p *int
			if j >= 0 && j < table.Len() {
				sum += table.At(j)
				p = &local[j%4]
			}
			if uint(j) < 4 {
				local[j] += 10
			}
			if j != 0 {
				sum += 1000/j + 1000%j
			}
			if j >= 0 {
				sum += 1 << j
			}
			if p != nil {
				sum += *p
			}
			if i > 0 {
				sum += index.At(i-1) & 7
			}
			if i+1 < n {
				sum += index.At(i+1) & 7
			}
			if j == 12345 {
				sum += none.At(0) + 1/zero // the same for every lane, and reached by none
				none.Set(i, sum)
				panic("unreachable")
			}
			for k := range none.Len() {
				sum += none.At(k) / zero
			}
			out.Set(i, sum)
		})
	})
}

func TestDivergentLoops(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		in, steps, last := view(x, "in", noise(n, 60)), marked[int](x, "steps", n), marked[float64](x, "last", n)
		x.For(n, func(i int) {
			v, z, j := in.At(i), 0.0, 0
			for ; j < v; j++ {
				if z = float64(z*z) + float64(v)/100; z > 2 {
					break
				}
				if j%3 == 0 {
					continue
				}
				for k := v; k > j; k /= 2 {
					if k == 13 {
						return
					}
					*steps.Ptr(i) += 100 / (k - j) // zero only for a lane that has left
				}
			}
			*steps.Ptr(i) -= j
			last.Set(i, z)
		})
	})
}

// The counter of a loop that all lanes share is no longer shared once they leave at different turns.
func TestUniformLoopWithDivergentExit(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		keys, table := view(x, "keys", noise(n, 30)), view(x, "table", noise(20, 30))
		at, seen := marked[int32](x, "at", n), marked[int](x, "seen", n)
		x.For(n, func(i int) {
			j, entry, mode := 0, -1, 1
			if i%3 == 0 {
				mode = 2
			}
			for ; j < table.Len(); j++ {
				if entry = table.At(j); entry == keys.At(i) {
					break
				}
			}
			at.Set(i, int32(j))
			seen.Set(i, entry*mode+table.At(j%20))
		})
	})
}

func TestRaggedRows(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		starts := make([]int32, n+1)
		for i, length := range noise(n, 9) {
			starts[i+1] = starts[i] + int32(length*length/4)
		}
		total := int(starts[n])
		rows, columns := view(x, "rows", starts), view(x, "columns", converted[int32](noise(total, max(n, 1))))
		values, in := view(x, "values", converted[float64](noise(total, 50))), view(x, "in", converted[float64](noise(n, 9)))
		out, found := marked[float64](x, "out", n), marked[int](x, "found", n)
		x.For(n, func(i int) {
			sum := 0.0
			for k := rows.At(i); k < rows.At(i+1); k++ {
				sum += values.At(int(k)) * in.At(int(columns.At(int(k))))
				values.Set(int(k), sum)
			}
			out.Set(i, sum)
			lo, hi := 0, rows.Len()
			for lo < hi {
				if mid := (lo + hi) / 2; int(rows.At(mid)) < 3*i {
					lo = mid + 1
				} else {
					hi = mid
				}
			}
			found.Set(i, lo)
		})
	})
}

// One point alone stores to a place that is the same for all.
func TestStoreByOneLane(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		order, out := view(x, "order", permutation(n)), marked[int](x, "out", 0)
		x.For(n, func(i int) {
			if order.At(i) == n/2 {
				out.Set(0, i)
				*out.Ptr(1) += 5
			}
			if i == n-1 {
				out.Set(2, order.At(i))
			}
		})
	})
}

func TestDivergentStructs(t *testing.T) {
	divergent(t, func(x *trial, n int) {
		in, out := view(x, "in", tabulate(n, newPadded)), view(x, "out", tabulate(n+slack, func(int) padded { return newPadded(-1) }))
		x.For(n, func(i int) {
			p := in.At(int(hash(i) % uint64(n)))
			switch p.X % 4 {
			case 0:
				out.Set(i, p)
			case 1:
				out.Ptr(i).Tag = p.Tag
			case 2:
				old := out.At(i)
				out.Set(i, padded{})
				out.Ptr(i).Phase = old.Phase + p.Phase
			}
		})
	})
}

// On the host, the later workers finish first and take points from the earlier. Each row starts at another lane.
func TestUnevenPointsInUnalignedRows(t *testing.T) {
	const rows, columns = 301, 1003
	turns := func(i, j int) (n int) {
		for x := (rows-i)*columns + j; x > 1 && n < rows-i; n++ {
			x = x/2 + x%2*(2*x+1)
		}
		return n
	}
	want := make([]int32, rows*columns)
	for p := range want {
		if p%columns > 0 {
			want[p] = int32(turns(p/columns, p%columns))
		}
	}
	each(t, func(t *testing.T, s *grain.Space) {
		out := try(grain.NewView2[int32](s, "out", rows, columns)).must(t)
		inside := grain.MDRange([2]int{0, 1}, out.Shape())
		must(t, grain.For2(s, inside, func(i, j int) { *out.Ptr(i, j) += int32(turns(i, j)) }))
		equalLong(t, try(out.Download()).must(t), want, "the turns")
		for range 2 { // the first must leave the workers' counters as it found them
			total := try(grain.Reduce2(s, inside, grain.Sum[int32](), func(i, j int) int32 { return int32(turns(i, j)) })).must(t)
			equal(t, total, fold(want, 0, add), "their sum")
		}
	})
}

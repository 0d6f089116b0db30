package conformance

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
)

type point struct{ X, Y int32 }

func (p point) norm() int32      { return max(p.X, -p.X) + max(p.Y, -p.Y) }
func (p point) flipped() point   { p.X, p.Y = p.Y, p.X; return p }
func (p *point) move(by int32)   { p.X += by }
func (p *point) larger() *int32  { return choose(p.X > p.Y, &p.X, &p.Y) }
func (p *point) isMissing() bool { return p == nil }

// A padded has holes between its fields, fields of no size, and padding at its end.
type padded struct {
	Flag bool
	point
	Mass  float64
	Tag   int8
	None  struct{}
	Phase complex64
	Bytes [3]uint8
	Short uint16
	Empty [0]int64
}

func newPadded(x int) padded {
	return padded{
		Flag: x&1 != 0, point: point{int32(x), int32(7 - x)}, Mass: float64(x) / 4, Tag: int8(x),
		Phase: complex(float32(x), 1), Bytes: [3]uint8{1, uint8(x), 3}, Short: uint16(x * 999),
	}
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func TestStructs(t *testing.T) {
	type nested struct {
		padded
		X     int8 // hides padded.point.X
		Pairs [2]pair[int8, float64]
	}
	type twin struct{ X, Y int32 }
	type results struct {
		Zero, Changed, Kept padded
		Nested              nested
		Converted           twin
		Reused              point
		Norm                int32
		Size, Align, Offset uintptr
	}
	each(t, func(t *testing.T, s *grain.Space) {
		agree(t, s, tabulate(70, newPadded), func(p padded) (r results) {
			q := p
			q.move(5)
			q.Y++
			q.Bytes[p.X%3] = 99
			q.Flag = !q.Flag
			if p.Flag {
				p, q = q, p
			}
			r.Changed, r.Kept = q, p
			r.Nested = nested{padded: p, X: -1}
			r.Nested.padded.X += int32(r.Nested.X)
			r.Nested.Pairs[p.Y&1].B = p.Mass
			r.Converted, r.Norm = twin(p.flipped()), r.Nested.norm()
			r.Reused = p.point
			r.Reused = point{r.Reused.Y, r.Reused.X}
			r.Size, r.Align, r.Offset = unsafe.Sizeof(r.Nested), unsafe.Alignof(p.Phase), unsafe.Offsetof(p.Short)
			return r
		})
	})
}

// Comparison goes by fields, not by bytes: padding and blank fields do not count, -0 equals 0, and NaN equals nothing.
func TestCompositeComparison(t *testing.T) {
	type key struct {
		Small int8
		_     int16
		F     float64
		Tail  [2]float32
	}
	type results struct{ Eq, Ne, Zero, Arrays, Generic bool }
	var keys []key
	for _, p := range cross([]float64{0, negativeZero, nan, 1}, []float32{0, float32(negativeZero), float32(nan)}) {
		keys = append(keys, key{F: p.A, Tail: [2]float32{0, p.B}}, key{Small: 1, F: p.A, Tail: [2]float32{p.B, 0}})
	}
	inputs := cross(keys, keys)
	for i := range inputs {
		holes := unsafe.Slice((*byte)(unsafe.Pointer(&inputs[i].A)), unsafe.Offsetof(key{}.F))[1:]
		copy(holes, "garbage")
	}
	each(t, func(t *testing.T, s *grain.Space) {
		agree(t, s, inputs, func(p pair[key, key]) results {
			both := [2]key{p.A, p.B}
			return results{
				p.A == p.B, p.A != p.B, p.A == key{}, both == [2]key{p.B, p.A},
				slices.Contains(both[:1], p.B),
			}
		})
	})
}

func reversed[A ~[5]E, E any](a A) A {
	for i, j := 0, len(a)-1; i < j; i, j = i+1, j-1 {
		a[i], a[j] = a[j], a[i]
	}
	return a
}

func TestSmallArrays(t *testing.T) {
	type results struct {
		Original, Copy, Reversed, Sparse [5]int16
		Matrix                           [3][4]uint8
		Row                              [4]uint8
		Points                           [3]point
		Flags                            [9]bool
		OfValue, OfLiteral, ByNarrow     int16
	}
	language(t, func(x int) (r results) {
		a := [...]int16{int16(x), 2, 3, 4, int16(-x)}
		b := a
		b[x%5] = 77
		a[(x+1)%5]++
		r.Original, r.Copy, r.Reversed, r.Sparse = a, b, reversed(a), [5]int16{3: int16(x), 9, 1: 5}
		for j := range 7 {
			r.Matrix[(x+j)%3][(x*j)%4] += uint8(x + j)
		}
		r.Row = r.Matrix[x%3]
		r.Matrix[x%3], r.Matrix[x/3%3] = r.Matrix[x/3%3], r.Matrix[x%3]
		r.Row[0]++
		r.Points[x%3].Y = int32(x)
		r.Points[x/2%3].move(4)
		r.Flags[x%9], r.Flags[x%4] = true, x&8 != 0
		r.OfValue, r.OfLiteral = reversed(b)[x%5], [3]int16{10, 20, int16(x)}[x%3]
		r.ByNarrow = a[uint8(x)%5] + a[int8(x%5)] + a[uint64(x)%5]
		return r
	})
}

func TestLargeArrays(t *testing.T) {
	type results struct {
		Sum, CopySum, Fresh, Sorted uint64
		Same, StillSame             bool
	}
	language(t, func(x int) (r results) {
		var a [300]uint32
		for j := range x % 50 {
			a[hash(x+j)%300] += uint32(j + 1)
		}
		b := a
		r.Same = a == b
		b[x%300] ^= uint32(x % 2)
		r.StillSame = a == b
		for j := range a {
			r.Sum, r.CopySum = r.Sum*31+uint64(a[j]), r.CopySum*31+uint64(b[j])
		}
		for j := range 3 {
			var fresh [100]uint8
			fresh[(x+j)%100]++
			r.Fresh += uint64(fresh[x%100]) + uint64(fresh[(x+1)%100])
		}
		var keys [40]int8
		n := x % 41
		for j := range n {
			k, v := j, int8(hash(x*j))
			for ; k > 0 && keys[k-1] > v; k-- {
				keys[k] = keys[k-1]
			}
			keys[k] = v
		}
		for _, v := range keys[:n] {
			r.Sorted = r.Sorted*257 + uint64(v)
		}
		return r
	})
}

func swap[T any](a, b *T) { *a, *b = *b, *a }

func boxed(x int) *int { return &x }

func addTwice(sum, term *int) {
	*sum += *term
	*sum += *term
}

func TestPointersToLocals(t *testing.T) {
	type results struct {
		A, B, Aliased, Boxed, New int
		Point                     point
		Cells                     [4]int
		Literal                   int32
	}
	language(t, func(x int) (r results) {
		a, b := x, 2*x+1
		p := &a
		*p += 3
		swap(&a, &b)
		swap(p, p)
		r.Aliased = x
		addTwice(&r.Aliased, &r.Aliased)
		addTwice(&b, &a)
		first, second := boxed(x), boxed(x)
		*first++
		n := new(int)
		*n += *first
		r.A, r.B, r.Boxed, r.New = a, b, *first*1000+*second, *n
		field, cell, whole := &r.Point.Y, &r.Cells[x%4], &r.Cells
		r.Point = point{1, 2}
		*field += int32(x)
		*cell = 5
		whole[x/4%4]++
		*cell *= 3
		q := &point{int32(x), 4}
		q.move(2)
		r.Literal = q.norm()
		return r
	})
}

func TestPointersChosenAtRunTime(t *testing.T) {
	type node struct {
		value int
		next  *node
	}
	type results struct {
		A, B, C, Walked int
		Point           point
		Same, Missing   bool
	}
	language(t, func(x int) (r results) {
		a, b, c := 1, 2, 3
		p, q := &a, &b
		if x&1 != 0 {
			p = &b
		} else if x&2 != 0 {
			p = &c
		}
		*p += 10
		r.Same = p == q
		for j := range x % 5 {
			*p += j
			p, q = q, p
		}
		pp := choose(x&4 != 0, &p, &q)
		**pp *= 2
		*pp = &c
		*p += 100
		table := [3]*int{&a, &b, &c}
		*table[x%3] += 1000
		r.A, r.B, r.C = a, b, c

		r.Point = point{int32(x % 10), 5}
		*r.Point.larger() = -1
		var maybe *point
		if x%3 == 0 {
			maybe = &r.Point
		}
		if r.Missing = maybe.isMissing(); !r.Missing {
			maybe.move(50)
		}

		last := node{x, nil}
		middle := node{7, choose(x&8 != 0, &last, nil)}
		for n := (&node{1, &middle}); n != nil; n = n.next {
			r.Walked = r.Walked*10 + n.value
		}
		return r
	})
}

// One pointer may lead to a local, a view or a captured slice, which on a device are different kinds of memory.
func TestPointersIntoAnyMemory(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		both(t, s, func(x *trial) {
			const n = 67
			which, v, w := view(x, "which", noise(n, 4)), view(x, "v", sequence(n)), view(x, "w", make([]int, n))
			host, points := slice(x, "host", noise(n, 99)), view(x, "points", tabulate(n, newPadded))
			x.For(n, func(i int) {
				local := 5
				p := &local
				switch which.At(i) {
				case 0:
					p = v.Ptr(i)
				case 1:
					p = w.Ptr(i)
				case 2:
					p = &host[i]
				}
				before := v.At(i)
				*p += 100
				*w.Ptr(i) += 1000*local + v.At(i) - before
				points.Ptr(i).move(int32(*p))
				points.Ptr(i).Bytes[i%3]++
				*points.Ptr(i).larger() -= 9
				bytes := points.Ptr(i).Bytes[:]
				copy(bytes, bytes[1:])
			})
		})
	})
}

func TestLocalSlices(t *testing.T) {
	type results struct {
		Cells, Up, Down, Cleared          [8]int
		Len, Cap, Len3, Cap3, Copied, Sum int
		Converted                         [2]int
		Nil, EmptyIsNil                   bool
	}
	language(t, func(x int) (r results) {
		a := [8]int{x, 1, 2, 3, 4, 5, 6, 7}
		lo := x % 5
		hi := lo + x/5%4
		part := a[lo:hi]
		for j := range part {
			part[j] *= 10
		}
		part[:1][0]++ // beyond its length, within its capacity
		limited := a[lo : hi : hi+1][:hi-lo+1][1:]
		r.Len, r.Cap, r.Len3, r.Cap3 = len(part), cap(part), len(limited), cap(limited)
		r.Converted = [2]int(a[lo:])
		(*[2]int)(a[lo+1:])[1] = -5
		r.Cells, r.Up, r.Down, r.Cleared = a, a, a, a
		r.Copied = copy(r.Up[lo:], r.Up[:]) + 10*copy(r.Down[:hi], r.Down[lo:])
		clear(r.Cleared[lo:hi])
		var chosen []int
		switch x % 3 {
		case 1:
			chosen = a[:hi]
		case 2:
			chosen = []int{x, 20, 30}
		}
		r.Nil, r.EmptyIsNil = chosen == nil, part[:0] == nil
		for ; len(chosen) > 0; chosen = chosen[1:] {
			r.Sum = r.Sum*3 + chosen[0]
		}
		return r
	})
}

func TestPackageSlices(t *testing.T) {
	type results struct {
		Reversed                                             [6]int
		Index, IndexFunc, Min, Max, Compare, Position, Found int
		Backward, Values                                     int
		Contains, Equal, Sorted                              bool
		Farthest                                             point
		FloatMax                                             float64
	}
	language(t, func(x int) (r results) {
		var a [6]int
		for j := range a {
			a[j] = int(hash(x*6+j) % 8)
		}
		part, primes := a[:1+x%6], [...]int{2, 3, 5, 7, 11, 13, 17}
		r.Index, r.Contains = slices.Index(part, 3), slices.Contains(part, x%8)
		r.IndexFunc = slices.IndexFunc(part, func(v int) bool { return v > x%8 })
		r.Min, r.Max, r.Sorted = slices.Min(part), slices.Max(part), slices.IsSorted(part)
		r.Compare, r.Equal = slices.Compare(part, a[3:]), slices.Equal(a[:x%2], a[5:])
		if at, found := slices.BinarySearch(primes[:], x%20); found {
			r.Found = at
		} else {
			r.Position = at
		}
		for j, v := range slices.Backward(part) {
			r.Backward = r.Backward*10 + v + j
		}
		for v := range slices.Values(part) {
			r.Values = r.Values*10 + v
		}
		points := []point{{int32(a[0]), 1}, {-4, int32(a[1])}, {2, 3}}
		r.Farthest = slices.MaxFunc(points, func(p, q point) int { return cmp.Compare(p.norm(), q.norm()) })
		r.FloatMax = slices.Max([]float64{1, math.Sqrt(float64(a[0] - 2)), 2})
		slices.Reverse(part)
		r.Reversed = a
		return r
	})
}

func parity(x int) string { return choose(x%2 == 0, "even", "odd") }

func TestConstantStrings(t *testing.T) {
	type results struct {
		Len, Case                  int
		Digit, Awkward, Last, Part byte
		Copied                     [4]byte
		Eq, Less, Empty            bool
	}
	const awkward = "\"\\\n\x00\xff%s*/??/é\x001"
	language(t, func(x int) (r results) {
		name := parity(x)
		var unset string
		r.Len, r.Last = len(name)+100*len(awkward), name[len(name)-1]
		r.Digit, r.Awkward, r.Part = "0123456789abcdef"[x&15], awkward[x%len(awkward)], "abcdef"[2:][x%3]
		r.Eq, r.Less, r.Empty = name == parity(x/2), name < parity(x/3), [2]string{"", "a"}[x%2] == unset
		copy(r.Copied[:], name)
		switch name {
		case "odd":
			r.Case = 1
		case "ev" + "en":
			r.Case = 2
		}
		return r
	})
}

// Go's identifiers include C's keywords and macros, and any letter.
func TestNamesThatCReserves(t *testing.T) {
	type union struct{ double, signed, NULL, errno int }
	language(t, func(x int) (r union) {
		register, volatile, threadIdx, int64_t, 温度, ψ, _1 := x, x+1, x+2, x+3, x+4, x+5, x+6
		sizeof := func(auto, this int) int { return auto*7 + this }
		{
			register, len, true := register*2, 3, false
			if !true {
				r.errno = register + len
			}
		}
		r.double, r.signed, r.NULL = sizeof(register, volatile), sizeof(threadIdx, int64_t), sizeof(温度, ψ)+_1
		return r
	})
}

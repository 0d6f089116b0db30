package conformance

import (
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
)

// A kernel may write, through a slice, memory that it also knows as a variable or through a pointer.

func TestPointerIntoWrittenSlice(t *testing.T) {
	type particle struct {
		Mass     float32
		Position [2]int16
	}
	scenario(t, func(x *trial) {
		xs, ps, out := slice(x, "xs", []int{1, 2, 3}), slice(x, "ps", make([]particle, 2)), slice(x, "out", make([]int, 4))
		rows, other := [][]int{xs[2:]}, 40
		p, q, last := &xs[1], &ps[1], &xs[2]
		body := func(int) {
			before, whole := *p, *q
			xs[1] += 7
			ps[1].Position[1]++
			rows[0][0] *= 2
			out[0], out[1], out[2], out[3] = before, *p, int(q.Position[1]-whole.Position[1]), *last
		}
		x.For(1, body)
		p, last = &other, &other // the same closure, with no alias
		x.For(1, body)
		p, last = &xs[1], &xs[1]
		x.For(1, body)
	})
}

func TestSliceOfCapturedArray(t *testing.T) {
	scenario(t, func(x *trial) {
		var short [4]int
		var long [200]int
		s, l, out := short[:], long[:], slice(x, "out", make([]int, 8))
		x.For(4, func(i int) {
			s[i], l[i] = 10+i, 20+i
			out[i] = short[i] + 100*long[i]
		})
		x.For(1, func(int) {
			saved := long
			s[2], l[2] = 5, 6
			out[4], out[5], out[6] = short[2], long[2], saved[2]
			if &s[0] == &short[out[0]-2010] {
				out[7] = 1
			}
		})
		x.For(1, func(i int) { // nothing writes short
			if &s[1] == &short[i+1] {
				out[7] = 2
			}
		})
	})
}

var aliasedGlobal [4]int

func TestSliceOfGlobalArray(t *testing.T) {
	alone(t, func(t *testing.T, s *grain.Space) {
		both(t, s, func(x *trial) {
			aliasedGlobal = [4]int{1, 2, 3, 4}
			s, out := aliasedGlobal[:], slice(x, "out", make([]int, 4))
			x.For(1, func(int) {
				for i, v := range aliasedGlobal { // a copy
					s[(i+1)%4] = 10 * v
					out[i] = v + 100*aliasedGlobal[1]
				}
			})
		})
	})
}

func TestPointerIntoPinnedView(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		if strings.HasPrefix(s.Name(), "omp") {
			t.Skip("its kernels cannot address the host's memory")
		}
		pinned := try(grain.NewView1[int](s, "pinned", 3, grain.Pinned)).must(t)
		data := unsafe.Slice(pinned.Ptr(0), 3)
		p := &data[1]
		got := try(grain.Reduce(s, grain.Range(0, 1), grain.Sum[int](), func(int) int {
			pinned.Set(1, 7)
			data[2] = 5
			return *p + 10*data[1] + 100*pinned.At(2)
		})).must(t)
		equal(t, got, 577, "the sum")
		equal(t, data, []int{0, 7, 5}, "the view")
	})
}

// One thread runs the points in some order, so they may depend on each other.
func TestConflictsOnOneThread(t *testing.T) {
	t.Parallel()
	const n = 1000
	one := func(i int) float64 { // worth vectorising
		x := float64(i)
		return math.Floor(math.Sqrt(math.Sqrt(x*x+1)/(x+0.5)+1/(x+1))/4) + 1
	}
	both(t, open(t, "serial"), func(x *trial) {
		bins, cells := slice(x, "bins", make([]float64, 5)), slice(x, "cells", make([]float64, 2*n))
		next := cells[1:]
		x.For(n, func(i int) { bins[i&3] += one(i) })
		x.For(n, func(i int) { bins[4] += one(i) })
		x.For(n, func(i int) { cells[i], cells[i+1] = cells[i]+one(i), cells[i+1]+one(i) })
		x.For(n, func(i int) { cells[i], next[i] = cells[i]+one(i), next[i]+one(i) })
		a, b := cells[:0], cells[1:1]
		x.For(n, func(i int) { a[:n][i], b[:n][i] = a[:n][i]+one(i), b[:n][i]+one(i) })
		for _, columns := range []int{2, 3, 70} { // whose rows run as one
			v := grain.Wrap2(cells[:9*columns], 9, columns)
			x.For2(8, columns, func(i, j int) {
				above, below := v.At(i, j), v.At(i+1, j)
				v.Set(i, j, above+one(int(above)))
				v.Set(i+1, j, below+one(int(below)))
			})
		}
		x.For(n, func(i int) {
			for k := range len(bins) {
				cells[i+k] += float64(k) * cells[i+k] * 0x1p-60 * one(i)
				cells[i+k] = math.Floor(cells[i+k]) + one(i)
			}
		})
	})

	bins := make([]float64, 4)
	total := try(grain.Reduce(open(t, "serial"), grain.Range(0, n), grain.Sum[float64](), func(i int) float64 {
		bins[i&3] += one(i)
		return bins[i&3]
	})).must(t)
	equal(t, total, 4*250*251/2, "the running counts")
}

func TestUnsafeReach(t *testing.T) {
	scenario(t, func(x *trial) {
		xs, out, table := slice(x, "xs", []int{1, 2, 3, 4}), slice(x, "out", make([]int, 4)), [4]int{5, 6, 7, 8}
		head := xs[:1]
		x.For(4, func(i int) {
			out[i] = *(*int)(unsafe.Add(unsafe.Pointer(&head[0]), 8*i)) + 10*unsafe.Slice(&head[0], 4)[i] +
				100**(*int)(unsafe.Add(unsafe.Pointer(&table[1]), 8*(i-1)))
		})
		walk := func(p unsafe.Pointer, n int) (sum int) {
			for range n {
				sum, p = sum+*(*int)(p), unsafe.Add(p, 8)
			}
			return sum
		}
		x.For(4, func(i int) { out[i] = walk(unsafe.Pointer(&head[0]), i) + 100*walk(unsafe.Pointer(&table[0]), i) })
		other, rows := xs[2:3], [][]int{xs[:1], xs[1:2]}
		x.For(2, func(i int) {
			p := &head[0]
			if i > 0 {
				p = &other[0]
			}
			out[i] = (*[2]int)(unsafe.Pointer(p))[1]
		})
		x.For(2, func(i int) { out[i] = *(*int)(unsafe.Add(unsafe.Pointer(&rows[i][0]), 16)) })
		// The check of a range whose rows are merged is dropped, and the capacity must reach the device all the same.
		x.For2(2, 2, func(i, j int) { out[2*i+j] = *(*int)(unsafe.Add(unsafe.Pointer(&head[0]), 8*(2*i+j))) })
	})
}

func TestUnsafePointersStayInCaptures(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		xs := []int{1, 2, 3, 4}
		p, tail := &xs[0], xs[2:]
		sum := func(body func(i int) int) error {
			_, err := grain.Reduce(s, grain.Range(0, 2), grain.Sum[int](), body)
			return err
		}
		for _, body := range []func(int) int{
			func(i int) int { return *(*int)(unsafe.Add(unsafe.Pointer(p), 8*i)) },
			func(i int) int { return (*[4]int)(unsafe.Pointer(p))[i] },
			func(i int) int { return unsafe.Slice(p, 4)[i] },
		} {
			refused(t, s, sum(body), "unsafe pointer", "capture a slice")
		}
		mentions(t, failure(t, s, sum(func(i int) int { return *(*int)(unsafe.Add(unsafe.Pointer(&tail[0]), -8*i)) })), "offset -8", "limit")
		for _, start := range []*int{p, &tail[1]} {
			mentions(t, failure(t, s, sum(func(i int) int {
				q := unsafe.Pointer(start)
				for range i {
					q = unsafe.Add(q, -8)
				}
				return *(*int)(q)
			})), "unsafe pointer", "limit")
		}
	})
}

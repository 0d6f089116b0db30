package record

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// cubes is random launches on stores of rank 3, whose planes are large enough to be cut into strips. Their sums wrap.
type cubes struct {
	sequence
	all    [3]grain.View3[int]
	totals grain.View1[int]
}

func newCubes(s *grain.Space, seed int) *cubes {
	q := &cubes{sequence: sequence{Rand: rand.New(rand.NewPCG(uint64(seed), 3))}, totals: must(grain.NewView1[int](s, "totals", 4))}
	planes, rows, columns := 66+q.IntN(20), 20+q.IntN(20), 16+q.IntN(8)
	for n := range q.all {
		v := must(grain.NewView3[int](s, "cube", planes, rows, columns))
		q.all[n] = must(v, grain.For3(s, v.Range(), func(i, j, k int) { v.Set(i, j, k, ((i*rows+j)*columns+k)*7919+n) }))
	}
	kinds := []func(){q.stencil, q.stencil, q.stencil, q.stencil, q.stencil, q.mirror, q.face, q.sum}
	for range 2 + q.IntN(8) {
		kinds[q.IntN(len(kinds))]()
	}
	return q
}

// two returns windows of one shape on different stores, each up to two elements short at either end of each dimension.
func (q *cubes) two() (dst, src grain.View3[int]) {
	order := q.Perm(len(q.all))
	dst, src = q.all[order[0]], q.all[order[1]]
	for d := range 3 {
		short := q.IntN(3)
		n, a, b := dst.Extent(d)-short, q.IntN(short+1), q.IntN(short+1)
		dst, src = dst.Slice(d, a, a+n), src.Slice(d, b, b+n)
	}
	return dst, src
}

func (q *cubes) stencil() {
	dst, src := q.two()
	far, down := q.IntN(2), q.IntN(3)
	inside := grain.MDRange([3]int{far, down, 0}, [3]int{dst.Extent(0) - far, dst.Extent(1) - down, dst.Extent(2)})
	q.add(func(s *grain.Space) error {
		return grain.For3(s, inside, func(i, j, k int) {
			dst.Set(i, j, k, 3*dst.At(i, j, k)+5*src.At(i-far, j+down, k)+src.At(i+far, j-down, k))
		})
	})
}

// mirror reads each plane from its other end, which another worker has.
func (q *cubes) mirror() {
	dst, src := q.two()
	last := dst.Extent(1) - 1
	q.add(func(s *grain.Space) error {
		return grain.For3(s, dst.Range(), func(i, j, k int) { *dst.Ptr(i, j, k) += 7 * src.At(i, last-j, k) })
	})
}

func (q *cubes) face() {
	a, b := q.two()
	d := q.IntN(3)
	dst, src := a.Index(d, q.IntN(a.Extent(d))), b.Index(d, q.IntN(b.Extent(d)))
	q.add(func(s *grain.Space) error {
		return grain.For2(s, dst.Range(), func(i, j int) { dst.Set(i, j, 9*dst.At(i, j)+src.At(i, j)) })
	})
}

func (q *cubes) sum() {
	_, src := q.two()
	total := q.totals.Index(0, q.IntN(q.totals.Len()))
	q.add(func(s *grain.Space) error {
		return grain.ReduceInto(s, src.Range(), grain.Sum[int](), total, func(p [3]int) int { return src.At(p[0], p[1], p[2]) })
	})
}

func (q *cubes) elements() []int {
	return slices.Concat(must(q.totals.Download()), must(q.all[0].Download()), must(q.all[1].Download()), must(q.all[2].Download()))
}

func TestRandomCubes(t *testing.T) {
	defer func(usual int) { wavefront.MostCache = usual }(wavefront.MostCache)
	wavefront.MostCache = 512 << 10
	for _, name := range []string{"threads:2", "threads:3", "threads:7"} {
		s := openCompiled(t, name)
		for _, seed := range seeds(s) {
			launched, recorded := newCubes(s, seed), newCubes(s, seed)
			check(t, grain.Repeat(s, 3, launched.run))
			r := must(record(s, func(s *grain.Space) error { return grain.Repeat(s, 3, recorded.run) }))
			if check(t, r.Replay()); !slices.Equal(recorded.elements(), launched.elements()) {
				t.Errorf("sequence %d: its replay on %s differs from its launches", seed, name)
			}
			r.Free()
		}
	}
}

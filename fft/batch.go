package fft

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// A batch is some lines to read, and as many to write.
type batch[F Real] struct {
	src, dst port[F]
	rank     int
	extents  [maxBatch]int
	twists   [maxBatch]int // 1 for the dimension whose index chooses a line's twiddles, if it has any
}

// A dimension is one of a batch: its extent, and its strides in each port and among the twiddles.
type dimension struct{ n, src, dst, twist int }

func (b *batch[F]) dimension(d int) dimension {
	return dimension{b.extents[d], b.src.strides[d], b.dst.strides[d], b.twists[d]}
}

func (b *batch[F]) add(dim dimension) {
	d := b.rank
	b.extents[d], b.src.strides[d], b.dst.strides[d], b.twists[d] = dim.n, dim.src, dim.dst, dim.twist
	b.rank++
}

// arranged returns the same lines in as few dimensions as there can be, but at least one.
// The first is the one along which a kernel should take several lines together.
func (b batch[F]) arranged() batch[F] {
	var room [maxBatch]dimension
	dims := room[:0]
	for d := range b.rank {
		if b.extents[d] > 1 {
			dims = append(dims, b.dimension(d))
		}
	}
	slices.SortStableFunc(dims, func(x, y dimension) int { return cmp.Compare(x.src, y.src) })
	merged := dims[:0]
	for _, dim := range dims {
		if n := len(merged); n > 0 && merged[n-1].continuesAs(dim) {
			merged[n-1].n *= dim.n
		} else {
			merged = append(merged, dim)
		}
	}
	if len(merged) == 0 {
		merged = append(merged, dimension{n: 1})
	}
	// Lines that interleave in memory must go together. Otherwise the more there are, the fewer tiles are part empty.
	worth := func(dim dimension) int {
		const plenty = 64
		worth := min(dim.n, plenty)
		if dim.src == 1 || dim.dst == 1 {
			worth *= plenty / 4
		}
		return worth
	}
	first := slices.Index(merged, slices.MaxFunc(merged, func(x, y dimension) int { return cmp.Compare(worth(x), worth(y)) }))
	b.rank = 0
	b.add(merged[first])
	for _, dim := range slices.Delete(merged, first, first+1) {
		b.add(dim)
	}
	for _, p := range [...]*port[F]{&b.src, &b.dst} {
		p.unitStep, p.unitStride = p.step == 1, p.strides[0] == 1
	}
	return b
}

func (d dimension) continuesAs(next dimension) bool {
	return next == dimension{next.n, d.n * d.src, d.n * d.dst, d.n * d.twist}
}

// interleaves reports whether, in one of an arranged batch's ports, neighboring lines are closer than neighbors in a line.
func (b *batch[F]) interleaves(p *port[F]) bool { return b.extents[0] > 1 && p.strides[0] < p.step }

// outerLines returns the number of lines for each index of the first dimension.
func (b *batch[F]) outerLines() int { return product(b.extents[1:b.rank]) }

func product(factors []int) int {
	p := 1
	for _, n := range factors {
		p *= n
	}
	return p
}

func (b *batch[F]) fix() {
	b.src.fix()
	b.dst.fix()
	b.rank = hint.Const(b.rank)
}

// A place is where a line starts in each port, and the index that chooses its twiddles.
type place struct{ src, dst, twist int }

// locate returns the place of a line, given its index in the first dimension and its number among the outer lines.
func (b *batch[F]) locate(first, outer int) (at place) {
	hint.Unrolled(b.rank, func(d int) {
		i := outer
		if d == 0 {
			i = first
		} else if d < b.rank-1 {
			outer, i = divideLong(outer, b.extents[d])
		}
		at = place{at.src + i*b.src.strides[d], at.dst + i*b.dst.strides[d], at.twist + i*b.twists[d]}
	})
	return at
}

// divideLong divides numbers that are not negative, which takes fewer instructions than Go's operators on ints.
func divideLong(x, by int) (quotient, remainder int) {
	return int(uint(x) / uint(by)), int(uint(x) % uint(by))
}

// divide is divideLong for numbers of 32 bits.
func divide(x, by int) (quotient, remainder int) {
	return int(uint32(x) / uint32(by)), int(uint32(x) % uint32(by))
}

// each launches f for each of the first n indices of every line.
func (b batch[F]) each(s *grain.Space, label string, n int, f func(b *batch[F], at place, j index)) error {
	arranged := b.arranged()
	order := grain.LayoutRight
	if arranged.interleaves(&arranged.dst) {
		order = grain.LayoutLeft
	}
	points := grain.MDRange([3]int{}, [3]int{arranged.extents[0], arranged.outerLines(), n}).Iterate(order).Label(label)
	return grain.For3(s, points, func(first, outer, j int) {
		b := arranged
		b.fix()
		f(&b, b.locate(first, outer), index{j, 0, n})
	})
}

// temporary returns a port with n complex values for each line of b, whose dimensions lie in the order of like's.
func (b *batch[F]) temporary(s *grain.Space, n int, like *port[F]) (p port[F], release func(), err error) {
	const line = maxBatch
	shape, strides := append(slices.Clone(b.extents[:]), n), append(slices.Clone(like.strides[:]), like.step)
	for d := b.rank; d < line; d++ {
		shape[d] = 1
	}
	strides = packed(shape, strides)
	p = port[F]{count: n, step: strides[line], strides: [maxBatch]int(strides)}
	p.numbers, release, err = temporary[number[F]](s, product(shape))
	return p, release, err
}

// packed returns the strides that lay a shape out with no gaps, and its dimensions in the order of some other strides.
func packed(shape, like []int) []int {
	order, strides, size := make([]int, len(shape)), make([]int, len(shape)), 1
	for d := range order {
		order[d] = d
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(like[x], like[y]) })
	for _, d := range order {
		strides[d], size = size, size*shape[d]
	}
	return strides
}

package sorting

import (
	"math/bits"
	"unsafe"

	"github.com/grainhpc/grain"
)

// mergeSort sorts blocks of the pairs, and then merges runs two by two until one is left. The output of each such pass is cut
// into equal tiles, whose inputs a binary search finds (Odeh et al., "Merge Path: Parallel Merging Made Simple", 2012).
//
// With an inconsistent order the searches can disagree, so that tiles would share some pairs and miss others.
// Wherever searches divide work their results are therefore compared, and if they do not fit together, the pairs stay as they were.
func mergeSort[K, V any](s Sorter, data pairs[K, V], less order[K]) error {
	n := data.len()
	var m merger[K, V]
	if s.device {
		block, merge := s.fittedMergeShapes(sizeOf[K]())
		m = deviceMerger[K, V]{less, block, merge}
	} else {
		m = hostMerger[K, V]{less, min(max(n/(8*s.space.Concurrency()), 1<<10), 1<<15)}
	}
	block, tile := m.sizes()
	passes := bits.Len(uint(ceilDiv(n, block) - 1))

	cuts, err := borrow[int](s, ceilDiv(n, tile)+1)
	if err != nil {
		return err
	}
	defer cuts.release()
	return withSpare(s, n, func(spare pairs[K, V]) error {
		if err := m.sortBlocks(s, data, spare, passes%2 == 1); err != nil {
			return err
		}
		src, dst := data, spare
		if passes%2 == 1 {
			src, dst = dst, src
		}
		for pass := range passes {
			p := mergePass{n: n, tile: tile, tiles: ceilDiv(n, tile), pair: block / tile << (pass + 1), cuts: cuts.column}
			if err := cut(s, p, src.keys, less); err != nil {
				return err
			}
			if err := m.mergeTiles(s, p, dst, src); err != nil {
				return err
			}
			src, dst = dst, src
		}
		return nil
	})
}

// A merger has the two kernels of a merge sort that depend on the kind of space.
type merger[K, V any] interface {
	// sizes returns the lengths of blocks and of tiles. Their ratio is a power of two.
	sizes() (block, tile int)
	// sortBlocks sorts each block of data, and leaves it there or in spare.
	sortBlocks(s Sorter, data, spare pairs[K, V], toSpare bool) error
	mergeTiles(s Sorter, p mergePass, dst, src pairs[K, V]) error
}

// A mergePass merges each even run with the next.
type mergePass struct {
	n, tile, tiles int
	pair           int // the tiles in two runs, a power of two

	// For each tile, where its input starts in the even run. One more element is not 0 if they do not fit together.
	cuts column[int]
}

// runs returns the bounds of the two runs that tile i is merged from.
func (p mergePass) runs(i int) (lo, mid, hi int) {
	lo = i &^ (p.pair - 1) * p.tile
	return lo, min(p.n, lo+p.pair/2*p.tile), min(p.n, lo+p.pair*p.tile)
}

// A stretch is the input of a merge: the elements from a up to aEnd, and those from b up to bEnd.
type stretch struct{ a, aEnd, b, bEnd int }

// between returns what lies between the cuts of tile i and the next.
func (p mergePass) between(i int) stretch {
	_, mid, hi := p.runs(i)
	first, end := i*p.tile, min(p.n, (i+1)*p.tile)
	a, aEnd := p.cuts.at(i), p.cuts.at(i+1)
	if end == hi {
		aEnd = mid
	}
	return stretch{a, aEnd, mid + first - a, mid + end - aEnd}
}

// input returns the input of tile i.
func (p mergePass) input(i int) stretch {
	in := p.between(i)
	if p.cuts.at(p.tiles) != 0 {
		end := min(p.n, (i+1)*p.tile)
		in = stretch{i * p.tile, end, end, end}
	}
	return in
}

// cut fills in p.cuts.
func cut[K any](s Sorter, p mergePass, keys column[K], less order[K]) error {
	err := s.each("sort: cut", p.tiles, func(i int) {
		lo, mid, hi := p.runs(i)
		p.cuts.set(i, mergePath(lo, mid, hi, i*p.tile, func(b, a int) bool { return less(keys.at(b), keys.at(a)) }))
		if i == 0 {
			p.cuts.set(p.tiles, 0)
		}
	})
	if err != nil {
		return err
	}
	return s.each("sort: check cuts", p.tiles, func(i int) {
		if _, _, hi := p.runs(i); (i+1)*p.tile >= hi {
			return // a search cannot leave the last tile more than there is, nor less than nothing
		}
		if in := p.between(i); in.a > in.aEnd || in.b > in.bEnd {
			grain.AtomicStore((*uint32)(unsafe.Pointer(p.cuts.ptr(p.tiles))), 1) // half of it, since not every space has wider atomics
		}
	})
}

// mergePath returns how far a stable merge of the runs [lo, mid) and [mid, hi) has come in the first when its output,
// which starts at lo, has come to out. In the second it has then come to mid+out-a. Both are within their runs, whatever less says.
func mergePath[I int | int32](lo, mid, hi, out I, less func(b, a I) bool) (a I) {
	a, end := max(lo, out-(hi-mid)), min(mid, out)
	for a < end {
		if probe := (a + end) >> 1; less(mid+out-probe-1, probe) {
			end = probe
		} else {
			a = probe + 1
		}
	}
	return a
}

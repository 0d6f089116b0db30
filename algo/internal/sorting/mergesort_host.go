package sorting

import (
	"math/bits"

	"github.com/grainhpc/grain"
)

// A hostMerger gives each block and each tile to one worker.
type hostMerger[K, V any] struct {
	less order[K]
	tile int
}

func (m hostMerger[K, V]) sizes() (block, tile int) { return m.tile, m.tile }

func (m hostMerger[K, V]) sortBlocks(s Sorter, data, spare pairs[K, V], toSpare bool) error {
	return grain.For(s.space, tasks("sort: blocks", ceilDiv(data.len(), m.tile)), func(t grain.Team) {
		lo := t.LeagueRank() * m.tile
		hi := min(data.len(), lo+m.tile)
		serialSort(data, spare, lo, hi, m.less)
		if toSpare {
			spare.takeRange(lo, data, lo, hi)
		}
	})
}

func (m hostMerger[K, V]) mergeTiles(s Sorter, p mergePass, dst, src pairs[K, V]) error {
	return grain.For(s.space, tasks("sort: merge", p.tiles), func(t grain.Team) {
		serialMerge(dst, t.LeagueRank()*p.tile, src, p.input(t.LeagueRank()), m.less)
	})
}

func insertionSort[K, V any](data pairs[K, V], lo, hi int, less order[K]) {
	for i := lo + 1; i < hi; i++ {
		key, value := data.keys.at(i), data.values.at(i)
		j := i
		for ; j > lo && less(key, data.keys.at(j-1)); j-- {
			data.take(j, data, j-1)
		}
		data.set(j, key, value)
	}
}

// serialSort sorts data from lo up to hi on one thread, and overwrites the same part of spare.
func serialSort[K, V any](data, spare pairs[K, V], lo, hi int, less order[K]) {
	run := 8
	if hi-lo > run && bits.Len(uint(hi-lo-1))%2 == 0 { // so that the number of passes is even
		run = 4
	}
	for first := lo; first < hi; first += run {
		insertionSort(data, first, min(hi, first+run), less)
	}
	pass := func(dst, src pairs[K, V], run int) {
		for first := lo; first < hi; first += 2 * run {
			mid := min(hi, first+run)
			serialMerge(dst, first, src, stretch{first, mid, mid, min(hi, mid+run)}, less)
		}
	}
	for ; run < hi-lo; run *= 4 {
		pass(spare, data, run)
		pass(data, spare, 2*run)
	}
}

// serialMerge merges a stretch of src into dst, from out on.
//
// Which run comes next cannot be predicted, so it is computed rather than branched on. Each step then waits for the loads of
// the one before, and a second merge, from the far ends, fills that time.
func serialMerge[K, V any](dst pairs[K, V], out int, src pairs[K, V], in stretch, less order[K]) {
	n := src.len()
	for in.a < in.aEnd && in.b < in.bEnd {
		steps := min(in.aEnd-in.a, in.bEnd-in.b) // too few to leave either run
		a, b := in.aEnd-1, in.bEnd-1
		last := out + (in.aEnd - in.a) + (in.bEnd - in.b) - 1
		for k := range steps {
			second := maskOf(less(src.keys.at(below(in.b, n)), src.keys.at(below(in.a, n))))
			dst.take(below(out+k, n), src, below(in.a^(in.a^in.b)&second, n))
			in.a, in.b = in.a+1+second, in.b-second

			first := maskOf(less(src.keys.at(below(b, n)), src.keys.at(below(a, n))))
			dst.take(below(last-k, n), src, below(b^(a^b)&first, n))
			a, b = a+first, b-1-first
		}
		out += steps
		if in.a <= a+1 && in.b <= b+1 { // else the order is inconsistent, both merges took some pair, and only the first counts
			in.aEnd, in.bEnd = a+1, b+1
		}
	}
	dst.takeRange(out, src, in.a, in.aEnd)
	dst.takeRange(out, src, in.b, in.bEnd)
}

// maskOf returns -1 for true and 0 for false.
func maskOf(b bool) (mask int) {
	if b {
		mask = 1
	}
	return -mask
}

package sorting

import "math/bits"

// fewToInsert is the most keys that an insertion sort handles faster than two passes of counting.
const fewToInsert = 24

// maxDepth bounds the nesting in sortBucket: more than fewToInsert keys get digits of 5 bits at least, two to a level.
const maxDepth = 64/10 + 1

// sortBucket sorts r.data from lo up to hi, on one thread. Two passes put the keys in the order of their leading bits,
// which tell nearly all of them apart however long they are. Runs that still tie are then sorted in the same way.
func (r hostRadix[K, V]) sortBucket(lo, hi int, counters *[2][hostBins]uint32) {
	var open [maxDepth]struct { // ranges that are in order by the bits from shift up
		end   int
		shift uint
	}
	for depth := 0; lo < hi; {
		at := hi
		if hi-lo <= fewToInsert {
			insertionSort(r.data, lo, hi, func(a, b K) bool { return r.image(a) < r.image(b) })
		} else if shift, done := r.sortLeading(lo, hi, counters); !done {
			open[depth].end, open[depth].shift = hi, shift
			depth, at = depth+1, lo
		}
		for lo = hi; lo == hi && depth > 0; {
			if lo, hi = r.nextTie(at, open[depth-1].end, open[depth-1].shift); lo == hi {
				depth, at = depth-1, hi
			}
		}
	}
}

// nextTie returns the first run of keys from at on that agree in the bits from shift up, or an empty one at end.
func (r hostRadix[K, V]) nextTie(at, end int, shift uint) (lo, hi int) {
	prefix := func(i int) uint64 { return r.image(r.data.keys.at(i)) >> (shift & 63) }
	for lo = at; lo+1 < end; lo++ {
		if p := prefix(lo); p == prefix(lo+1) {
			for hi = lo + 2; hi < end && prefix(hi) == p; {
				hi++
			}
			return lo, hi
		}
	}
	return end, end
}

// sortLeading sorts by the two leading digits in which the keys differ, which are the bits from shift up.
// It reports whether the keys agree in all the bits below.
func (r hostRadix[K, V]) sortLeading(lo, hi int, counters *[2][hostBins]uint32) (shift uint, done bool) {
	data, spare := r.data.slice(lo, hi), r.spare.slice(lo, hi)
	n := data.len()
	var differ uint64
	first := r.image(data.keys.at(0))
	for i := range n {
		differ |= r.image(data.keys.at(i)) ^ first
	}
	if differ == 0 {
		return 0, true
	}

	top, bottom, size := bits.Len64(differ), bits.TrailingZeros64(differ), bits.Len(uint(n))
	width := (top - bottom + 1) / 2
	if width > min(hostBits, size) { // then just enough bits that ties are rare
		width = min(hostBits, size, size/2+4)
	}
	shift = uint(max(bottom, top-2*width))
	mask := 1<<uint(width) - 1
	low := func(key K) int { return int(r.image(key)>>(shift&63)) & mask & (hostBins - 1) }
	high := func(key K) int {
		return int(r.image(key)>>((shift+uint(width))&63)) & mask & (hostBins - 1)
	}

	lows, highs := &counters[0], &counters[1]
	clear(lows[:mask+1])
	clear(highs[:mask+1])
	for i := range n {
		key := data.keys.at(i)
		lows[low(key)]++
		highs[high(key)]++
	}
	var lowSum, highSum uint32
	for d := range mask + 1 {
		lows[d], lowSum = lowSum, lowSum+lows[d]
		highs[d], highSum = highSum, highSum+highs[d]
	}
	deal(spare, data, lows, low)
	deal(data, spare, highs, high)
	return shift, int(shift) == bottom
}

// deal moves each pair of src to the next place for its digit.
func deal[K, V any](dst, src pairs[K, V], next *[hostBins]uint32, digit func(K) int) {
	for i := range src.len() {
		key := src.keys.at(i)
		d := digit(key)
		at := next[d]
		next[d] = at + 1
		dst.set(int(at), key, src.values.at(i))
	}
}

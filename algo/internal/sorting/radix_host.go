package sorting

import (
	"math/bits"

	"github.com/grainhpc/grain"
)

// A hostRadix sorts from the most significant digit down. All workers split the keys into buckets, in one trip through
// memory, and then each bucket is sorted by one worker in its cache. A bucket that is too large for that is split again.
type hostRadix[K, V any] struct {
	coding[K]
	data, spare pairs[K, V]
}

const (
	hostBits    = 11 // the widest digit: its counters fit in the first level of the cache
	hostBins    = 1 << hostBits
	line        = 16      // pairs that a split writes at once
	splitChunk  = 1 << 14 // the fewest keys that are worth a worker
	splitTarget = 1 << 11 // keys to a bucket, were they uniform
)

// A bucket is a range of the pairs whose keys belong in that range.
type bucket struct {
	lo, hi  int
	inSpare bool
}

func (r hostRadix[K, V]) sort(s Sorter) error {
	buckets, err := r.divide(s, nil, bucket{0, r.data.len(), false})
	if err != nil {
		return err
	}
	counters := grain.TeamScratch[[2][hostBins]uint32](0, 1)
	return grain.For(s.space, tasks("sort: buckets", len(buckets)), func(t grain.Team) {
		b := buckets[t.LeagueRank()]
		if b.inSpare {
			r.data.takeRange(b.lo, r.spare, b.lo, b.hi)
		}
		r.sortBucket(b.lo, b.hi, &counters.Slice(t)[0])
	})
}

// divide splits b until its parts fit in a cache, and appends those that are left to sort.
func (r hostRadix[K, V]) divide(s Sorter, buckets []bucket, b bucket) ([]bucket, error) {
	n := b.hi - b.lo
	if n == 0 {
		return buckets, nil
	} else if n <= s.bucket {
		return append(buckets, b), nil
	}
	src, dst := r.data.slice(b.lo, b.hi), r.spare.slice(b.lo, b.hi)
	if b.inSpare {
		src, dst = dst, src
	}
	e, err := extremes(s, r.coding, src.keys)
	if err == nil && e.Min == e.Max && b.inSpare {
		err = copyPairs(s, dst, src)
	}
	if err != nil || e.Min == e.Max {
		return buckets, err
	}
	starts, err := runSplit(s, newSplit(s, r.coding, e, n), dst, src)
	for i := 1; i < len(starts) && err == nil; i++ {
		buckets, err = r.divide(s, buckets, bucket{b.lo + starts[i-1], b.lo + starts[i], !b.inSpare})
	}
	return buckets, err
}

// extremes returns the least and the greatest image of the keys.
func extremes[K any](s Sorter, c coding[K], keys column[K]) (grain.Extremes[uint64], error) {
	return grain.Reduce(s.space, grain.Range(0, keys.len()).Label("sort: extremes"), grain.MinMax[uint64](), func(i int) grain.Extremes[uint64] {
		x := c.image(keys.at(i))
		return grain.Extremes[uint64]{Min: x, Max: x}
	})
}

// A split deals keys into buckets by the leading bits of their distance from the least.
type split[K any] struct {
	coding[K]
	least           uint64
	shift           uint
	buckets, chunks int
}

func newSplit[K any](s Sorter, c coding[K], e grain.Extremes[uint64], n int) split[K] {
	chunks := max(1, min(s.space.Concurrency(), n/splitChunk))
	// The second bound keeps the lines of all the chunks within 1/32 of the data.
	width := max(1, min(hostBits, bits.Len(uint(min(n/splitTarget, n/(32*line*chunks))))-1))
	span := e.Max - e.Min
	shift := uint(max(0, bits.Len64(span)-width))
	return split[K]{c, e.Min, shift, int(span>>shift) + 1, chunks}
}

func (p split[K]) bucket(key K) int { return int((p.image(key) - p.least) >> (p.shift & 63)) }

// runSplit moves src to dst, bucket by bucket, and returns where each bucket starts and where the last ends.
func runSplit[K, V any](s Sorter, p split[K], dst, src pairs[K, V]) (starts []int, err error) {
	n := src.len()
	each := ceilDiv(n, p.chunks)
	places := make([]int, p.chunks*p.buckets) // for each chunk and bucket: a count, and then where those keys go
	cursors := grain.TeamScratch[int](0, p.buckets)
	err = grain.For(s.space, tasks("sort: count", p.chunks), func(t grain.Team) {
		counts := cursors.Slice(t)
		clear(counts)
		for i, hi := t.LeagueRank()*each, min(n, (t.LeagueRank()+1)*each); i < hi; i++ {
			counts[p.bucket(src.keys.at(below(i, n)))]++
		}
		copy(places[t.LeagueRank()*p.buckets:], counts)
	})
	if err != nil {
		return nil, err
	}

	starts = make([]int, p.buckets+1)
	for b := range p.buckets {
		at := starts[b]
		for i := b; i < len(places); i += p.buckets {
			places[i], at = at, at+places[i]
		}
		starts[b+1] = at
	}

	// Thousands of streams written a pair at a time would evict one another, worst of all when the buckets have one size.
	// So each bucket fills a line in scratch, which goes out whole.
	type buffer struct {
		keys   [line]K
		values [line]V
	}
	buffers := grain.TeamScratch[buffer](0, p.buckets)
	return starts, grain.For(s.space, tasks("sort: split", p.chunks), func(t grain.Team) {
		first, next, lines := places[t.LeagueRank()*p.buckets:][:p.buckets], cursors.Slice(t), buffers.Slice(t)
		copy(next, first)
		flush := func(b, lo, hi int) {
			for i := max(lo, first[b]); i < hi; i++ {
				dst.set(i, lines[b].keys[i&(line-1)], lines[b].values[i&(line-1)])
			}
		}
		for i, hi := t.LeagueRank()*each, min(n, (t.LeagueRank()+1)*each); i < hi; i++ {
			key := src.keys.at(below(i, n))
			b := p.bucket(key)
			at, l := next[b], &lines[b]
			next[b] = at + 1
			l.keys[at&(line-1)], l.values[at&(line-1)] = key, src.values.at(below(i, n))
			if at&(line-1) < line-1 {
				continue
			}
			if lo := at - (line - 1); lo < first[b] || at >= n {
				flush(b, lo, at+1)
			} else {
				for k, key := range l.keys {
					dst.keys.set(below(lo+k, n), key)
				}
				for k, value := range l.values {
					dst.values.set(below(lo+k, n), value)
				}
			}
		}
		for b, at := range next {
			flush(b, at&^(line-1), at)
		}
	})
}

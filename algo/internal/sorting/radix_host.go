package sorting

import (
	"math/bits"

	"github.com/grainhpc/grain"
)

// A hostRadix sorts from the most significant digit down. All workers split the keys into buckets, in one trip through
// memory, and then each bucket is sorted by one worker in its cache. A bucket that is too large for that is split again.
type hostRadix[U word, V any] struct {
	coding[U]
	data, spare pairs[U, V]
}

const (
	hostBits    = 11 // the widest digit: its counters fit in the first level of the cache
	hostBins    = 1 << hostBits
	line        = 16      // pairs that a split writes at once
	splitChunk  = 1 << 14 // the fewest keys that are worth a worker
	splitTarget = 1 << 11 // keys to a bucket, were they uniform
)

func (r hostRadix[U, V]) slice(lo, hi int) hostRadix[U, V] {
	return hostRadix[U, V]{r.coding, r.data.slice(lo, hi), r.spare.slice(lo, hi)}
}

// sort leaves the pairs in order in r.data. They start there, or else in r.spare.
func (r hostRadix[U, V]) sort(s Sorter, inSpare bool) error {
	n := r.data.len()
	if n <= s.bucket {
		return r.sortBuckets(s, []int{0, n}, inSpare)
	}
	src, dst := r.data, r.spare
	if inSpare {
		src, dst = dst, src
	}
	c := r.coding
	extremes, err := grain.Reduce(s.space, grain.Range(0, n).Label("sort: extremes"), grain.MinMax[U](), func(i int) grain.Extremes[U] {
		x := c.image(src.keys.at(i))
		return grain.Extremes[U]{Min: x, Max: x}
	})
	switch {
	case err != nil:
		return err
	case extremes.Min == extremes.Max && inSpare:
		return copyPairs(s, r.data, r.spare)
	case extremes.Min == extremes.Max:
		return nil
	}
	starts, err := runSplit(s, newSplit(s, c, extremes, n), dst, src)
	if err != nil {
		return err
	}
	if err := r.sortBuckets(s, starts, !inSpare); err != nil {
		return err
	}
	for b := range len(starts) - 1 {
		if lo, hi := starts[b], starts[b+1]; hi-lo > s.bucket {
			if err := r.slice(lo, hi).sort(s, !inSpare); err != nil {
				return err
			}
		}
	}
	return nil
}

// sortBuckets sorts those of the buckets that fit in a cache.
func (r hostRadix[U, V]) sortBuckets(s Sorter, starts []int, inSpare bool) error {
	most := s.bucket
	counters := grain.TeamScratch[[2][hostBins]uint32](0, 1)
	return grain.For(s.space, tasks("sort: buckets", len(starts)-1), func(t grain.Team) {
		lo, hi := starts[t.LeagueRank()], starts[t.LeagueRank()+1]
		if hi-lo > most {
			return
		}
		if inSpare {
			r.data.takeRange(lo, r.spare, lo, hi)
		}
		r.sortBucket(lo, hi, &counters.Slice(t)[0])
	})
}

// A split deals keys into buckets by the leading bits of their distance from the least.
type split[U word] struct {
	coding[U]
	least           U
	shift           uint
	buckets, chunks int
}

func newSplit[U word](s Sorter, c coding[U], e grain.Extremes[U], n int) split[U] {
	chunks := max(1, min(s.space.Concurrency(), n/splitChunk))
	// The second bound keeps the lines of all the chunks within 1/32 of the data.
	width := max(1, min(hostBits, bits.Len(uint(min(n/splitTarget, n/(32*line*chunks))))-1))
	span := uint64(e.Max - e.Min)
	shift := uint(max(0, bits.Len64(span)-width))
	return split[U]{c, e.Min, shift, int(span>>shift) + 1, chunks}
}

func (p split[U]) bucket(key U) int { return int(uint64(p.image(key)-p.least) >> (p.shift & 63)) }

// runSplit moves src to dst, bucket by bucket, and returns where each bucket starts and where the last ends.
func runSplit[U word, V any](s Sorter, p split[U], dst, src pairs[U, V]) (starts []int, err error) {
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
		keys   [line]U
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

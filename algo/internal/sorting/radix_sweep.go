package sorting

import (
	"math/bits"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// A sweep is one launch of a pass of [onesweep], over a portion of the pairs.
type sweep[K, V any] struct {
	coding[K]
	progress     bool // a tile that has begun is sure to go on while others wait for it
	dst          pairs[K, V]
	src          pairs[K, V] // the portion
	first        int         // its place in the whole
	shift        column[int] // one element
	starts, ends column[int] // for each digit, where the portion's keys go, and where the next portion's will

	// For each tile and digit, how many keys have that digit, under a flag. The last element counts the tiles that have begun.
	statuses column[uint32]
}

// A status holds its flag and its count in one word, so publishing it takes no fence.
const (
	ownCount   = 1 << 30 // of this tile
	wholeCount = 1 << 31 // of this tile and all before it
	countMask  = ownCount - 1
)

// patience is how often a thread looks for a tile's count, where that may never come, before it counts for itself. Both take about as long.
const patience = 1 << 10

// sweepScratch returns the bytes that run reserves, for pairs of that many.
func sweepScratch(h shape, bytes int) int {
	return h.tile()*bytes + 2*h.threads/warpSize*radix + sizeOf[int]()*radix + h.threads
}

// run moves the portion. A team puts its tile in order in scratch, so that neighbouring threads write neighbouring places.
func (w sweep[K, V]) run(s Sorter, h shape) error {
	if err := zero(s, w.statuses); err != nil {
		return err
	}
	n, tiles := w.src.len(), ceilDiv(w.src.len(), h.tile())
	var (
		keyScratch     = grain.TeamScratch[K](0, h.tile())
		valueScratch   = grain.TeamScratch[V](0, h.tile())
		counterScratch = grain.TeamScratch[uint16](0, h.threads/warpSize*radix)
		offsetScratch  = grain.TeamScratch[int](0, radix)
		voteScratch    = grain.TeamScratch[uint8](0, h.threads)
	)
	return grain.For(s.space, grain.Teams(tiles, h.threads).Bounds(h.threads, h.resident).Label("sort: sweep"), func(t grain.Team) {
		items, rank := hint.Const(h.items), t.Rank()
		size, warps := t.Size()*items, hint.Const(h.threads)/warpSize
		keys, values := keyScratch.Slice(t)[:size], valueScratch.Slice(t)[:size]
		counters, offsets := counterScratch.Slice(t)[:warps*radix], offsetScratch.Slice(t)[:radix]

		shift := w.shift.at(0)
		if shift < 0 {
			if shift == copyPass {
				for i := range t.ThreadRange(t.LeagueRank()*size, min(n, (t.LeagueRank()+1)*size)).All() {
					w.dst.take(w.first+i, w.src, i)
				}
			}
			return
		}
		digit := func(key K) int {
			if sizeOf[K]() <= 4 { // a device shifts 32 bits faster
				return int(uint32(w.image(key)) >> (uint(shift) & 31) & (radix - 1))
			}
			return int(w.image(key) >> (uint(shift) & 63) & (radix - 1))
		}

		// Teams draw their tiles, so every tile that one waits for has begun, in whatever order teams are started.
		for i := range t.ThreadRange(0, len(counters)).All() {
			counters[i] = 0
		}
		t.Single(func() { offsets[0] = int(grain.AtomicFetchAdd(w.statuses.ptr(tiles*radix), 1)) })
		t.Barrier()
		tile := below(offsets[0], tiles)
		count := min(size, n-tile*size)

		// A logical warp takes consecutive keys, a row at a time. The last tile is padded with keys that stay behind all others.
		own := rank/warpSize*warpSize*items + rank%warpSize
		rows := func(f func(k, i int)) {
			if count == size {
				hint.Unrolled(items, func(k int) { f(k, below(tile*size+own+k*warpSize, n)) })
				return
			}
			hint.Unrolled(items, func(k int) {
				if own+k*warpSize < count {
					f(k, below(tile*size+own+k*warpSize, n))
				}
			})
		}
		var key [maxItems]K
		hint.Unrolled(items, func(k int) { key[k] = w.last() })
		rows(func(k, i int) { key[k] = w.src.keys.at(i) })

		var place [maxItems]int32
		q := logicalWarp{t, voteScratch.Slice(t)[:t.Size()]}
		counter := func(key K) *uint16 { return &counters[rank/warpSize*radix+digit(key)] }
		hint.Unrolled(items, func(k int) { place[k] = q.enqueue(digit(key[k]), counter(key[k])) })
		t.Barrier()

		// Thread d now looks after digit d. It turns each logical warp's count into the place in the tile where those keys start.
		var total int32
		if rank < radix {
			hint.Unrolled(warps, func(i int) { total += int32(counters[i*radix+below(rank, radix)]) })
			grain.AtomicStore(w.statuses.ptr(tile*radix+rank), ownCount|uint32(total))
		}
		start, _ := grain.TeamScan(t, grain.Sum[int32](), total)
		if rank < radix {
			at := uint16(start)
			hint.Unrolled(warps, func(i int) {
				c := &counters[i*radix+below(rank, radix)]
				*c, at = at, at+*c
			})
		}
		t.Barrier()

		hint.Unrolled(items, func(k int) {
			place[k] += int32(*counter(key[k]))
			keys[below(place[k], size)] = key[k]
		})
		var value [maxItems]V
		rows(func(k, i int) { value[k] = w.src.values.at(i) })
		if rank < radix {
			at := w.starts.at(rank) + w.lookBack(tile, rank, uint32(total), func(earlier int) (count uint32) {
				for i := range hint.Rolled(size) {
					if digit(w.src.keys.at(below(earlier*size+i, n))) == rank {
						count++
					}
				}
				return count
			})
			offsets[below(rank, radix)] = at - int(start)
			if tile == tiles-1 {
				w.ends.set(rank, at+int(total))
			}
		}
		hint.Unrolled(items, func(k int) { values[below(place[k], size)] = value[k] })
		t.Barrier()

		put := func(i int) { w.dst.set(offsets[digit(keys[i])]+i, keys[i], values[i]) }
		if count == size {
			hint.Unrolled(items, func(k int) { put(rank + k*t.Size()) })
		} else {
			for i := range t.ThreadRange(0, count).All() {
				put(i)
			}
		}
	})
}

// lookBack returns how many keys with the digit the earlier tiles have, and publishes that with the tile's own count.
// Recount gives that of one earlier tile from its keys, which no pass changes while it reads them.
func (w sweep[K, V]) lookBack(tile, digit int, own uint32, recount func(earlier int) uint32) int {
	var before, turns uint32
	for i := tile - 1; i >= 0; {
		status := grain.AtomicLoad(w.statuses.ptr(i*radix + digit))
		before += status & countMask
		if status&wholeCount != 0 {
			break
		}
		if status&ownCount != 0 {
			i--
		} else if hint.Const(w.progress) {
			grain.Pause()
		} else if turns++; turns%patience == 0 {
			grain.AtomicCompareAndSwap(w.statuses.ptr(i*radix+digit), 0, ownCount|recount(i))
		}
	}
	grain.AtomicStore(w.statuses.ptr(tile*radix+digit), wholeCount|(before+own))
	return int(before)
}

const warpSize = 32

// A logicalWarp is warpSize consecutive threads, which rank their keys together. Where that is a warp of the hardware, they vote.
// Elsewhere they meet in scratch, and all the logical warps of the team keep in step.
type logicalWarp struct {
	t     grain.Team
	votes []uint8 // one for each thread of the team
}

func (q logicalWarp) sync() {
	if q.t.WarpSize() == warpSize {
		q.t.SyncWarp()
	} else {
		q.t.Barrier()
	}
}

// match returns a bit for each thread of the logical warp that has the caller's digit.
func (q logicalWarp) match(digit int) uint32 {
	peers := ^uint32(0)
	if q.t.WarpSize() == warpSize {
		// A ballot for each bit is faster than Team.Match, whose time grows with the number of different values.
		hint.Unrolled(digitBits, func(bit int) {
			// The vote and the flip then share one test of the bit.
			unset, flip := digit&(1<<uint(bit)) == 0, ^uint32(0)
			if unset {
				flip = 0
			}
			peers &= uint32(q.t.Ballot(unset)) ^ flip
		})
		return peers
	}
	q.votes[q.t.Rank()] = uint8(digit)
	q.t.Barrier()
	for lane, vote := range q.votes[q.t.Rank()&^(warpSize-1):][:hint.Rolled(warpSize)] {
		if int(vote) != digit {
			peers &^= 1 << uint(lane)
		}
	}
	return peers
}

// enqueue gives the threads that have one digit the next places that its counter has, in the order of their ranks.
func (q logicalWarp) enqueue(digit int, counter *uint16) (place int32) {
	peers, lane := q.match(digit), uint(q.t.Rank()%warpSize)
	place = int32(*counter) + int32(bits.OnesCount32(peers&(1<<lane-1)))
	q.sync()
	if peers>>lane == 1 {
		*counter = uint16(place + 1)
	}
	q.sync()
	return place
}

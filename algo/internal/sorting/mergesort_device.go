package sorting

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// A deviceMerger gives each block and each tile to a team, which merges keys in scratch. Each thread makes a few consecutive
// elements of the output. Only the keys' places travel with them, and the values are fetched once, at the end.
type deviceMerger[K, V any] struct {
	less         order[K]
	block, merge shape
}

func (m deviceMerger[K, V]) sizes() (block, tile int) { return m.block.tile(), m.merge.tile() }

// A tileScratch reserves a [sharedTile].
type tileScratch[K any] struct {
	shape
	keys   grain.Scratch[K]
	places grain.Scratch[uint16]
	starts grain.Scratch[int32]
}

func newTileScratch[K any](h shape) tileScratch[K] {
	return tileScratch[K]{h, grain.TeamScratch[K](0, h.tile()+1), grain.TeamScratch[uint16](0, h.tile()), grain.TeamScratch[int32](0, h.threads+1)}
}

// mergeScratch returns the bytes that newTileScratch reserves, for keys of that many.
func mergeScratch(h shape, bytes int) int { return (h.tile()+1)*bytes + 2*h.tile() + 4*(h.threads+1) }

// A sharedTile is a tile of keys in a team's scratch, as one of its threads sees it.
type sharedTile[K any] struct {
	t           grain.Team
	items, size int // constants
	count       int32
	less        order[K]

	keys   []K      // with one more element, which a merge may read past the end of a run but never compares
	places []uint16 // where in the tile's input each key was
	starts []int32  // where each thread began to merge, and then a flag that says that those do not fit together
}

func (b tileScratch[K]) open(t grain.Team, count int, less order[K]) sharedTile[K] {
	items := hint.Const(b.items)
	size := items * t.Size()
	w := sharedTile[K]{t, items, size, int32(count), less, b.keys.Slice(t)[:size+1], b.places.Slice(t)[:size], b.starts.Slice(t)[:t.Size()+1]}
	var spare K
	t.Single(func() { w.keys[size], w.starts[t.Size()] = spare, 0 })
	return w
}

// across calls f for the caller's share of the tile, in which neighbouring threads have neighbouring elements.
func (w sharedTile[K]) across(f func(k, i int)) {
	if int(w.count) == w.size {
		hint.Unrolled(w.items, func(k int) { f(k, w.t.Rank()+k*w.t.Size()) })
		return
	}
	hint.Unrolled(w.items, func(k int) {
		if i := w.t.Rank() + k*w.t.Size(); i < int(w.count) {
			f(k, i)
		}
	})
}

// load fills the tile. All loads come before any store, so that they overlap.
func (w sharedTile[K]) load(key func(i int) K) {
	var own [maxItems]K
	w.across(func(k, i int) { own[k] = key(i) })
	hint.Unrolled(w.items, func(k int) { w.keys[w.t.Rank()+k*w.t.Size()] = own[k] })
	w.t.Barrier()
}

// merge makes the caller's elements of the merge of the runs [lo, mid) and [mid, hi), and passes each to emit with its index.
// Those beyond hi are arbitrary. It ends with a barrier, and flags the tile if the threads have not taken each key once.
func (w sharedTile[K]) merge(lo, mid, hi int32, emit func(k int, key K, from int)) {
	rank := w.t.Rank()
	at := func(i int32) K { return w.keys[below(i, w.size+1)] }
	out := min(hi, int32(rank*w.items))
	a := mergePath(lo, mid, hi, out, func(b, a int32) bool { return w.less(at(b), at(a)) })
	b := mid + out - a
	w.starts[rank] = a

	keyA, keyB := at(a), at(b)
	hint.Unrolled(w.items, func(k int) {
		second := a >= mid
		if !second && b < hi {
			second = w.less(keyB, keyA)
		}
		key, from := keyA, a
		if second {
			key, from = keyB, b
		}
		from = min(from, int32(w.size-1))
		emit(k, key, below(from, w.size))
		if next := at(from + 1); second {
			keyB, b = next, b+1
		} else {
			keyA, a = next, a+1
		}
	})
	w.t.Barrier()
	if out+int32(w.items) < hi && w.starts[rank+1] != a {
		grain.AtomicStore(&w.starts[w.t.Size()], 1)
	}
}

// consistent reports, after a barrier, whether every merge took each key once.
func (w sharedTile[K]) consistent() bool { return w.starts[w.t.Size()] == 0 }

func (m deviceMerger[K, V]) sortBlocks(s Sorter, src, spare pairs[K, V], toSpare bool) error {
	n, h, dst := src.len(), m.block, src
	if toSpare {
		dst = spare
	}
	scratch := newTileScratch[K](h)
	policy := grain.Teams(ceilDiv(n, h.tile()), h.threads).Bounds(h.threads, h.resident).Label("sort: blocks")
	return grain.For(s.space, policy, func(t grain.Team) {
		size := hint.Const(h.items) * t.Size()
		first := t.LeagueRank() * size
		w := scratch.open(t, min(size, n-first), m.less)
		w.load(func(i int) K { return src.keys.at(below(first+i, n)) })

		// Each thread sorts its own keys by odd-even transposition, which is stable, and needs no index that is not a constant.
		var key [maxItems]K
		var place [maxItems]int32
		own := t.Rank() * w.items
		hint.Unrolled(w.items, func(k int) { key[k], place[k] = w.keys[own+k], int32(own+k) })
		exchange := func(k int) {
			if int32(own+k+1) < w.count && m.less(key[k+1], key[k]) {
				key[k], key[k+1], place[k], place[k+1] = key[k+1], key[k], place[k+1], place[k]
			}
		}
		for range hint.Rolled((w.items + 1) / 2) { // which keeps the copies of the comparator few
			hint.Unrolled(w.items/2, func(pair int) { exchange(2 * pair) })
			hint.Unrolled((w.items-1)/2, func(pair int) { exchange(2*pair + 1) })
		}
		for threads := int32(1); ; threads *= 2 { // that share a run
			hint.Unrolled(w.items, func(k int) { w.keys[own+k], w.places[own+k] = key[k], uint16(place[k]) })
			t.Barrier()
			run := threads * int32(w.items)
			if run >= w.count {
				break
			}
			lo := min(w.count, int32(t.Rank())&^(2*threads-1)*int32(w.items))
			w.merge(lo, min(w.count, lo+run), min(w.count, lo+2*run), func(k int, next K, from int) {
				key[k], place[k] = next, int32(w.places[from])
			})
		}

		if !w.consistent() {
			for i := range t.ThreadRange(first, first+int(w.count)).All() {
				dst.take(i, src, i)
			}
			return
		}
		var value [maxItems]V
		w.across(func(k, i int) { value[k] = src.values.at(first + int(w.places[i])) })
		t.Barrier() // dst may be src
		w.across(func(k, i int) { dst.set(below(first+i, n), w.keys[i], value[k]) })
	})
}

func (m deviceMerger[K, V]) mergeTiles(s Sorter, p mergePass, dst, src pairs[K, V]) error {
	n, h := p.n, m.merge
	scratch := newTileScratch[K](h)
	return grain.For(s.space, grain.Teams(p.tiles, h.threads).Bounds(h.threads, h.resident).Label("sort: merge"), func(t grain.Team) {
		size := hint.Const(h.items) * t.Size()
		first, in := t.LeagueRank()*size, p.input(t.LeagueRank())
		w := scratch.open(t, min(size, n-first), m.less)
		mid := below(in.aEnd-in.a, size+1)
		a, b := below(in.a, n+1), hint.Within(in.b-mid, -size, n+1)
		source := func(i int) int {
			if i < mid {
				return below(a+i, n)
			}
			return below(b+i, n)
		}
		w.load(func(i int) K { return src.keys.at(below(source(i), n)) })
		w.merge(0, int32(mid), w.count, func(k int, _ K, from int) { w.places[t.Rank()*w.items+k] = uint16(from) })
		t.Barrier()
		if !w.consistent() {
			w.across(func(_, i int) { w.places[i] = uint16(i) })
		}

		var key [maxItems]K
		var value [maxItems]V
		w.across(func(k, i int) {
			from := below(int(w.places[i]), size)
			key[k], value[k] = w.keys[from], src.values.at(below(source(from), n))
		})
		w.across(func(k, i int) { dst.set(below(first+i, n), key[k], value[k]) })
	})
}

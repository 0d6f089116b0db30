package sorting

import (
	"cmp"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// InTeam sorts keys with their values, as [ByKey] does, with all the threads of t.
func InTeam[K cmp.Ordered, V any](t grain.Team, keys []K, values []V, spareKeys []K, spareValues []V) {
	inTeam(t, keys, values, spareKeys, spareValues, ascending[K]())
}

// InTeamFunc is [InTeam] in the order of compare.
func InTeamFunc[K, V any](t grain.Team, keys []K, values []V, spareKeys []K, spareValues []V, compare func(a, b K) int) {
	inTeam(t, keys, values, spareKeys, spareValues, orderOf(compare))
}

func inTeam[K, V any](t grain.Team, keys []K, values []V, spareKeys []K, spareValues []V, less order[K]) {
	n := len(keys)
	grain.Require(len(values) == n, "a team cannot sort %d keys with %d values", n, len(values))
	grain.Require(min(len(spareKeys), len(spareValues)) >= n,
		"a team cannot sort %d keys with room for %d spare keys and %d spare values", n, len(spareKeys), len(spareValues))
	k, v, spareK, spareV := bytesOf(keys, n), bytesOf(values, n), bytesOf(spareKeys, n), bytesOf(spareValues, n)
	grain.Require(k.apart(v) && k.apart(spareK) && k.apart(spareV) && v.apart(spareK) && v.apart(spareV) && spareK.apart(spareV),
		"a team cannot sort %d keys, since two of the keys, the values and their spares overlap", n)
	t.Barrier()
	teamSort(t, pairs[K, V]{wrap(keys), wrap(values)}, pairs[K, V]{wrap(spareKeys), wrap(spareValues)}, less)
}

// An addressRange is the bytes from lo up to hi.
type addressRange struct{ lo, hi uintptr }

// bytesOf returns the memory of the first n elements of data.
func bytesOf[T any](data []T, n int) addressRange {
	lo := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	return addressRange{lo, lo + uintptr(n*sizeOf[T]())}
}

func (a addressRange) apart(b addressRange) bool { return max(a.lo, b.lo) >= min(a.hi, b.hi) }

// teamSort sorts data, and overwrites as much of spare. It ends with a barrier.
// Each thread sorts an equal share, and makes the same share of the output of every merge after that.
func teamSort[K, V any](t grain.Team, data, spare pairs[K, V], less order[K]) {
	n := data.len()
	share := ceilDiv(n, t.Size())
	first := min(n, t.Rank()*share)
	end := min(n, first+share)
	serialSort(data, spare, first, end, less)
	t.Barrier()
	if t.Size() == 1 {
		return
	}

	pass := func(dst, src pairs[K, V], threads int) { // that share a run
		start := min(n, t.Rank()&^(2*threads-1)*share)
		mid, stop := min(n, start+threads*share), min(n, start+2*threads*share)
		precedes := func(b, a int) bool { return less(src.keys.at(b), src.keys.at(a)) }
		began := mergePath(start, mid, stop, first, precedes)
		a, b := began, mid+first-began
		for i := first; i < end; i++ {
			from := a
			if a == mid || b < stop && precedes(b, a) {
				from, b = b, b+1
			} else {
				a++
			}
			dst.take(i, src, from)
		}
		// Each thread must have begun where the one before it ended: see mergeSort.
		taken, _ := grain.TeamScan(t, grain.Sum[int](), a-began)
		if !grain.TeamReduce(t, grain.All(), first == end || taken == began-start/2) {
			dst.takeRange(first, src, first, end)
		}
		t.Barrier()
	}
	for threads := 1; threads*share < n; threads *= 4 {
		pass(spare, data, threads)
		pass(data, spare, 2*threads)
	}
}

// Segments sorts each part of keys from one offset up to the next, as [ByKey] does.
func Segments[K cmp.Ordered, V any](s Sorter, keys grain.View1[K], values grain.View1[V], offsets grain.View1[int]) error {
	return segments(s, keys, values, offsets, ascending[K]())
}

// SegmentsFunc is [Segments] in the order of compare.
func SegmentsFunc[K, V any](s Sorter, keys grain.View1[K], values grain.View1[V], offsets grain.View1[int], compare func(a, b K) int) error {
	if compare == nil {
		return errNoCompare
	}
	return segments(s, keys, values, offsets, orderOf(compare))
}

func segments[K, V any](s Sorter, keys grain.View1[K], values grain.View1[V], offsets grain.View1[int], less order[K]) error {
	data, err := checked(s, keys, values)
	if err != nil {
		return err
	}
	w := grain.WindowOf(offsets)
	if err := cmp.Or(s.space.CheckAccess(w), apart(w, grain.WindowOf(keys)), apart(w, grain.WindowOf(values))); err != nil {
		return err
	}
	n, count, given := data.len(), offsets.Len()-1, column[int]{offsets}

	// The sort reads a copy that the check makes. So a device skips it if the check fails, and nothing is moved.
	copied, err := borrow[int](s, offsets.Len())
	if err != nil {
		return err
	}
	defer copied.release()
	bounds := copied.column
	err = s.each("sort: check offsets", offsets.Len(), func(i int) {
		at, before := given.at(i), given.at(max(i-1, 0))
		grain.Require(uint(at) <= uint(n), "offset %d is %d, which is out of range for %d keys", i, at, n)
		grain.Require(before <= at, "offset %d is %d, which is less than the %d before it", i, at, before)
		bounds.set(i, at)
	})
	if err != nil || count < 1 || n < 2 {
		return err
	}

	threads, batch := s.segmentShape(n / count)
	policy := grain.Teams(ceilDiv(count, batch), threads).Dynamic().Label("sort: segments")
	return withSpare(s, n, func(spare pairs[K, V]) error {
		return grain.For(s.space, policy, func(t grain.Team) {
			first := t.LeagueRank() * batch
			end, longest := min(count, first+batch), -1 // of the segments that one thread has sorted
			if hint.Const(batch) > 1 {
				longest = fewToInsert
				for i := range t.ThreadRange(first, end).All() {
					if lo, hi := bounds.at(i), bounds.at(i+1); hi-lo <= longest {
						insertionSort(data, lo, hi, less)
					}
				}
			}
			for i := first; i < end; i++ {
				if lo, hi := bounds.at(i), bounds.at(i+1); hi-lo > longest {
					teamSort(t, data.slice(lo, hi), spare.slice(lo, hi), less)
				}
			}
		})
	})
}

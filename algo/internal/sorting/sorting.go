// Package sorting holds the sorts of package algo: a radix sort and a merge sort, each in one form for a few
// workers with large caches and in one for a device's teams.
//
// All of them move keys and values back and forth between the caller's views and one spare copy.
package sorting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/grainhpc/grain"
)

// Larger keys and values would crowd a device's registers, and cost more to move in every pass than to fetch once.
// A permutation is sorted in their place.
const (
	maxKeySize   = 32
	maxValueSize = 16
)

var errNoCompare = errors.New("algo: sort: the comparison function is nil")

// A Sorter sorts on one space.
type Sorter struct {
	space  *grain.Space
	device bool // use the algorithms that are shaped for a device; they are right on any space
	has    grain.Capabilities
	tuning
}

// On returns the sorter that suits s.
func On(s *grain.Space) Sorter {
	has := s.Capabilities()
	return Sorter{s, !has.SerialTeams, has, tuned}
}

// None stands for the values of a sort that has only keys.
type None = struct{}

// An order is a comparison in the form that the sorts use.
type order[K any] func(a, b K) (less bool)

func orderOf[K any](compare func(a, b K) int) order[K] {
	return func(a, b K) bool { return compare(a, b) < 0 }
}

func ascending[K cmp.Ordered]() order[K] { return func(a, b K) bool { return cmp.Less(a, b) } }

// ByKey sorts keys as [cmp.Compare] orders them, and moves values with them.
func ByKey[K cmp.Ordered, V any](s Sorter, keys grain.View1[K], values grain.View1[V]) error {
	data, err := checked(s, keys, values)
	if err != nil || data.len() < 2 {
		return err
	}
	if sizeOf[V]() > maxValueSize {
		return byPermutation(s, data, func(p pairs[K, int]) error { return radixSort(s, p) })
	}
	return radixSort(s, data)
}

// ByKeyFunc is [ByKey] in the order of compare.
func ByKeyFunc[K, V any](s Sorter, keys grain.View1[K], values grain.View1[V], compare func(a, b K) int) error {
	if compare == nil {
		return errNoCompare
	}
	data, err := checked(s, keys, values)
	if err != nil || data.len() < 2 {
		return err
	}
	less := orderOf(compare)
	switch {
	case sizeOf[K]() > maxKeySize:
		perm, err := borrow[int](s, data.len())
		if err != nil {
			return err
		}
		defer perm.release()
		if err := rankInPlace(s, data.keys, perm.column, less); err != nil {
			return err
		}
		if err := permute(s, data.keys, perm.column); err != nil {
			return err
		}
		return permute(s, data.values, perm.column)
	case sizeOf[V]() > maxValueSize:
		return byPermutation(s, data, func(p pairs[K, int]) error { return mergeSort(s, p, less) })
	}
	return mergeSort(s, data, less)
}

// Arg sets perm to the indices of keys, in the order that [ByKey] would put them.
func Arg[K cmp.Ordered](s Sorter, keys grain.View1[K], perm grain.View1[int]) error {
	return rank(s, keys, perm, ascending[K](), func(p pairs[K, uint32]) error { return radixSort(s, p) })
}

// ArgFunc is [Arg] in the order of compare.
func ArgFunc[K any](s Sorter, keys grain.View1[K], perm grain.View1[int], compare func(a, b K) int) error {
	if compare == nil {
		return errNoCompare
	}
	less := orderOf(compare)
	return rank(s, keys, perm, less, func(p pairs[K, uint32]) error { return mergeSort(s, p, less) })
}

// checked returns keys and values as pairs, unless they cannot be sorted on s.
func checked[K, V any](s Sorter, keys grain.View1[K], values grain.View1[V]) (p pairs[K, V], err error) {
	k, v := grain.WindowOf(keys), grain.WindowOf(values)
	if keysOnly := reflect.TypeFor[V]() == reflect.TypeFor[None]() && values == (grain.View1[V]{}); !keysOnly && keys.Len() != values.Len() {
		return p, fmt.Errorf("algo: sort: the lengths differ: %s has %d elements, and %s has %d",
			describe(k), keys.Len(), describe(v), values.Len())
	}
	// A kernel would find this out too, but perhaps after it had moved some keys.
	if err := s.space.CheckAccess(k, v); err != nil {
		return p, err
	}
	if err := apart(k, v); err != nil {
		return p, err
	}
	return pairs[K, V]{column[K]{keys}, column[V]{values}}, nil
}

func apart(a, b grain.Window) error {
	if a.Overlaps(b) {
		return fmt.Errorf("algo: sort: %s overlaps %s", describe(a), describe(b))
	}
	return nil
}

func describe(w grain.Window) string {
	if label := w.Label(); label != "" {
		return fmt.Sprintf("view %q", label)
	}
	return "a view with no label"
}

// byPermutation sorts the keys with their indices, and then fetches each value once.
func byPermutation[K, V any](s Sorter, data pairs[K, V], sort func(pairs[K, int]) error) error {
	perm, err := borrow[int](s, data.len())
	if err != nil {
		return err
	}
	defer perm.release()
	if err := number(s, perm.column); err != nil {
		return err
	}
	if err := sort(pairs[K, int]{data.keys, perm.column}); err != nil {
		return err
	}
	return permute(s, data.values, perm.column)
}

// rank sets perm to the indices of keys in sorted order. Where it can, it sorts a copy of the keys with 32-bit indices.
// That copy lies in perm until the indices take its place, so the keys are not copied twice.
func rank[K any](s Sorter, keys grain.View1[K], perm grain.View1[int], less order[K], sort func(pairs[K, uint32]) error) error {
	data, err := checked(s, keys, perm)
	n := data.len()
	if err != nil || n == 0 {
		return err
	}
	if size := sizeOf[K](); size == 0 || sizeOf[int]()%size != 0 || n > math.MaxUint32 {
		return rankInPlace(s, data.keys, data.values, less)
	}
	indices, err := borrow[uint32](s, n)
	if err != nil {
		return err
	}
	defer indices.release()
	copied, err := within[K](data.values)
	if err != nil {
		return err
	}
	work := pairs[K, uint32]{copied, indices.column}
	if err := s.each("sort: number", n, func(i int) { work.set(i, data.keys.at(i), uint32(i)) }); err != nil {
		return err
	}
	if err := sort(work); err != nil {
		return err
	}
	return s.each("sort: widen", n, func(i int) { data.values.set(i, int(work.values.at(i))) })
}

// rankInPlace is [rank] by a sort of the indices alone, which looks the keys up.
func rankInPlace[K any](s Sorter, keys column[K], perm column[int], less order[K]) error {
	if err := number(s, perm); err != nil {
		return err
	}
	return mergeSort(s, pairs[int, None]{keys: perm}, func(a, b int) bool { return less(keys.at(a), keys.at(b)) })
}

func number(s Sorter, perm column[int]) error {
	return s.each("sort: number", perm.len(), func(i int) { perm.set(i, i) })
}

// permute sets c[i] to what c[perm[i]] was.
func permute[T any](s Sorter, c column[T], perm column[int]) error {
	if sizeOf[T]() == 0 {
		return nil
	}
	spare, err := borrow[T](s, c.len())
	if err != nil {
		return err
	}
	defer spare.release()
	moved := spare.column
	if err := s.each("sort: gather", c.len(), func(i int) { moved.set(i, c.at(perm.at(i))) }); err != nil {
		return err
	}
	return s.each("sort: copy", c.len(), func(i int) { c.set(i, moved.at(i)) })
}

func copyPairs[K, V any](s Sorter, dst, src pairs[K, V]) error {
	return s.each("sort: copy", src.len(), func(i int) { dst.take(i, src, i) })
}

func (s Sorter) each(label string, n int, body func(i int)) error {
	return grain.For(s.space, grain.Range(0, n).Label(label), body)
}

// tasks is the policy of n long serial jobs on the host. As teams of one they get scratch, and are not vectorised across jobs.
func tasks(label string, n int) grain.TeamPolicy {
	return grain.Teams(n, 1).Dynamic().Chunk(1).Label(label)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

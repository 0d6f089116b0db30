package algo

import (
	"cmp"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo/internal/sorting"
)

// SortByKey sorts keys in place, in ascending order, and moves each of values with its key.
//
// The order is that of [cmp.Compare]: NaN comes first, and −0 equals +0. The sort is stable, and keeps the bits of every key.
// It is queued on s like a kernel, and does not wait. The views may have any strides, and values any size.
// It is an error if their lengths differ or they overlap, and nothing is moved then.
//
// This is a radix sort, which skips the digits on which all keys agree. It borrows memory for one copy of the keys and values,
// and for a permutation if a value has more than 16 bytes. Its tables add at most 5%, or under a megabyte for a short view.
// In a recording on the host it is the merge sort of [SortByKeyFunc], which gives the same result more slowly.
func SortByKey[K cmp.Ordered, V any](s *grain.Space, keys grain.View1[K], values grain.View1[V]) error {
	return sorting.ByKey(sorting.On(s), keys, values)
}

// SortByKeyFunc is [SortByKey] for keys of any type, in the order of cmp, which returns a negative number if a comes before b,
// a positive one if it comes after, and otherwise 0.
//
// This is a merge sort, and cmp runs in its kernels. It may capture views, other than those being sorted.
// If it is not a strict weak order, the pairs end up in some order, and none is lost.
func SortByKeyFunc[K, V any](s *grain.Space, keys grain.View1[K], values grain.View1[V], cmp func(a, b K) int) error {
	return sorting.ByKeyFunc(sorting.On(s), keys, values, cmp)
}

// Sort is [SortByKey] without values.
func Sort[K cmp.Ordered](s *grain.Space, keys grain.View1[K]) error {
	return SortByKey(s, keys, grain.View1[sorting.None]{})
}

// SortFunc is [SortByKeyFunc] without values.
func SortFunc[K any](s *grain.Space, keys grain.View1[K], cmp func(a, b K) int) error {
	return SortByKeyFunc(s, keys, grain.View1[sorting.None]{}, cmp)
}

// ArgSort sets perm to the permutation that sorts keys: keys[perm[0]] is the least, and equal keys keep their order.
// It leaves keys as they are. [Permute] applies the result to any number of views. In all else it is like [SortByKey].
func ArgSort[K cmp.Ordered](s *grain.Space, keys grain.View1[K], perm grain.View1[int]) error {
	return sorting.Arg(sorting.On(s), keys, perm)
}

// ArgSortFunc is [ArgSort] in the order of cmp: see [SortByKeyFunc].
func ArgSortFunc[K any](s *grain.Space, keys grain.View1[K], perm grain.View1[int], cmp func(a, b K) int) error {
	return sorting.ArgFunc(sorting.On(s), keys, perm, cmp)
}

// SortSegmentsByKey is [SortByKey] for each of many short arrays. Segment i is the elements from offsets[i] up to offsets[i+1],
// as the rows of a sparse matrix are. Those before the first offset and from the last on stay as they are.
//
// Offsets that decrease or lie outside the keys fail as a kernel does, before anything is moved.
// A segment may have any length, but is sorted by one team: for a few long ones, SortByKey on each is faster.
func SortSegmentsByKey[K cmp.Ordered, V any](s *grain.Space, keys grain.View1[K], values grain.View1[V], offsets grain.View1[int]) error {
	return sorting.Segments(sorting.On(s), keys, values, offsets)
}

// SortSegmentsByKeyFunc is [SortSegmentsByKey] in the order of cmp: see [SortByKeyFunc].
func SortSegmentsByKeyFunc[K, V any](s *grain.Space, keys grain.View1[K], values grain.View1[V], offsets grain.View1[int], cmp func(a, b K) int) error {
	return sorting.SegmentsFunc(sorting.On(s), keys, values, offsets, cmp)
}

// SortSegments is [SortSegmentsByKey] without values.
func SortSegments[K cmp.Ordered](s *grain.Space, keys grain.View1[K], offsets grain.View1[int]) error {
	return SortSegmentsByKey(s, keys, grain.View1[sorting.None]{}, offsets)
}

// SortSegmentsFunc is [SortSegmentsByKeyFunc] without values.
func SortSegmentsFunc[K any](s *grain.Space, keys grain.View1[K], offsets grain.View1[int], cmp func(a, b K) int) error {
	return SortSegmentsByKeyFunc(s, keys, grain.View1[sorting.None]{}, offsets, cmp)
}

// TeamSortByKey is [SortByKey] inside a kernel, for slices that the threads of a team share, such as those of [grain.TeamScratch].
// It is a collective: all the threads call it with the same arguments. It begins and ends with a barrier.
//
// It overwrites the start of spareKeys and spareValues.
// The kernel fails if values is not as long as keys, a spare is shorter, or two of the four overlap.
func TeamSortByKey[K cmp.Ordered, V any](t grain.Team, keys []K, values []V, spareKeys []K, spareValues []V) {
	sorting.InTeam(t, keys, values, spareKeys, spareValues)
}

// TeamSortByKeyFunc is [TeamSortByKey] in the order of cmp: see [SortByKeyFunc].
func TeamSortByKeyFunc[K, V any](t grain.Team, keys []K, values []V, spareKeys []K, spareValues []V, cmp func(a, b K) int) {
	sorting.InTeamFunc(t, keys, values, spareKeys, spareValues, cmp)
}

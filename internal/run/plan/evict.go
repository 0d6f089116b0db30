package plan

import (
	"maps"
	"slices"
	"sync/atomic"
)

// MaxPlans is the most plans, and the most bodies, that a process keeps for one target. With its variants and their code, a plan takes
// a few hundred kilobytes. One that has been evicted is compiled again.
// Only tests change it.
var MaxPlans atomic.Int64

func init() { MaxPlans.Store(2048) }

// makeRoom evicts the quarter of the leaves that have gone unused for longest, if there is no room for another. The caller holds f.mu.
func (f *forest[T]) makeRoom() {
	limit := int(MaxPlans.Load())
	if f.leaves < limit {
		return
	}
	var leaves []*question[T]
	for _, q := range f.trees {
		leaves = q.leaves(leaves)
	}
	slices.SortFunc(leaves, func(a, b *question[T]) int { return int(b.used.Load() - a.used.Load()) })
	f.leaves = limit * 3 / 4
	for _, q := range leaves[f.leaves:] {
		q.leaf = nil
	}
	maps.DeleteFunc(f.trees, prune[treeKey, T])
}

// leaves appends those below q, which may be nil.
func (q *question[T]) leaves(list []*question[T]) []*question[T] {
	switch {
	case q == nil:
		return list
	case q.leaf != nil:
		return append(list, q)
	}
	for _, other := range q.others {
		list = other.leaves(list)
	}
	return q.then.leaves(list)
}

// prune removes the questions below q that lead to no leaf, and reports whether q is one.
func prune[K comparable, T any](_ K, q *question[T]) bool {
	if q.leaf != nil {
		return false
	}
	maps.DeleteFunc(q.others, prune[uint64, T])
	if q.then != nil && !prune(q.answer, q.then) {
		return false
	}
	for answer, next := range q.others { // any of them becomes the first
		q.answer, q.then = answer, next
		delete(q.others, answer)
		return false
	}
	return true
}

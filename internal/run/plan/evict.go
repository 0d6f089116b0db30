package plan

import (
	"maps"
	"slices"
	"sync/atomic"
)

// MaxPlans is the most plans that a process keeps for one target. With its variants and their code, a plan takes
// a few hundred kilobytes. One that has been evicted is specialised again, and finds its code in the kernel cache.
// Only tests change it.
var MaxPlans atomic.Int64

func init() { MaxPlans.Store(2048) }

// makeRoom evicts the quarter of the plans that have gone unused for longest, if there is no room for another. The caller holds c.mu.
func (c *compiler) makeRoom() {
	limit := int(MaxPlans.Load())
	if c.plans < limit {
		return
	}
	var leaves []*question
	for _, q := range c.trees {
		leaves = q.leaves(leaves)
	}
	slices.SortFunc(leaves, func(a, b *question) int { return int(b.used.Load() - a.used.Load()) })
	c.plans = limit * 3 / 4
	for _, q := range leaves[c.plans:] {
		q.plan = nil
	}
	maps.DeleteFunc(c.trees, prune)
}

// leaves appends those below q, which may be nil.
func (q *question) leaves(list []*question) []*question {
	switch {
	case q == nil:
		return list
	case q.plan != nil:
		return append(list, q)
	}
	for _, other := range q.others {
		list = other.leaves(list)
	}
	return q.then.leaves(list)
}

// prune removes the questions below q that lead to no plan, and reports whether q is one.
func prune[K comparable](_ K, q *question) bool {
	if q.plan != nil {
		return false
	}
	maps.DeleteFunc(q.others, prune)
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

package plan

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/run/capture"
)

// A forest finds what has been made, a body or a plan, from the answers that a launch gives to the specialiser's questions.
// Each question follows from the answers before it, so those about one type of struct form a tree.
type forest[T any] struct {
	mu     sync.RWMutex
	trees  map[treeKey]*question[T]
	leaves int
	made   int64 // how many leaves there have been: the clock by which the least recently used are found
}

type treeKey struct {
	after *body          // the launch's latest, or nil
	typ   unsafe.Pointer // its descriptor, which is quicker to hash than the type
}

// A question is a node of a tree. A leaf has what was made instead.
type question[T any] struct {
	step   capture.Step
	answer uint64 // the first that was given, which is nearly always the only one
	then   *question[T]
	others map[uint64]*question[T]
	leaf   *T
	used   atomic.Int64 // when the leaf was last found
}

func (q *question[T]) next(answer uint64) *question[T] {
	if answer == q.answer {
		return q.then
	}
	return q.others[answer]
}

// find returns nil if there is no leaf for the struct at the last of the slots. It appends the slots that the questions open.
func (f *forest[T]) find(key treeKey, slots *capture.Slots) *T {
	f.mu.RLock()
	defer f.mu.RUnlock()
	q := f.trees[key]
	for q != nil && q.leaf == nil {
		q = q.next(slots.Answer(&q.step))
	}
	if q == nil {
		return nil
	}
	if q.used.Load() != f.made { // a store in every launch would move the line between cores
		q.used.Store(f.made)
	}
	return q.leaf
}

// insert adds the path that r took. It returns the leaf at its end, which another goroutine may have put there first.
func (f *forest[T]) insert(key treeKey, r *capture.Reader, leaf *T) (*T, error) {
	chain := func(from int) *question[T] {
		q := &question[T]{leaf: leaf}
		f.leaves, f.made = f.leaves+1, f.made+1
		q.used.Store(f.made)
		for i := len(r.Steps) - 1; i >= from; i-- {
			q = &question[T]{step: r.Steps[i], answer: r.Answers[i], then: q}
		}
		return q
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.makeRoom()
	q := f.trees[key]
	if q == nil {
		f.trees[key] = chain(0)
		return leaf, nil
	}
	for i, answer := range r.Answers {
		if q.leaf != nil || !q.step.Same(r.Steps[i]) {
			break
		}
		if q.next(answer) == nil {
			if q.others == nil {
				q.others = map[uint64]*question[T]{}
			}
			q.others[answer] = chain(i + 1)
			return leaf, nil
		}
		if q = q.next(answer); i == len(r.Answers)-1 && q.leaf != nil {
			return q.leaf, nil
		}
	}
	if len(r.Steps) == 0 && q.leaf != nil {
		return q.leaf, nil
	}
	return nil, errors.New("grain: the kernel's captures changed during its launch")
}

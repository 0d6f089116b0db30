package plan

import (
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/specialize"
	"github.com/grainhpc/grain/internal/run/capture"
)

// A compiler holds the plans for one target, which all its devices share.
type compiler struct {
	options

	mu    sync.RWMutex
	trees map[unsafe.Pointer]*question // by the descriptor of the kernel's type, which is quicker to hash than the type
	plans int                          // in the trees
	made  int64                        // how many plans there have been: the clock by which the least recently used are found
}

// options are what a plan depends on beside the launch's values.
type options struct {
	specialize.Options
	serial bool // one thread runs all the points, which may therefore depend on each other
}

// A question is a node of the tree of what the specialiser asked about the launches of one kernel type.
// A leaf has a plan instead.
type question struct {
	step   capture.Step
	answer uint64 // the first that was given, which is nearly always the only one
	then   *question
	others map[uint64]*question
	plan   *Plan
	used   atomic.Int64 // when the plan was last found
}

func (q *question) next(answer uint64) *question {
	if answer == q.answer {
		return q.then
	}
	return q.others[answer]
}

var compilers sync.Map // from compilerKey to *compiler

// A compilerKey keeps the plans of a device that has only a bundle apart, since their variants are chosen from it.
type compilerKey struct {
	options
	bundle string
}

func compilerFor(opts options, baked backend.Baked) *compiler {
	key := compilerKey{options: opts}
	if baked != nil {
		key.bundle = baked.String()
	}
	c, _ := compilers.LoadOrStore(key, &compiler{options: opts, trees: map[unsafe.Pointer]*question{}})
	return c.(*compiler)
}

// find returns the plan for the kernel of type t at root, and sets slots to those that it reads its inputs through.
func (c *compiler) find(t reflect.Type, root unsafe.Pointer, slots *capture.Slots, caller Caller) (*Plan, error) {
	*slots = append((*slots)[:0], root)
	c.mu.RLock()
	q := c.trees[descriptor(t)]
	for q != nil && q.plan == nil {
		q = q.next(slots.Answer(&q.step))
	}
	if q != nil && q.used.Load() != c.made { // a store in every launch would move the line between cores
		q.used.Store(c.made)
	}
	c.mu.RUnlock()
	if q != nil {
		return q.plan, nil
	}
	return c.specialize(t, root, slots, caller)
}

// specialize is find for a kernel that has no plan.
func (c *compiler) specialize(t reflect.Type, root unsafe.Pointer, slots *capture.Slots, caller Caller) (*Plan, error) {
	// Two launches are known to share a plan only once it has been specialised, so both may do that. One result is kept.
	defer caller.Compiling()()
	r, err := specialize.Kernel(t, root, c.Options)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(r, c.options)
	if err != nil {
		return nil, err
	}
	clear(*slots)
	*slots = append((*slots)[:0], r.Reader.Slots...)
	return c.insert(t, r.Reader, p)
}

// insert adds the path that r took. It returns the plan at its end, which another goroutine may have put there first.
func (c *compiler) insert(t reflect.Type, r *capture.Reader, p *Plan) (*Plan, error) {
	chain := func(from int) *question {
		q := &question{plan: p}
		c.plans, c.made = c.plans+1, c.made+1
		q.used.Store(c.made)
		for i := len(r.Steps) - 1; i >= from; i-- {
			q = &question{step: r.Steps[i], answer: r.Answers[i], then: q}
		}
		return q
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.makeRoom()
	q := c.trees[descriptor(t)]
	if q == nil {
		c.trees[descriptor(t)] = chain(0)
		return p, nil
	}
	for i, answer := range r.Answers {
		if q.plan != nil || !q.step.Same(r.Steps[i]) {
			break
		}
		if q.next(answer) == nil {
			if q.others == nil {
				q.others = map[uint64]*question{}
			}
			q.others[answer] = chain(i + 1)
			return p, nil
		}
		if q = q.next(answer); i == len(r.Answers)-1 && q.plan != nil {
			return q.plan, nil
		}
	}
	if len(r.Steps) == 0 && q.plan != nil {
		return q.plan, nil
	}
	return nil, errors.New("grain: the kernel's captures changed during its launch")
}

// descriptor returns the data word of t, which is the runtime's one description of the type.
func descriptor(t reflect.Type) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1] }

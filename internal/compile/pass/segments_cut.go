package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A cutter emits the code of segments, one at a time.
type cutter struct {
	*kir.Rewriter
	*segments
	driver
	flow    flow
	threads *kir.Value
}

// A driver emits the code around segments, and so says where they leave values and how they end.
type driver interface {
	load(v *kir.Value) *kir.Value
	store(v, x *kir.Value)
	proceed(state int) // goes on with that segment at once
	stop(state int)    // yields before it
}

// segment emits the one that has a number.
func (m *cutter) segment(state int) {
	m.In(m.NewInstance(m.threads.ID), func() {
		s := m.list[state]
		for _, v := range s.restored {
			m.Map(v, m.load(v))
		}
		m.from(s.block, s.index)
	})
}

// save stores what stands for x as the value of v, if another segment needs that.
func (m *cutter) save(v, x *kir.Value) {
	if _, needed := m.offsets[v]; needed && !m.Block.Exits() {
		m.store(v, m.Value(x))
	}
}

// ended is the state of a thread that has come to its end.
func (m *cutter) ended() int { return len(m.list) }

// keep saves values that have just been defined.
func (m *cutter) keep(values ...*kir.Value) {
	for _, v := range values {
		m.save(v, v)
	}
}

// from emits the statements of b from an index on, up to the end of their segment.
func (m *cutter) from(b *kir.Block, index int) {
	for _, s := range b.Stmts[index:] {
		if m.Block.Exits() {
			return
		}
		m.keep(m.before[s]...)
		switch {
		case !m.yields[s]:
			m.Value(s)
			m.keep(s)
			m.keep(s.Phis...)
			continue
		case s.Op == m.yield:
			m.stop(m.state[s])
		case s.Op == kir.Loop:
			m.enter(s, s.Args)
		case s.Op == kir.Scope:
			m.from(s.Body, 0)
		default:
			m.flow.when(m.Value(s.Args[0]), func() { m.arm(s, s.Body) }, func() { m.arm(s, s.Else) })
		}
		return
	}
	switch branch := m.branches[b]; {
	case m.Block.Exits():
	case branch != nil:
		m.enter(branch, nil)
	case b == m.threads.Body:
		m.stop(m.ended())
	default: // the segment follows a branch whose arms both leave
		m.Unreachable()
	}
}

func (m *cutter) arm(branch *kir.Value, b *kir.Block) {
	if b == nil {
		m.enter(branch, nil)
	} else {
		m.from(b, 0)
	}
}

// enter goes on with the segment that starts a Loop's body, or that follows a Scope or an If.
func (m *cutter) enter(s *kir.Value, args []*kir.Value) {
	defer func(before []*kir.Value) { m.flow.vars = before }(slices.Clone(m.flow.vars)) // the jump may be in a block that is only copied
	for i, x := range args {
		m.save(s.Phis[i], x)
	}
	m.proceed(m.state[s])
}

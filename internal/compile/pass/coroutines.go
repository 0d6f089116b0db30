package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// coroutines turns each Interleave into loops. Threads that never yield simply run one after another.
//
// Otherwise they become a state machine, whose states are the segments of segments.go. Each thread has a frame on the heap, with its
// state, its locals and the values that one segment leaves for another. In each round every thread runs until it yields or ends.
func coroutines(f *kir.Func, _ *Context) *kir.Func {
	if !f.Body.Has(kir.Interleave) {
		return f
	}
	var m *machine // of the Interleave that is being copied
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case m != nil:
			return m.replace(v)
		case v.Op != kir.Interleave:
			return nil, false
		}
		m = &machine{Rewriter: r, flow: flow{Builder: r.Builder}, segments: findSegments(v), threads: v}
		m.run(r.Value(v.Args[0]))
		m = nil
		return nil, true
	}
	return r.Rewrite(f)
}

// A machine emits the code of one Interleave.
type machine struct {
	*kir.Rewriter
	*segments
	flow    flow
	threads *kir.Value

	turn, frame *kir.Value // of the thread that is running; it has no frame unless threads yield
	next, pause *label     // where it goes on with another segment, and where it gives way to the next thread
}

func (m *machine) run(n *kir.Value) {
	f := &m.flow
	if !m.yields[m.threads] {
		f.count(n, nil, func(turn *kir.Value, _ []*kir.Value) []*kir.Value {
			m.turn = turn
			m.Splice(m.threads.Body)
			return nil
		})
		return
	}
	frames := m.Emit(kir.Heap, kir.Ptr, m.Op(kir.Mul, n, m.Int(m.frameBytes)))
	m.Check(&kir.Site{Frame: m.threads.Site.Frame, Kind: kir.Panicked, Format: "out of memory for the threads of a team"},
		m.Op(kir.Not, m.Op(kir.Eq, frames, m.Const(kir.Ptr, 0))))
	f.count(n, nil, func(turn *kir.Value, _ []*kir.Value) []*kir.Value {
		m.Emit(kir.Store, kir.Void, m.Offset(frames, turn, m.frameBytes), m.Int(0))
		return nil
	})
	f.scope(func(end *label) {
		f.loop(nil, []*kir.Value{n}, func(running []*kir.Value) []*kir.Value {
			f.when(m.Op(kir.Le, running[0], m.Int(0)), func() { f.jump(end) }, nil)
			return f.count(n, running, func(turn *kir.Value, running []*kir.Value) []*kir.Value {
				m.turn, m.frame = turn, m.Offset(frames, turn, m.frameBytes)
				return []*kir.Value{m.Op(kir.Sub, running[0], m.resume())}
			})
		})
	})
}

// resume runs a thread from where it stopped. It returns 1 if the thread then comes to its end, and 0 if not.
func (m *machine) resume() *kir.Value {
	f := &m.flow
	return f.scope(func(pause *label) {
		f.loop(nil, []*kir.Value{m.Emit(kir.Load, kir.I64, m.frame)}, func(state []*kir.Value) []*kir.Value {
			return f.scope(func(next *label) {
				m.next, m.pause = next, pause
				m.dispatch(state[0], 0, m.ended()+1)
			})
		})
	})[0]
}

// ended is the state of a thread that has come to its end.
func (m *machine) ended() int { return len(m.list) }

// dispatch emits a binary search among the states from lo up to hi.
func (m *machine) dispatch(state *kir.Value, lo, hi int) {
	switch middle := (lo + hi) / 2; {
	case middle > lo:
		m.flow.when(m.Op(kir.Lt, state, m.Int(middle)), func() { m.dispatch(state, lo, middle) }, func() { m.dispatch(state, middle, hi) })
	case lo == m.ended():
		m.flow.jump(m.pause, m.Int(0))
	default:
		m.In(m.NewInstance(m.threads.ID), func() {
			s := m.list[lo]
			for _, v := range s.restored {
				m.Map(v, m.Emit(kir.Load, v.Type, m.slot(v)))
			}
			m.from(s.block, s.index)
		})
	}
}

func (m *machine) slot(v *kir.Value) *kir.Value { return m.Offset(m.frame, m.Int(m.offsets[v]), 1) }

// save stores what stands for x as the value of v, if another segment needs that.
func (m *machine) save(v, x *kir.Value) {
	if _, needed := m.offsets[v]; needed && !m.Block.Exits() {
		m.Emit(kir.Store, kir.Void, m.slot(v), m.Value(x))
	}
}

// keep saves values that have just been defined.
func (m *machine) keep(values ...*kir.Value) {
	for _, v := range values {
		m.save(v, v)
	}
}

// stop ends a thread's turn.
func (m *machine) stop(state, ended int) {
	m.Emit(kir.Store, kir.Void, m.frame, m.Int(state))
	m.flow.jump(m.pause, m.Int(ended))
}

// from emits the statements of b from an index on, up to the end of their segment.
func (m *machine) from(b *kir.Block, index int) {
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
		case s.Op == kir.Yield:
			m.stop(m.state[s], 0)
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
		m.stop(m.ended(), 1)
	default: // the segment follows a branch whose arms both leave
		m.Unreachable()
	}
}

func (m *machine) arm(branch *kir.Value, b *kir.Block) {
	if b == nil {
		m.enter(branch, nil)
	} else {
		m.from(b, 0)
	}
}

// enter goes on with the segment that starts a Loop's body, or that follows a Scope or an If.
func (m *machine) enter(s *kir.Value, args []*kir.Value) {
	for i, x := range args {
		m.save(s.Phis[i], x)
	}
	m.flow.jump(m.next, m.Int(m.state[s]))
}

func (m *machine) replace(v *kir.Value) (*kir.Value, bool) {
	switch {
	case v.Op == kir.Turn:
		return m.turn, true
	case v.Op == kir.Jump && m.yields[v.Target]:
		m.enter(v.Target, v.Args)
		return nil, true
	case v.Op != kir.Local || len(v.Args) == 0:
		return nil, false
	case m.frame == nil:
		return m.Local(v.Bytes(), nil), true
	}
	return m.slot(v), true
}

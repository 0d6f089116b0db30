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
		m = new(machine)
		m.cutter = &cutter{r, findSegments(v, kir.Yield, func(*kir.Value) bool { return false }), m, flow{Builder: r.Builder}, v}
		m.run(r.Value(v.Args[0]))
		m = nil
		return nil, true
	}
	return r.Rewrite(f)
}

// A machine emits the code of one Interleave.
type machine struct {
	*cutter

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

// dispatch emits a binary search among the states from lo up to hi.
func (m *machine) dispatch(state *kir.Value, lo, hi int) {
	switch middle := (lo + hi) / 2; {
	case middle > lo:
		m.flow.when(m.Op(kir.Lt, state, m.Int(middle)), func() { m.dispatch(state, lo, middle) }, func() { m.dispatch(state, middle, hi) })
	case lo == m.ended():
		m.flow.jump(m.pause, m.Int(0))
	default:
		m.segment(lo)
	}
}

func (m *machine) slot(v *kir.Value) *kir.Value { return m.Offset(m.frame, m.Int(m.offsets[v]), 1) }

func (m *machine) load(v *kir.Value) *kir.Value { return m.Emit(kir.Load, v.Type, m.slot(v)) }
func (m *machine) store(v, x *kir.Value)        { m.Emit(kir.Store, kir.Void, m.slot(v), x) }
func (m *machine) proceed(state int)            { m.flow.jump(m.next, m.Int(state)) }

// stop ends a thread's turn.
func (m *machine) stop(state int) {
	m.Emit(kir.Store, kir.Void, m.frame, m.Int(state))
	m.flow.jump(m.pause, m.Convert(kir.I64, m.Bool(state == m.ended())))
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

package ptx

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

func (f *function) block(b *kir.Block) {
	if b != nil {
		f.stmts(b.Stmts)
	}
}

func (f *function) stmts(stmts []*kir.Value) {
	joined := f.joiner.Join(stmts)
	for _, s := range stmts {
		f.prepare(s)
		switch parts, isJoined := joined[s]; {
		case !isJoined:
			f.stmt(s)
		case parts == nil:
		case s.Op == kir.Load:
			f.load(parts...)
		default:
			f.store(parts...)
		}
	}
}

// prepare leaves room for the pure values that are placed before s.
func (f *function) prepare(s *kir.Value) {
	for _, v := range s.Before {
		f.places.Set(v, f.reserve())
	}
}

func (f *function) stmt(s *kir.Value) {
	switch s.Op {
	case kir.Load:
		f.load(s)
	case kir.Store:
		f.store(s)
	case kir.Warm:
		_, base, bytes := f.access(s)
		f.emit("prefetch.global.L2", at(base, bytes))
	case kir.Check:
		f.check(s)
	case kir.If:
		f.branch(s)
	case kir.Scope:
		f.scope(s)
	case kir.Loop:
		f.loop(s)
	case kir.Jump:
		f.assign(s.Target.Phis, s.Args)
		f.emit("bra", f.labels.Get(s.Target))
	case kir.Call:
		f.call(s)
	case kir.Return:
		f.leave(s)
	default:
		f.communicate(s)
	}
}

func (f *function) branch(s *kir.Value) {
	c := s.Args[0]
	switch {
	case s.Else.Empty() && len(s.Body.Stmts) == 1 && s.Body.Last().Op == kir.Jump && len(s.Body.Last().Args) == 0:
		f.emit(f.guard(c, true)+"bra", f.labels.Get(s.Body.Last().Target))
	case s.Is(kir.Unlikely):
		seldom, end := f.name("seldom"), f.name("end")
		f.emit(f.guard(c, true)+"bra", seldom)
		f.setAside(func() {
			f.label(seldom)
			f.arm(s.Body, end)
		})
		f.block(s.Else)
		f.label(end)
	case s.Else.Empty():
		end := f.name("end")
		f.emit(f.guard(c, false)+"bra", end)
		f.block(s.Body)
		f.label(end)
	default:
		otherwise, end := f.name("else"), f.name("end")
		f.emit(f.guard(c, false)+"bra", otherwise)
		f.arm(s.Body, end)
		f.label(otherwise)
		f.block(s.Else)
		f.label(end)
	}
}

// arm translates a block from whose end control goes to a label.
func (f *function) arm(b *kir.Block, end string) {
	if f.block(b); !b.Exits() {
		f.emit("bra", end)
	}
}

// open gives a Scope or a Loop its label and the registers of its Phis.
func (f *function) open(s *kir.Value, stem string) (label string) {
	for _, phi := range s.Phis {
		f.bind(phi)
	}
	f.labels.Set(s, f.name(stem))
	return f.labels.Get(s)
}

func (f *function) scope(s *kir.Value) {
	end := f.open(s, "end")
	if last := s.Body.Last(); last.Target == s {
		f.stmts(s.Body.Stmts[:len(s.Body.Stmts)-1])
		f.prepare(last)
		f.assign(s.Phis, last.Args)
	} else {
		f.block(s.Body)
	}
	f.label(end)
}

func (f *function) loop(s *kir.Value) {
	start := f.open(s, "loop")
	f.assign(s.Phis, s.Args)
	f.label(start)
	if s.Is(kir.Rolled) {
		f.emit(".pragma", `"nounroll"`)
	}
	f.block(s.Body)
}

// assign sets Phis all at once: one of a loop may be given what another had.
func (f *function) assign(phis, args []*kir.Value) {
	to, from := make([]string, len(phis)), make([]string, len(phis))
	for i, phi := range phis {
		to[i], from[i] = f.register(phi), f.standingFor(args[i], phi)
		if t := f.heldAs(phi); slices.Contains(to[:i], from[i]) {
			from[i] = f.compute(classOf(t), "mov."+held(t), from[i])
		}
	}
	for i, phi := range phis {
		f.emit("mov."+held(f.heldAs(phi)), to[i], from[i])
	}
}

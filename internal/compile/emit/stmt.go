package emit

import (
	"fmt"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// block prints b. Control that falls off its end reaches the ends of the targets in next.
func (p *printer) block(b *kir.Block, next []*kir.Value) {
	if b == nil {
		return
	}
	for i, s := range b.Stmts {
		for _, v := range s.Before {
			if !p.inline[v] {
				p.define(v, p.expr(v))
			}
		}
		if i < len(b.Stmts)-1 {
			p.stmt(s, nil)
		} else {
			p.stmt(s, next)
		}
	}
}

func (p *printer) define(v *kir.Value, expr string) {
	p.line("const %s %s = %s;", storage(v.Type), p.name(v), expr)
}

func (p *printer) stmt(s *kir.Value, next []*kir.Value) {
	switch s.Op {
	case kir.Store:
		p.line("%s = %s;", p.element(s.Args[0], s.Args[1].Type), p.text(s.Args[1]))
	case kir.AtomicStore:
		p.line("store_%s_%s(%s, %s);", s.Aux, s.Args[1].Type.Unsigned(), p.text(s.Args[0]), p.bits(s.Args[1]))
	case kir.Check:
		if s.Args[0].IsConst(0) {
			p.line("{")
		} else {
			p.line("if (unlikely(!%s)) {", p.operand(s.Args[0]))
		}
		p.fail(s)
		p.line("}")
	case kir.Tell:
		p.tell(s)
	case kir.Fence:
		p.line("fence();")
	case kir.Barrier:
		if p.fallible {
			p.line("if (barrier_finds_failure()) return;")
		} else {
			p.line("barrier();")
		}
	case kir.Call:
		p.callFunction(s)
	case kir.Return:
		p.line("const results all = { %s };", list(s.Args, p.text))
		p.line("return all;")
	case kir.Pause, kir.Poll:
		if p.fallible {
			p.line("if (unlikely(load_relaxed_u32(status))) %s", p.quit())
		}
		if s.Op == kir.Pause {
			p.line("relax(&spins);")
		}
	case kir.If:
		p.branch(s, next)
	case kir.Scope:
		p.declarePhis(s)
		p.line("{")
		p.block(s.Body, append(slices.Clip(next), s))
		p.line("}")
		p.label(p.names[s])
	case kir.Loop:
		p.loop(s)
	case kir.Jump:
		p.assign(s.Target.Phis, s.Args, s.Target.Op == kir.Loop && len(s.Args) > 1)
		if s.Target.Op == kir.Scope && !slices.Contains(next, s.Target) {
			p.line("%s", p.jump(p.names[s.Target]))
		}
	default:
		p.define(s, p.result(s))
	}
}

// result returns the expression of a statement that has one. The preludes' atomics take and give bits.
func (p *printer) result(s *kir.Value) string {
	t := s.Type
	switch s.Op {
	case kir.Load:
		return p.element(s.Args[0], t)
	case kir.AtomicLoad:
		return fromBits(t, fmt.Sprintf("load_%s_%s(%s)", s.Aux, t.Unsigned(), p.text(s.Args[0])))
	case kir.CompareAndSwap:
		return fromBits(t, fmt.Sprintf("cas_%s(%s)", t.Unsigned(), list(s.Args, p.bits)))
	case kir.Atomic:
		as := t.Unsigned()
		if s.Aux == kir.UpdateMin || s.Aux == kir.UpdateMax || s.Aux == kir.UpdateAdd && t.IsFloat() {
			as = t
		}
		return fromBits(t, fmt.Sprintf("atomic_%s_%s(%s)", s.Aux, as, list(s.Args, p.bits)))
	case kir.Heap:
		return fmt.Sprintf("grow(heap, %s)", p.text(s.Args[0]))
	}
	panic("emit: cannot print " + s.Op.String())
}

// fail reports the failure of a check, and leaves the kernel.
func (p *printer) fail(check *kir.Value) {
	number, fill := p.AddCheck(check), ""
	for i, v := range check.Args[1:] {
		fill += fmt.Sprintf(" r[%d] = (u64)%s;", i, group(p.bits(v)))
	}
	p.line("u64 *const r = claim(status, report, launch, %d);", number)
	p.line("if (r) {%s }", fill)
	p.line("%s", p.quit())
}

// quit returns the statement by which a thread leaves a kernel that has failed.
func (p *printer) quit() string {
	if p.barriers && p.abandon != "" {
		return "return " + p.abandon + ";"
	}
	return "return;"
}

// tell calls the checker, which knows the statement by its number among the checks.
func (p *printer) tell(s *kir.Value) {
	call := fmt.Sprintf("checker->%s(checker, %d", s.Aux, p.AddCheck(s))
	for _, a := range s.Args {
		call += ", " + p.text(a)
	}
	if s.Type == kir.Void {
		p.line("if (unlikely(%s))) return;", call)
	} else {
		p.define(s, call+")")
	}
}

func (p *printer) branch(s *kir.Value, next []*kir.Value) {
	if s.Is(kir.Unlikely) {
		p.line("if (unlikely(%s)) {", p.text(s.Args[0]))
	} else {
		p.line("if (%s) {", p.text(s.Args[0]))
	}
	p.block(s.Body, next)
	if !s.Else.Empty() {
		p.line("} else {")
		p.block(s.Else, next)
	}
	p.line("}")
}

func (p *printer) jump(label string) string {
	p.labels[label] = true
	return "goto " + label + ";"
}

func (p *printer) label(label string) {
	if p.labels[label] {
		p.line("%s:;", label)
	}
}

func (p *printer) declarePhis(s *kir.Value) {
	p.names[s] = p.fresh("end")
	for _, phi := range s.Phis {
		p.line("%s %s;", storage(phi.Type), p.name(phi))
	}
}

func (p *printer) loop(s *kir.Value) {
	p.declarePhis(s)
	p.assign(s.Phis, s.Args, false)
	if s.Is(kir.Rolled) {
		p.line("KEEP_ROLLED")
	}
	p.line("for (;;) {")
	p.block(s.Body, nil)
	p.line("}")
}

// assign sets Phis. Those of a loop can be computed from each other, and so are set all at once.
func (p *printer) assign(phis, args []*kir.Value, atOnce bool) {
	values := make([]string, len(args))
	for i, x := range args {
		if values[i] = p.text(x); atOnce {
			next := p.fresh("next")
			p.line("const %s %s = %s;", storage(x.Type), next, values[i])
			values[i] = next
		}
	}
	for i, phi := range phis {
		p.line("%s = %s;", p.names[phi], values[i])
	}
}

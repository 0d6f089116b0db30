package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// yields gives each Yield, as its operands, the values that its thread must keep while the others run:
// those of its Interleave that are in scope there, and are used after it or in a loop around it.
func yields(k *kir.Kernel, _ *Context) *kir.Kernel {
	if !has(k, kir.Yield) {
		return k
	}
	k.Body.Walk(func(s *kir.Value) {
		if s.Op != kir.Interleave {
			return
		}
		l := lifetimes{defined: map[*kir.Value]int{}, lastUse: map[*kir.Value]int{}}
		l.block(s.Body, nil)
		for _, y := range l.yields {
			y.Args = slices.DeleteFunc(y.Args, func(v *kir.Value) bool { return l.lastUse[v] <= l.defined[y] })
		}
	})
	done := *k
	return &done
}

// lifetimes numbers the statements of a placed block in order, and notes when each value is defined and last used.
type lifetimes struct {
	clock            int
	defined, lastUse map[*kir.Value]int
	loops            []*openLoop
	scope, yields    []*kir.Value
}

// An openLoop collects the values from before it that it uses, which live to its end.
type openLoop struct {
	start int
	uses  []*kir.Value
}

func (l *lifetimes) use(user *kir.Value) {
	for _, v := range user.Args {
		l.lastUse[v] = l.clock
		if i := slices.IndexFunc(l.loops, func(loop *openLoop) bool { return loop.start > l.defined[v] }); i >= 0 {
			l.loops[i].uses = append(l.loops[i].uses, v)
		}
	}
}

func (l *lifetimes) define(values ...*kir.Value) {
	for _, v := range values {
		l.defined[v], l.scope = l.clock, append(l.scope, v)
	}
}

func (l *lifetimes) block(b *kir.Block, phis []*kir.Value) {
	if b == nil {
		return
	}
	outer := len(l.scope)
	l.define(phis...)
	for _, s := range b.Stmts {
		l.clock++
		for _, v := range s.Before {
			l.use(v)
			l.define(v)
		}
		l.use(s)
		l.clock++
		l.statement(s)
	}
	l.scope = l.scope[:outer]
}

func (l *lifetimes) statement(s *kir.Value) {
	switch s.Op {
	case kir.Yield:
		l.yields, l.defined[s], s.Args = append(l.yields, s), l.clock, slices.Clone(l.scope)
	case kir.Loop:
		loop := &openLoop{start: l.clock}
		l.loops = append(l.loops, loop)
		l.block(s.Body, s.Phis)
		l.loops = l.loops[:len(l.loops)-1]
		l.clock++
		for _, v := range loop.uses {
			l.lastUse[v] = l.clock
		}
	default:
		l.block(s.Body, nil)
		l.block(s.Else, nil)
		if l.define(s.Phis...); s.Type != kir.Void {
			l.define(s)
		}
	}
}

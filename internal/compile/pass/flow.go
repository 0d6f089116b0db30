package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A flow lets a pass assign to variables as it emits structured code. It makes the Phis that they need where paths meet.
type flow struct {
	*kir.Builder
	vars []*kir.Value // their present values; those of a construct are dropped at its end
}

// A label is the end of a Scope that is being emitted.
type label struct {
	scope *kir.Value
	vars  int // how many there were at its start
	jumps []*kir.Value
}

// jump leaves for l with the variables as they are, and with results.
func (f *flow) jump(l *label, results ...*kir.Value) {
	if !f.Block.Exits() {
		l.jumps = append(l.jumps, f.Jump(l.scope, slices.Concat(f.vars[:l.vars], results)...))
	}
}

// nest returns a block of what fill emits, which must not fall through if it has assigned a variable.
func (f *flow) nest(fill func()) *kir.Block {
	defer func(before []*kir.Value) { f.vars = before }(slices.Clone(f.vars))
	return f.Nest(fill)
}

// when emits a branch.
func (f *flow) when(c *kir.Value, then, otherwise func()) *kir.Value {
	s := f.Emit(kir.If, kir.Void, c)
	if s.Body = f.nest(then); otherwise != nil {
		s.Else = f.nest(otherwise)
	}
	return s
}

// scope emits a Scope, whose body must not fall through, and returns the results of the jumps to its end.
// If there are none, the current block exits.
func (f *flow) scope(body func(end *label)) []*kir.Value {
	l := &label{scope: f.Emit(kir.Scope, kir.Void), vars: len(f.vars)}
	l.scope.Body = f.nest(func() { body(l) })
	if len(l.jumps) == 0 {
		f.Block.Stmts = append(f.Block.Stmts[:len(f.Block.Stmts)-1], l.scope.Body.Stmts...)
		return nil
	}
	merged, kept := slices.Clone(l.jumps[0].Args), make([][]*kir.Value, len(l.jumps))
	for i, first := range merged {
		if first.Pin < l.scope.ID && !slices.ContainsFunc(l.jumps, func(j *kir.Value) bool { return j.Args[i] != first }) {
			continue
		}
		merged[i] = f.New(kir.Phi, first.Type)
		l.scope.Phis = append(l.scope.Phis, merged[i])
		for n, j := range l.jumps {
			kept[n] = append(kept[n], j.Args[i])
		}
	}
	for n, j := range l.jumps {
		j.Args = kept[n]
	}
	copy(f.vars, merged)
	return merged[l.vars:]
}

// loop emits a Loop in which the variables with the given numbers change, as do others that start as first.
// The body returns the next values of those others.
func (f *flow) loop(changing []int, first []*kir.Value, body func(phis []*kir.Value) (next []*kir.Value)) {
	with := func(others []*kir.Value) (args []*kir.Value) {
		for _, i := range changing {
			args = append(args, f.vars[i])
		}
		return append(args, others...)
	}
	loop := f.Emit(kir.Loop, kir.Void, with(first)...)
	for _, a := range loop.Args {
		loop.Phis = append(loop.Phis, f.New(kir.Phi, a.Type))
	}
	loop.Body = f.nest(func() {
		for n, i := range changing {
			f.vars[i] = loop.Phis[n]
		}
		if next := body(loop.Phis[len(changing):]); !f.Block.Exits() {
			f.Jump(loop, with(next)...)
		}
	})
	loop.MarkCounted()
}

// count emits a loop whose counter goes from 0 up to n. It carries other values, and returns them as they end.
func (f *flow) count(n *kir.Value, first []*kir.Value, body func(i *kir.Value, carried []*kir.Value) (next []*kir.Value)) []*kir.Value {
	return f.scope(func(end *label) {
		f.loop(nil, append([]*kir.Value{f.Int(0)}, first...), func(phis []*kir.Value) []*kir.Value {
			i, carried := phis[0], phis[1:]
			f.when(f.Op(kir.Not, f.Op(kir.Lt, i, n)), func() { f.jump(end, carried...) }, nil)
			return append([]*kir.Value{f.Op(kir.Add, i, f.Int(1))}, body(i, carried)...)
		})
	})
}

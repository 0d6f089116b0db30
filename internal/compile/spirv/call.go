package spirv

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// results returns the type of a struct of some values, in which a function or an instruction gives them.
func (m *module) results(values ...*kir.Value) spv.ID {
	types := make([]spv.Operand, len(values))
	for i, v := range values {
		types[i] = m.typ(v.Type)
	}
	return m.Name(m.Unique(spv.OpTypeStruct, 0, types...), "results")
}

// call translates a Call. The callee cannot fail, and takes no pointers.
func (f *function) call(s *kir.Value) {
	callee, results := s.Callee(), f.results(s.Phis...)
	id := f.once(callee, func() spv.ID {
		return f.defineAs(callee.Name, spv.FunctionControlNone, results, callee.Params, func(f *function) {
			f.study(callee.Body)
			f.stmts(callee.Body.Stmts, nil)
		})
	})
	all := f.computeAs(spv.OpFunctionCall, results, append([]spv.Operand{id}, f.operands(s.Args)...)...)
	for i, phi := range s.Phis {
		f.bind(phi, f.part(phi.Type, all, i))
	}
}

// give translates a Return.
func (f *function) give(values []*kir.Value) {
	f.end(spv.OpReturnValue, f.computeAs(spv.OpCompositeConstruct, f.results(values...), f.operands(values)...))
}

// A routine is a function of the generator's own, for code that seldom runs and that many places need. Its operands have one type.
type routine struct {
	name            string
	result, operand kir.Type
	arity           int
}

// invoke calls a routine. The first call defines it, by fill. The driver is asked to inline it, since a call slows the whole kernel
// even if it is never made: on an H200, a loop over neighbour lists by 38% and a search in tables by 66%.
func (f *function) invoke(name string, result, operand kir.Type, fill func(*function), args ...spv.Operand) spv.ID {
	id := f.once(routine{name, result, operand, len(args)}, func() spv.ID {
		params := make([]kir.Type, len(args))
		for i := range params {
			params[i] = operand
		}
		return f.define(name, spv.FunctionControlInline, result, params, fill)
	})
	return f.compute(spv.OpFunctionCall, result, append([]spv.Operand{id}, args...)...)
}

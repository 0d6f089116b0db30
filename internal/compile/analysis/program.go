package analysis

import "github.com/grainhpc/grain/internal/compile/kir"

// A Program finds the intervals of a kernel's values from those of one launch. It is straight-line code, built once for a
// kernel, and quick enough to run before each launch.
type Program struct {
	// Inputs lists the Params, and the Builtins Groups and Size, whose values Run needs.
	Inputs []*kir.Value

	code   []instruction
	shared map[instruction]register
}

// A register is the index of an instruction, and of its result.
type register int32

type instruction struct {
	op      kir.Op
	typ     kir.Type
	a, b, c register
	aux     int64
}

func (p *Program) emit(op kir.Op, t kir.Type, aux int64, operands ...register) register {
	var r [3]register
	copy(r[:], operands)
	in := instruction{op, t, r[0], r[1], r[2], aux}
	result, ok := p.shared[in]
	if !ok {
		if p.shared == nil {
			p.shared = map[instruction]register{}
		}
		result = register(len(p.code))
		p.code, p.shared[in] = append(p.code, in), result
	}
	return result
}

func (p *Program) constant(x int64) register { return p.emit(kir.Const, kir.I64, x) }

func (p *Program) input(v *kir.Value) register {
	for i, in := range p.Inputs {
		if in.Op == v.Op && in.Aux == v.Aux && in.Type == v.Type {
			return p.emit(opInput, v.Type, int64(i))
		}
	}
	p.Inputs = append(p.Inputs, v)
	return p.input(v)
}

// Results are the intervals that a [Program] found.
type Results []Interval

// Run returns the results for the values of the Inputs, reusing the storage of earlier ones.
func (p *Program) Run(inputs []int64, r Results) Results {
	if len(r) != len(p.code) {
		r = make(Results, len(p.code))
	}
	for i := range p.code {
		if in := &p.code[i]; in.op == opInput {
			r[i] = point(inputs[in.aux])
		} else {
			r[i] = apply(in.op, in.typ, in.aux, r[in.a], r[in.b], r[in.c])
		}
	}
	return r
}

package analysis

import "github.com/grainhpc/grain/internal/compile/kir"

// A Program finds the intervals of a kernel's values from those of one launch. It is straight-line code, built once for a
// kernel, and quick enough to run before each launch.
type Program struct {
	// Inputs lists the Params, and the Builtins Groups and Size, whose values Run needs.
	Inputs []*kir.Value

	code   []instruction
	shared map[instruction]register
	reads  []uint64   // for each instruction, the inputs that it depends on
	inputs []register // where each is loaded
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
		var reads uint64
		for _, x := range operands {
			reads |= p.reads[x]
		}
		if op == opInput {
			reads, p.inputs = inputBit(int(aux)), append(p.inputs, result)
		}
		p.code, p.reads, p.shared[in] = append(p.code, in), append(p.reads, reads), result
	}
	return result
}

// inputBit stands for an input in a set, in which several may share a bit.
func inputBit(input int) uint64 { return 1 << (input & 63) }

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

// Run returns the results for the values of the Inputs. It is given nil, or else its earlier results, in which it replaces only those
// that depend on an input that has changed. So a launch that differs from the last by one index is quick to prove.
func (p *Program) Run(inputs []int64, r Results) Results {
	var changed uint64
	fresh := len(r) != len(p.code)
	if fresh {
		r = make(Results, len(p.code))
	}
	for i, at := range p.inputs {
		if r[at] != point(inputs[i]) {
			r[at], changed = point(inputs[i]), changed|inputBit(i)
		}
	}
	for i, reads := range p.reads {
		if in := &p.code[i]; (fresh || reads&changed != 0) && in.op != opInput {
			r[i] = apply(in.op, in.typ, in.aux, r[in.a], r[in.b], r[in.c])
		}
	}
	return r
}

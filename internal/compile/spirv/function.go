package spirv

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// A function is the state of the translation of the kernel, or of a function that it calls.
//
// Its code is in pieces. Each pure value has an empty one at its place, which is filled when an instruction first asks for the value.
// So nothing is computed that instructions have absorbed, such as the upper half of an index into on-chip memory.
type function struct {
	*module

	params     []spv.ID
	locals     spv.Section // its variables
	pieces     []*spv.Section
	entry, out *spv.Section // the piece for leaves, and the one being written
	ended      bool         // the last block has its branch, so control cannot get here

	places kir.Map[*spv.Section]
	ids    kir.Map[spv.ID]
	homes  kir.Map[spv.ID] // the variable of each Phi and each Local

	*pointers
	joiner *gen.Joiner
	orders *gen.Orders
	flow
	failures
}

// define adds a function, whose body is what fill emits.
func (m *module) define(name string, control spv.FunctionControl, result kir.Type, params []kir.Type, fill func(*function)) spv.ID {
	return m.defineAs(name, control, m.typ(result), params, fill)
}

func (m *module) defineAs(name string, control spv.FunctionControl, result spv.ID, params []kir.Type, fill func(*function)) spv.ID {
	f, signature := &function{module: m}, []spv.Operand{result}
	for _, t := range params {
		f.params, signature = append(f.params, m.NewID()), append(signature, m.typ(t))
	}
	f.entry = f.reserve()
	if fill(f); !f.ended {
		f.end(spv.OpReturn)
	}
	id := m.Functions.Define(spv.OpFunction, result, m.NewID(), control, m.Unique(spv.OpTypeFunction, 0, signature...))
	for i, t := range params {
		m.Functions.Define(spv.OpFunctionParameter, m.typ(t), f.params[i])
	}
	m.Functions.Define(spv.OpLabel, 0, m.Name(m.NewID(), "start"))
	m.Functions = append(m.Functions, f.locals...)
	for _, piece := range f.pieces {
		m.Functions = append(m.Functions, *piece...)
	}
	m.Functions.Add(spv.OpFunctionEnd)
	return m.Name(id, name)
}

// study finds what the translation of the function's body has to know beforehand.
func (f *function) study(body *kir.Block) {
	f.pointers, f.orders = findPointers(body), gen.FindOrders(body)
	f.joiner = gen.NewJoiner(body, f.Options, func(s *kir.Value) bool {
		in := f.spacesOf(s.Args[0])
		return len(in) == 1 && in[0].local == nil
	})
	f.findExits(body)
}

// reserve returns a piece that comes before all that is emitted from now on.
func (f *function) reserve() *spv.Section {
	pair := new([2]spv.Section)
	f.pieces, f.out = append(f.pieces, &pair[0], &pair[1]), &pair[1]
	return &pair[0]
}

// id returns the result that is v. The first call for a pure value translates it, at its place.
func (f *function) id(v *kir.Value) spv.ID {
	if v.Op == kir.Const {
		return f.constant(v.Type, v.Int())
	}
	if f.ids.Get(v) == 0 {
		out := f.out
		f.out = f.places.Get(v)
		if v.Op.Leaf() {
			f.out = f.entry
		}
		f.bind(v, f.value(v))
		f.out = out
	}
	return f.ids.Get(v)
}

func (f *function) operands(values []*kir.Value) []spv.Operand {
	all := make([]spv.Operand, len(values))
	for i, v := range values {
		all[i] = f.id(v)
	}
	return all
}

func (f *function) bind(v *kir.Value, id spv.ID) { f.ids.Set(v, f.Name(id, v.Name)) }

// emit writes an instruction that has no result.
func (f *function) emit(op spv.Op, operands ...spv.Operand) { f.out.Add(op, operands...) }

// compute writes an instruction whose result has the type t, and returns that.
func (f *function) compute(op spv.Op, t kir.Type, operands ...spv.Operand) spv.ID {
	return f.computeAs(op, f.typ(t), operands...)
}

// computeAs is compute for a type that kir lacks.
func (f *function) computeAs(op spv.Op, typ spv.ID, operands ...spv.Operand) spv.ID {
	return f.out.Define(op, typ, f.NewID(), operands...)
}

// with applies an op to x and a constant, which have the type of the result.
func (f *function) with(op spv.Op, t kir.Type, x spv.ID, c int64) spv.ID {
	return f.compute(op, t, x, f.constant(t, c))
}

// test writes an instruction whose result is a Bool.
func (f *function) test(op spv.Op, operands ...spv.Operand) spv.ID {
	return f.compute(op, kir.Bool, operands...)
}

func (f *function) choose(t kir.Type, c, x, y spv.ID) spv.ID {
	return f.compute(spv.OpSelect, t, c, x, y)
}

// extended writes an instruction of GLSL's set.
func (f *function) extended(op spv.GLSL, t kir.Type, operands ...spv.Operand) spv.ID {
	return f.compute(spv.OpExtInst, t, append([]spv.Operand{f.glsl, op}, operands...)...)
}

// part returns the i-th of a vector or a struct.
func (f *function) part(t kir.Type, whole spv.ID, i int) spv.ID {
	return f.compute(spv.OpCompositeExtract, t, whole, spv.Word(i))
}

// variable declares one of the function's own.
func (f *function) variable(typ spv.ID) spv.ID {
	return f.locals.Define(spv.OpVariable, f.pointerTo(spv.StorageClassFunction, typ), f.NewID(), spv.StorageClassFunction)
}

// variableWith declares a variable, and sets it.
func (f *function) variableWith(t kir.Type, x spv.ID) spv.ID {
	v := f.variable(f.typ(t))
	f.set(v, x)
	return v
}

func (f *function) get(t kir.Type, variable spv.ID) spv.ID { return f.compute(spv.OpLoad, t, variable) }
func (f *function) set(variable, x spv.ID)                 { f.emit(spv.OpStore, variable, x) }

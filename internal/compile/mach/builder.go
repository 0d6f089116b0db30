package mach

import (
	"encoding/binary"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Builder appends instructions to a function, and knows which variable has each value.
//
// Every pure value is selected where it was placed. An instruction may also look through an operand to the values that it was computed from,
// as an address does through a sum. If all its users do, the operand's own instructions are dropped later.
type Builder struct {
	*function

	// Values makes those that are in no block of the kernel, so that a few instructions can be written in kir.
	Values *kir.Builder

	block *Block // nil where control cannot reach
	loop  *loop

	params int // how many the function has

	values  kir.Map[selected]
	derived map[derivation]Reg
	visible []derivation // what has been selected, in order, so that it can be forgotten at the end of its scope

	warm    kir.Set // the values that are needed even if no check fails
	targets kir.Map[*Block]
	homes   map[Address]Reg
	heap    *kir.Value // the group's part of the launch's heap
	*failures
}

type selected struct {
	reg  Reg
	loop *loop
}

// A derivation is another form of a value, such as half of a vector. Form 0 is the value itself.
type derivation struct {
	value *kir.Value
	form  Form
}

// A Form tells apart the things that an instruction set derives from one value. It is not 0.
type Form int64

// Reg returns the variable that has v.
func (b *Builder) Reg(v *kir.Value) Reg {
	if r := b.values.Get(v).reg; r != None {
		return r
	}
	if v.Op.Leaf() {
		r := b.leaf(v)
		b.values.Set(v, selected{reg: r})
		return r
	}
	if v.Op.Transparent() {
		return b.define(v, b.Reg(v.Args[0]))
	}
	return b.define(v, b.isa.Select(b, v))
}

// Regs returns the variables that have some values.
func (b *Builder) Regs(values []*kir.Value) []Reg {
	regs := make([]Reg, len(values))
	for i, v := range values {
		regs[i] = b.Reg(v)
	}
	return regs
}

func (b *Builder) define(v *kir.Value, r Reg) Reg {
	b.values.Set(v, selected{r, b.loop})
	b.visible = append(b.visible, derivation{value: v})
	return r
}

// Derive returns a form of v. It calls compute unless an earlier call has, on every path that leads here.
func (b *Builder) Derive(v *kir.Value, form Form, compute func() Reg) Reg {
	key := derivation{v, form}
	r, ok := b.derived[key]
	if !ok {
		r = compute()
		b.derived[key], b.visible = r, append(b.visible, key)
	}
	return r
}

// scoped runs f, and then forgets what that has selected.
func (b *Builder) scoped(f func()) {
	mark := len(b.visible)
	f()
	for _, d := range b.visible[mark:] {
		if d.form == 0 {
			b.values.Set(d.value, selected{})
		} else {
			delete(b.derived, d)
		}
	}
	b.visible = b.visible[:mark]
}

// Near reports whether the pure value v is computed in the current loop. Looking through any other would undo its hoisting.
func (b *Builder) Near(v *kir.Value) bool {
	s := b.values.Get(v)
	return s.reg == None || s.loop == b.loop
}

// Lanes returns the scalars that the pure vector v has in so many lanes, each computed by itself.
func (b *Builder) Lanes(v *kir.Value, count int) []*kir.Value {
	lanes := make([]*kir.Value, count)
	for l := range lanes {
		var args []*kir.Value
		for _, a := range v.Args {
			args = append(args, b.Values.Pure(kir.Extract, a.Type.Lane(), nil, a, b.Values.Int(l)))
		}
		lanes[l] = b.Values.Pure(v.Op, v.Type.Lane(), v.Aux, args...)
	}
	return lanes
}

// do selects a statement that is in no block.
func (b *Builder) do(op kir.Op, t kir.Type, args ...*kir.Value) *kir.Value {
	s := b.Values.New(op, t, args...)
	b.Reg(s)
	return s
}

// Emit appends an instruction, and returns its Dst.
func (b *Builder) Emit(in Inst) Reg {
	b.block.insts = append(b.block.insts, in)
	return in.Dst
}

// Variable returns a new one.
func (b *Builder) Variable(c Class, bytes int) Reg {
	return b.newVariable(variable{class: c, bytes: bytes})
}

// Constant returns a variable that has the given bytes. If remake is not nil, it sets the variable more cheaply than a load,
// and leaves the flags alone.
func (b *Builder) Constant(c Class, data string, remake *Inst) Reg {
	at := b.constant(data)
	key := at
	key.Scale = uint8(c) // the same bytes may be wanted in two classes
	if b.homes[key] == None {
		b.homes[key] = b.newVariable(variable{class: c, bytes: len(data), remake: remake, home: &at})
	}
	return b.homes[key]
}

// VectorOf returns a constant vector of so many lanes of so many bytes. It is padded to the smallest register.
func (b *Builder) VectorOf(size, lanes int, value func(lane int) int64) Reg {
	var data []byte
	for lane := range lanes {
		data = binary.LittleEndian.AppendUint64(data, uint64(value(lane)))[:len(data)+size]
	}
	return b.Constant(Vector, string(data)+strings.Repeat("\x00", max(0, 16-len(data))), nil)
}

// IntegerOf returns a constant in a general register. See [Builder.Constant] for remake.
func (b *Builder) IntegerOf(x int64, remake *Inst) Reg {
	return b.Constant(General, string(binary.LittleEndian.AppendUint64(nil, uint64(x))), remake)
}

// stored returns a variable for the value of type t that stays at an address.
func (b *Builder) stored(t kir.Type, at Address) Reg {
	class, bytes := b.isa.Storage(t)
	return b.newVariable(variable{class: class, bytes: bytes, home: &at})
}

func (b *Builder) addressOf(at Address) Reg {
	remake := b.isa.AddressOf(at)
	return b.newVariable(variable{class: General, bytes: 8, remake: &remake})
}

// Local returns the address of new bytes in the frame.
func (b *Builder) Local(bytes int) Address {
	offset := roundUp(b.locals, min(max(bytes&-bytes, 16), Alignment))
	b.locals = offset + bytes
	return Address{Area: locals, Disp: int32(offset)}
}

// Based returns an address with the pointer p for its base. A Local needs no register for that.
func (b *Builder) Based(at Address, p *kir.Value) Address {
	if at.Base = b.Reg(p); p.Op == kir.Local {
		local := b.variable(at.Base).remake.Mem
		at.Area, at.Base, at.Disp = local.Area, None, at.Disp+local.Disp
	}
	return at
}

// Reserving runs emit, whose instructions may name the given physical registers. Each of those that sets one Serves the next.
// The very next instruction may still read them.
func (b *Builder) Reserving(emit func(), regs ...Reg) {
	in := Inst{Op: reserve, Traits: Serves}
	copy(in.Src[:], regs)
	b.Emit(in)
	emit()
	b.Emit(Inst{Op: release, Traits: Serves})
}

// The words that a kernel is called with come before its copy of the arguments.
const (
	groupAt = 8 * iota
	groupsAt
	yieldAt
	_

	argumentsAt
)

func argument(offset int) Address { return Address{Area: arguments, Disp: int32(offset)} }

func (b *Builder) leaf(v *kir.Value) Reg {
	passed := func() Reg {
		return b.stored(v.Type, argument(argumentsAt+b.code.AddArg(v, v.Type.Size(), v.Type.Size())))
	}
	switch v.Op {
	case kir.Param:
		return passed()
	case kir.Builtin:
		if v.Place().Passed() {
			return passed()
		}
		return b.stored(v.Type, argument([...]int{kir.Group: groupAt, kir.Groups: groupsAt}[v.Place()]))
	case kir.Argument:
		return b.stored(v.Type, Address{Area: incoming, Disp: int32(8 * v.Index())})
	case kir.Local:
		return b.addressOf(b.Local(v.Bytes()))
	case kir.Table:
		return b.addressOf(b.constant(string(v.Aux.(kir.Data))))
	}
	return b.isa.Select(b, v)
}

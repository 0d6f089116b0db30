package kir

import "math"

// A Builder makes values, folding and sharing the pure ones, and appends statements to a block.
type Builder struct {
	Block *Block

	ids, consts int
	nests       int // statements that have blocks
	pure        pureTable
}

// NewBuilder returns a builder at the start of a new block.
func NewBuilder() *Builder { return &Builder{Block: new(Block)} }

// Mark returns a number above every ID so far, and not above any later one.
func (b *Builder) Mark() int { return b.ids + 1 }

// Stamp uses up an ID, which orders an event among the values as a statement's would.
func (b *Builder) Stamp() int {
	b.ids++
	return b.ids
}

// Operations counts the values and statements made so far, other than constants.
func (b *Builder) Operations() int { return b.ids - b.consts }

// New returns a statement or Phi that is in no block yet. It has a copy of args.
func (b *Builder) New(op Op, t Type, args ...*Value) *Value {
	if b.ids++; op.has(nests) {
		b.nests++
	}
	v := newValue(args)
	v.ID, v.Op, v.Type, v.Pin = b.ids, op, t, b.ids
	return v
}

// newValue makes one allocation for a value and its operands, if those are few.
func newValue(args []*Value) *Value {
	if len(args) == 0 || len(args) > 2 {
		return &Value{Args: append([]*Value(nil), args...)}
	}
	v := new(struct {
		Value
		args [2]*Value
	})
	v.args[0], v.args[len(args)-1] = args[0], args[len(args)-1]
	v.Args = v.args[:len(args):len(args)]
	return &v.Value
}

// Emit appends a new statement to the current block.
func (b *Builder) Emit(op Op, t Type, args ...*Value) *Value {
	v := b.New(op, t, args...)
	b.Block.Stmts = append(b.Block.Stmts, v)
	return v
}

// Nest returns a block of the statements that fill emits.
func (b *Builder) Nest(fill func()) *Block {
	outer, inner := b.Block, new(Block)
	b.Block = inner
	fill()
	b.Block = outer
	return inner
}

// Check emits a check of ok, unless that is known to hold.
func (b *Builder) Check(site *Site, ok *Value, operands ...*Value) {
	if ok.IsConst(1) || ok.proved {
		return
	}
	b.Emit(Check, Void, append(append(make([]*Value, 0, 8), ok), operands...)...).Site = site
}

// Unreachable ends a path that control cannot take.
func (b *Builder) Unreachable() {
	b.Check(&Site{Kind: Panicked, Format: "internal error: a kernel ran on after it had failed"}, b.Bool(false))
}

// Call emits a call, whose Phis are the results.
func (b *Builder) Call(f *Func, args ...*Value) *Value {
	call := b.Emit(Call, Void, args...)
	call.Aux = f
	for _, t := range f.Results {
		call.Phis = append(call.Phis, b.New(Phi, t))
	}
	return call
}

// Jump emits a jump to target, which sets its Phis.
func (b *Builder) Jump(target *Value, args ...*Value) *Value {
	jump := b.Emit(Jump, Void, args...)
	jump.Target = target
	return jump
}

// Pure returns the simplest known form of a pure value.
func (b *Builder) Pure(op Op, t Type, aux Aux, args ...*Value) *Value {
	return b.Flagged(0, op, t, aux, args...)
}

// Flagged is Pure for a value that has flags.
func (b *Builder) Flagged(flags Flags, op Op, t Type, aux Aux, args ...*Value) *Value {
	if op.has(commutes) && args[0].Op == Const {
		args = []*Value{args[1], args[0]}
	}
	if op == Convert && t.IsFloat() && Magnitude(args[0]) <= 53 && args[0].Type == I64 {
		flags = Modest
	}
	key := pureKey{op: op, typ: t, flags: flags, aux: aux}
	if v := b.simplify(&key, args); v != nil {
		return v
	}
	slot := b.pure.slot(&key, args)
	if *slot == nil {
		v := b.New(op, t, args...)
		v.Flags, v.Aux, v.Pin, v.proved = flags, aux, 0, op == Proved
		for _, a := range args {
			v.Pin = max(v.Pin, a.Pin)
			v.proved = v.proved || a.proved
		}
		if op == Const {
			b.consts++
		}
		*slot = v
		b.pure.used++
	}
	return *slot
}

// Const returns the constant of type t with the low bits of x.
func (b *Builder) Const(t Type, x int64) *Value {
	bits := Bits(t.Wrap(x))
	if v := *b.pure.slot(&pureKey{op: Const, typ: t, aux: bits}, nil); v != nil { // without putting bits on the heap
		return v
	}
	return b.Pure(Const, t, bits)
}

// Int returns a constant I64.
func (b *Builder) Int(x int) *Value { return b.Const(I64, int64(x)) }

// Bool returns a constant Bool.
func (b *Builder) Bool(x bool) *Value {
	if x {
		return b.Const(Bool, 1)
	}
	return b.Const(Bool, 0)
}

// Float returns x rounded to the floating-point type t.
func (b *Builder) Float(t Type, x float64) *Value {
	if t == F32 {
		return b.Const(t, int64(math.Float32bits(float32(x))))
	}
	return b.Const(t, int64(math.Float64bits(x)))
}

// Local returns the address of size new bytes. The owner is the Turn inside an Interleave, and otherwise nil.
func (b *Builder) Local(size int, owner *Value) *Value {
	v := b.New(Local, Ptr)
	v.Aux, v.Pin = Bytes(size), 0
	if owner != nil {
		v.Args, v.Pin = []*Value{owner}, owner.Pin
	}
	return v
}

// Op returns a pure value whose type follows from its operands.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	t := args[len(args)-1].Type
	if op.Compares() {
		t = Bool.Like(t)
	}
	return b.Pure(op, t, nil, args...)
}

// FloatMin returns Go's min of two floats. The two ways to choose the lesser differ only for NaN and for zeros,
// and then the union of their bits is right.
func (b *Builder) FloatMin(x, y *Value) *Value {
	lesser := func(x, y *Value) *Value { return b.Bitcast(x.Type.Unsigned(), b.Op(Select, b.Op(Lt, x, y), x, y)) }
	return b.Bitcast(x.Type, b.Op(Or, lesser(x, y), lesser(y, x)))
}

// FloatMax returns Go's max of two floats.
func (b *Builder) FloatMax(x, y *Value) *Value {
	return b.Op(Neg, b.FloatMin(b.Op(Neg, x), b.Op(Neg, y)))
}

// Splat returns the vector that has x in every lane.
func (b *Builder) Splat(x *Value) *Value { return b.Pure(Splat, x.Type.Vector(), nil, x) }

// Convert returns x converted to t.
func (b *Builder) Convert(t Type, x *Value) *Value { return b.Pure(Convert, t, nil, x) }

// Bitcast returns the bits of x as a t.
func (b *Builder) Bitcast(t Type, x *Value) *Value { return b.Pure(Bitcast, t, nil, x) }

// Offset returns the pointer p plus i times scale bytes.
func (b *Builder) Offset(p, i *Value, scale int) *Value {
	return b.Pure(Offset, p.Type, Bytes(scale), p, i)
}

package amd64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

var integerNames = map[kir.Op]string{
	kir.Add: "add", kir.Sub: "sub", kir.Mul: "imul", kir.And: "and", kir.Or: "or", kir.Xor: "xor", kir.Neg: "neg",
	kir.Clz: "lzcnt", kir.Ctz: "tzcnt", kir.PopCount: "popcnt",
}

// immediate returns v as an instruction would hold it, if it can.
func immediate(v *kir.Value) (_ int64, ok bool) {
	if v.Op != kir.Const {
		return 0, false
	}
	x := v.Type.Signed().Wrap(v.Int())
	return x, fits32(x)
}

// integer selects a pure value that is in a general register.
func (s selector) integer(v *kir.Value) mach.Reg {
	x, y, size := v.Args[0], v.Args[len(v.Args)-1], s.size(v.Type)
	switch v.Op {
	case kir.Eq, kir.Lt, kir.Le, kir.Below, kir.Any:
		return s.truth(s.decide(v))
	case kir.Not:
		if x.Op.Compares() && s.Near(x) {
			return s.truth(s.decide(x).Not())
		}
		return s.opWith(1, "xor.i", size, s.Reg(x))
	case kir.Select:
		otherwise, then := s.Reg(y), s.Reg(v.Args[1])
		return s.opWith(int64(s.test(x)), "cmov", size, otherwise, then)
	case kir.Min, kir.Max:
		a, b := s.Reg(x), s.Reg(y)
		if v.Op == kir.Min {
			a, b = b, a
		}
		return s.opWith(int64(s.compare(kir.Lt, x, y)), "cmov", size, a, b)
	case kir.Offset:
		return s.lea(s.address(v, true))
	case kir.Shl, kir.Shr:
		return s.shift(v)
	case kir.Quo, kir.Mod:
		return s.divide(v)
	case kir.MulHigh:
		return s.widely("mul", size, s.Reg(x), s.Reg(y), rdx, func() {})
	case kir.Add:
		if at, ok := s.sum(x, y); ok {
			return s.lea(at)
		}
	case kir.Mul:
		if n, ok := y.Log2(); ok {
			return s.opWith(n, "shl.i", size, s.Reg(x))
		}
	}
	name := integerNames[v.Op]
	if name == "" {
		panic(unknown(v))
	}
	if c, ok := immediate(y); ok && len(v.Args) == 2 {
		return s.opWith(c, name+".i", size, s.Reg(x))
	}
	return s.apply(name, v)
}

func (s selector) lea(at mach.Address) mach.Reg {
	in := s.AddressOf(at)
	in.Dst = s.Variable(mach.General, 8)
	return s.Emit(in)
}

func (s selector) shift(v *kir.Value) mach.Reg {
	name, size, x, count := "shl", s.size(v.Type), s.Reg(v.Args[0]), v.Args[1]
	if v.Op == kir.Shr {
		name = [...]string{"shr", "sar"}[bit(v.Type.IsSigned())]
	}
	switch {
	case count.Op == kir.Const:
		return s.opWith(count.Int()&63, name+".i", size, x)
	case s.Level >= AVX2:
		return s.apply(name+"x", v)
	}
	var result mach.Reg
	n := s.Reg(count)
	s.Reserving(func() {
		s.set(rcx, n)
		result = s.op(name, size, x)
	}, rcx)
	return result
}

// set copies a variable to a register that has been reserved.
func (s selector) set(reserved, x mach.Reg) {
	in := s.Move(mach.General, 8, reserved, x, mach.Address{})
	in.Traits |= mach.Serves
	s.Emit(in)
}

// get copies a register that has just been released to a variable.
func (s selector) get(released mach.Reg) mach.Reg {
	return s.Emit(s.Move(mach.General, 8, s.Variable(mach.General, 8), released, mach.Address{}))
}

// widely emits an instruction that has x in rax and sets both rax and rdx, and returns one of those. Prepare comes just before it.
func (s selector) widely(name string, size int, x, y, result mach.Reg, prepare func()) mach.Reg {
	s.Reserving(func() {
		s.set(rax, x)
		prepare()
		s.op(name, size, y)
	}, rax, rdx)
	return s.get(result)
}

// divide never divides by 0 or -1, which could trap. It divides by 1 instead, and a product then is the quotient.
func (s selector) divide(v *kir.Value) mach.Reg {
	k, t, x, y := s.Values, v.Type, v.Args[0], v.Args[1]
	traps := k.Op(kir.Eq, y, k.Const(t, 0))
	if t.IsSigned() {
		traps = k.Op(kir.Below, k.Op(kir.Add, y, k.Const(t, 1)), k.Const(t, 2))
	}
	result := rdx
	if v.Op == kir.Quo {
		result, x = rax, k.Op(kir.Select, traps, k.Op(kir.Mul, x, y), x)
	}
	dividend, divisor := s.Reg(x), s.Reg(k.Op(kir.Select, traps, k.Const(t, 1), y))
	if t.IsSigned() {
		return s.widely("idiv", t.Size(), dividend, divisor, result, func() { s.op([...]string{4: "cdq", 8: "cqo"}[t.Size()], 0) })
	}
	return s.widely("div", t.Size(), dividend, divisor, result, func() { s.set(rdx, s.constant(t, 0)) })
}

// integers selects a vector of integers or of pointers.
func (s selector) integers(v *kir.Value) mach.Reg {
	t, size := v.Type, s.size(v.Type)
	lane, sign := letter(t.Size()), [...]string{"u", "s"}[bit(t.IsSigned())]
	switch v.Op {
	case kir.Add, kir.Offset:
		return s.apply("vpadd"+lane, v)
	case kir.Sub:
		return s.apply("vpsub"+lane, v)
	case kir.Neg:
		return s.op("vpsub"+lane, size, s.constant(t, 0), s.Reg(v.Args[0]))
	case kir.Mul:
		return s.apply("vpmull"+lane, v)
	case kir.MulWide:
		return s.apply("vpmuludq", v)
	case kir.And, kir.Or, kir.Xor:
		return s.bitwise(v)
	case kir.Min:
		return s.apply("vpmin"+sign+lane, v)
	case kir.Max:
		return s.apply("vpmax"+sign+lane, v)
	case kir.Select:
		return s.blend(v)
	case kir.Shl, kir.Shr:
		name := "vpsll"
		if v.Op == kir.Shr {
			name = [...]string{"vpsrl", "vpsra"}[bit(t.IsSigned())]
		}
		if count := v.Args[1]; count.Op == kir.Const {
			return s.opWith(count.Int()&63, name+lane, size, s.Reg(v.Args[0]))
		}
		return s.apply(name+"v"+lane, v)
	case kir.Clz:
		if s.Level == AVX512 {
			return s.apply("vplzcnt"+lane, v)
		}
	}
	return s.byLane(v)
}

var truthTables = map[kir.Op]func(x, y int64) int64{
	kir.And: func(x, y int64) int64 { return x & y }, kir.Or: func(x, y int64) int64 { return x | y }, kir.Xor: func(x, y int64) int64 { return x ^ y },
}

// bitwise selects an And, an Or or an Xor of vectors. AVX-512 does two at once, given their truth table.
func (s selector) bitwise(v *kir.Value) mach.Reg {
	const first, second, third = 0b11110000, 0b11001100, 0b10101010
	for i, inner := range v.Args {
		if table := truthTables[inner.Op]; table != nil && s.Level == AVX512 && s.Near(inner) {
			return s.opWith(truthTables[v.Op](table(first, second), third), "vpternlogd", s.size(v.Type),
				s.Reg(inner.Args[0]), s.Reg(inner.Args[1]), s.Reg(v.Args[1-i]))
		}
	}
	return s.apply("vp"+integerNames[v.Op], v)
}

// byLane computes a vector one lane at a time.
func (s selector) byLane(v *kir.Value) mach.Reg { return s.pack(v.Type, s.Lanes(v, s.lanes(v.Type))) }

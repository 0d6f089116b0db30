package spirv

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/spirv/spv"
)

// A softFloat writes a routine that divides, or takes a square root, a bit at a time in integers. That is right on any device.
// All its numbers are integers of the float's size.
type softFloat struct {
	*function
	format
	u kir.Type
}

// infinity returns the bits of that.
func (t format) infinity() int64 { return (2*t.bias + 1) << t.fraction }

// soft calls such a routine. Its code comes from a function of the bits of the operands, which returns those of the result.
func (f *function) soft(name string, t kir.Type, code func(*softFloat, []spv.ID) spv.ID, args ...spv.Operand) spv.ID {
	return f.invoke(name, t, t, func(f *function) {
		s, operands := &softFloat{f, formats[t], t.Unsigned()}, make([]spv.ID, len(args))
		for i, x := range f.params {
			operands[i] = f.reinterpret(s.u, t, x)
		}
		f.end(spv.OpReturnValue, f.reinterpret(t, s.u, code(s, operands)))
	}, args...)
}

func (s *softFloat) n(x int64) spv.ID                 { return s.constant(s.u, x) }
func (s *softFloat) op(op spv.Op, x, y spv.ID) spv.ID { return s.compute(op, s.u, x, y) }
func (s *softFloat) add(x, y spv.ID) spv.ID           { return s.op(spv.OpIAdd, x, y) }
func (s *softFloat) sub(x, y spv.ID) spv.ID           { return s.op(spv.OpISub, x, y) }
func (s *softFloat) mask(x spv.ID, c int64) spv.ID    { return s.op(spv.OpBitwiseAnd, x, s.n(c)) }
func (s *softFloat) left(x, by spv.ID) spv.ID         { return s.op(spv.OpShiftLeftLogical, x, by) }
func (s *softFloat) right(x, by spv.ID) spv.ID        { return s.op(spv.OpShiftRightArithmetic, x, by) }
func (s *softFloat) less(x, y spv.ID) spv.ID          { return s.test(spv.OpSLessThan, x, y) }
func (s *softFloat) is(x spv.ID, c int64) spv.ID      { return s.test(spv.OpIEqual, x, s.n(c)) }
func (s *softFloat) or(c, d spv.ID) spv.ID            { return s.test(spv.OpLogicalOr, c, d) }
func (s *softFloat) pick(c, x, y spv.ID) spv.ID       { return s.choose(s.u, c, x, y) }
func (s *softFloat) bit(c spv.ID) spv.ID              { return s.pick(c, s.n(1), s.n(0)) }
func (s *softFloat) nan() spv.ID                      { return s.n(s.infinity() | 1<<(s.fraction-1)) }

// unpack returns the significand of a positive number, with its first bit where a normal number's is, and its biased exponent.
func (s *softFloat) unpack(x spv.ID) (significand, exponent spv.ID) {
	zeros := s.resize(s.u, kir.U32, s.count(kir.Clz, s.u, x))
	shift := s.extended(spv.GLSLSMax, s.u, s.sub(zeros, s.n(int64(s.u.Bits())-1-s.fraction)), s.n(0))
	x = s.left(x, shift)
	return s.add(s.mask(x, 1<<s.fraction-1), s.n(1<<s.fraction)), s.sub(s.right(x, s.n(s.fraction)), shift)
}

// digits finds a significand with two bits more than a float has, of which the last says whether anything remains.
// A bit is set if what it costs, given its own value and the bits so far, can be taken from the remainder.
func (s *softFloat) digits(remainder spv.ID, cost func(bit, found spv.ID) spv.ID) (found spv.ID) {
	remainders, founds, bits := s.variableWith(s.u, remainder), s.variableWith(s.u, s.n(0)), s.variableWith(s.u, s.n(2<<s.fraction))
	s.until(func() spv.ID {
		remainder, found = s.get(s.u, remainders), s.get(s.u, founds)
		bit := s.get(s.u, bits)
		after := s.sub(remainder, cost(bit, found))
		short := s.less(after, s.n(0))
		remainder, found = s.pick(short, remainder, after), s.pick(short, found, s.add(found, bit))
		s.set(remainders, s.add(remainder, remainder))
		s.set(founds, found)
		s.set(bits, s.right(bit, s.n(1)))
		return s.is(bit, 1)
	})
	return s.add(s.add(found, found), s.bit(s.isSet(s.u, remainder)))
}

// pack rounds what digits has found, to the nearest and ties to even.
func (s *softFloat) pack(significand, exponent spv.ID) spv.ID {
	normal := s.extended(spv.GLSLSMax, s.u, exponent, s.n(1))
	dropped := s.add(s.extended(spv.GLSLSMin, s.u, s.sub(normal, exponent), s.n(s.fraction+3)), s.n(2))
	belowHalf := s.sub(s.left(s.n(1), s.sub(dropped, s.n(1))), s.n(1))
	rounded := s.right(s.add(s.add(significand, belowHalf), s.mask(s.right(significand, dropped), 1)), dropped)
	return s.pick(s.less(s.n(2*s.bias), exponent), s.n(s.infinity()), s.add(s.left(s.sub(normal, s.n(1)), s.n(s.fraction)), rounded))
}

func (s *softFloat) divide(operands []spv.ID) spv.ID {
	x, y, infinity := s.mask(operands[0], ^signBit(s.u)), s.mask(operands[1], ^signBit(s.u)), s.infinity()
	dividend, above := s.unpack(x)
	divisor, below := s.unpack(y)
	shift := s.bit(s.less(dividend, divisor))
	q := s.pack(s.digits(s.left(dividend, shift), func(_, _ spv.ID) spv.ID { return divisor }), s.sub(s.add(above, s.n(s.bias)), s.add(below, shift)))

	vanishes, overflows := s.or(s.is(x, 0), s.is(y, infinity)), s.or(s.is(x, infinity), s.is(y, 0))
	q = s.add(s.pick(vanishes, s.n(0), s.pick(overflows, s.n(infinity), q)), s.mask(s.op(spv.OpBitwiseXor, operands[0], operands[1]), signBit(s.u)))
	invalid := s.or(s.test(spv.OpLogicalAnd, vanishes, overflows), s.or(s.less(s.n(infinity), x), s.less(s.n(infinity), y)))
	return s.pick(invalid, s.nan(), q)
}

// root is the method of fdlibm's e_sqrt.c.
func (s *softFloat) root(operands []spv.ID) spv.ID {
	x := operands[0]
	significand, exponent := s.unpack(x)
	twice := s.add(exponent, s.n(s.bias)) // the result's exponent, but for its last bit
	found := s.digits(s.left(significand, s.add(s.mask(twice, 1), s.n(1))), func(bit, found spv.ID) spv.ID { return s.add(s.add(found, found), bit) })
	result := s.pick(s.test(spv.OpULessThan, x, s.n(s.infinity())), s.pack(found, s.right(twice, s.n(1))), s.nan())
	return s.pick(s.or(s.is(s.mask(x, ^signBit(s.u)), 0), s.is(x, s.infinity())), x, result)
}

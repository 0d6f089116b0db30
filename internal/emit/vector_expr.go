package emit

import (
	"fmt"
	"math"
	"strings"

	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/opt"
)

// In a region, a value that varies is held in one vector for each part of the lanes. Any other is held as lane 0's scalar,
// and made into vectors only where an operation needs them.

// lane returns the type of one lane of a vector of t.
func lane(t kir.Type) kir.Type {
	switch {
	case t == kir.Bool:
		return kir.I64
	case t.IsFloat():
		return t
	}
	return t.Unsigned()
}

func vectorType(t kir.Type) string {
	if t == kir.Bool {
		return "mask"
	}
	return lane(t).String() + "v"
}

func reinterpret(t kir.Type, x string) string { return fmt.Sprintf("(%sv)%s", t, group(x)) }

func blend(t kir.Type, mask, x, y string) string {
	return fmt.Sprintf("(%s)blend(%s, %s, %s, %s)", vectorType(t), lane(t).Signed(), mask, x, y)
}

func (p *printer) isVector(v *kir.Value) bool { return p.region != nil && p.Of(v).Varying }

func (p *printer) partName(v *kir.Value, part int) string { return p.suffixed(p.names[v], part) }

func (p *printer) suffixed(name string, part int) string {
	if p.parts == 1 {
		return name
	}
	return fmt.Sprintf("%s_%c", name, 'a'+part)
}

func (p *printer) defineVector(v *kir.Value, expr func(part int) string) {
	for part := range p.parts {
		p.line("const %s %s = %s;", vectorType(v.Type), p.partName(v, part), expr(part))
	}
}

// vector returns one part of the lanes of v.
func (p *printer) vector(v *kir.Value, part int) string {
	switch shape := p.Of(v); {
	case shape.Varying && p.inline[v]:
		return p.vectorExpr(v, part)
	case shape.Varying:
		return p.partName(v, part)
	case v.Type == kir.Bool:
		return fmt.Sprintf("splat(i64, -(i64)%s)", p.operand(v))
	case shape.Step != 0:
		return fmt.Sprintf("(u64)%s + (IOTA + %d) * %dull", p.operand(v), part*p.width(), uint64(shape.Step))
	}
	return fmt.Sprintf("splat(%s, %s)", lane(v.Type), p.text(v))
}

// laneText returns the scalar that v is in one lane of a part.
func (p *printer) laneText(v *kir.Value, part int, index string) string {
	if p.Of(v).Uniform() {
		return p.text(v)
	}
	return fmt.Sprintf("(%s)%s[%s]", storage(v.Type), group(p.vector(v, part)), index)
}

// vectorExpr returns the expression that computes one part of the pure value v.
func (p *printer) vectorExpr(v *kir.Value, part int) string {
	t, x := v.Type, v.Args[0]
	arg := func(i int) string { return group(p.vector(v.Args[i], part)) }
	switch v.Op {
	case kir.Within, kir.Proved, kir.Opaque:
		return p.vector(x, part)
	case kir.Not:
		return "~" + arg(0)
	case kir.Neg:
		return "-" + arg(0)
	case kir.Bitcast:
		return reinterpret(lane(t), arg(0))
	case kir.Convert:
		return convertVector(t, x.Type, p.typedVector(x, part))
	case kir.Select:
		if p.Of(x).Uniform() {
			return fmt.Sprintf("%s ? %s : %s", p.operand(x), arg(1), arg(2))
		}
		if p.inline[x] && p.isVector(x) && kir.Eq <= x.Op && x.Op <= kir.Below { // narrow lanes need not go through a wide mask
			return blend(t, p.infix(x, part), arg(1), arg(2))
		}
		return blend(t, arg(0), arg(1), arg(2))
	case kir.Offset:
		return fmt.Sprintf("%s + %s * %d", arg(0), arg(1), v.Aux)
	case kir.Mul:
		if opt.Widening(v) {
			return fmt.Sprintf("mul_wide(%s)", list(v.Args, func(a *kir.Value) string { return p.lowWord(a, part) }))
		}
	case kir.Call, kir.FMA, kir.MulHigh:
		args := list(v.Args, func(a *kir.Value) string { return p.vector(a, part) })
		if t.IsFloat() {
			return fmt.Sprintf("%sv(%s)", p.function(v), args)
		}
		return fmt.Sprintf("map%d(%s, %s, %s)", len(v.Args), lane(t), p.function(v), args)
	}
	e := p.infix(v, part)
	switch {
	case v.Op == kir.Min || v.Op == kir.Max:
		return blend(t, e, arg(0), arg(1))
	case v.Op >= kir.Eq:
		return fmt.Sprintf("convert(i64, %s)", e)
	case signMatters(v):
		return reinterpret(lane(t), e)
	}
	return e
}

// typedVector returns one part of v as its own type, signed if that is.
func (p *printer) typedVector(v *kir.Value, part int) string {
	if v.Type.IsSigned() {
		return reinterpret(v.Type, p.vector(v, part))
	}
	return group(p.vector(v, part))
}

// infix applies the operator of v to one part of its operands. A comparison's lanes are as wide as theirs.
func (p *printer) infix(v *kir.Value, part int) string {
	operand := func(x *kir.Value) string {
		if signMatters(v) {
			return p.typedVector(x, part)
		}
		return group(p.vector(x, part))
	}
	return fmt.Sprintf("%s %s %s", operand(v.Args[0]), operators[v.Op], operand(v.Args[1]))
}

// lowWord returns a vector whose lanes have the lower halves of those of v, and anything above them.
func (p *printer) lowWord(v *kir.Value, part int) string {
	if p.inline[v] && v.Op == kir.And && v.Args[1].IsConst(math.MaxUint32) {
		v = v.Args[0]
	}
	return p.vector(v, part)
}

// convertVector converts x, whose lanes have their own type. Integers change size one doubling at a time,
// since gcc falls back to scalars for more.
func convertVector(to, from kir.Type, x string) string {
	step := func(t kir.Type) { x, from = fmt.Sprintf("convert(%s, %s)", t, x), t }
	resize := func(size int) {
		for from.Size() < size {
			step(from + 1)
		}
		for from.Size() > size {
			step(from - 1)
		}
	}
	switch {
	case from == kir.Bool:
		x, from = "-"+x, kir.I64
	case from.IsFloat() && to.IsInteger():
		step(truncation(to))
	}
	if to.IsFloat() {
		if from.Size() < 4 {
			resize(4)
		}
		step(to)
		return x
	}
	resize(to.Size())
	return reinterpret(lane(to), x)
}

// exchange returns one part of a LaneXor.
func (p *printer) exchange(s *kir.Value, part int) string {
	x, by := s.Args[0], s.Args[1]
	lanes := make([]string, p.width())
	for l := range lanes {
		own := part*p.width() + l
		if by.Op == kir.Const {
			from := (own ^ int(by.Aux)) % (p.parts * p.width())
			lanes[l] = fmt.Sprintf("%s[%d]", group(p.vector(x, from/p.width())), from%p.width())
		} else {
			lanes[l] = fmt.Sprintf("%s_all.lanes[%d ^ %s]", p.names[s], own, p.operand(by))
		}
	}
	return fmt.Sprintf("(%s){%s}", vectorType(s.Type), strings.Join(lanes, ", "))
}

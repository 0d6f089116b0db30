package pass

import (
	"math"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// all returns the parts of a scalar that every lane has.
func (v *vectorizer) all(x *kir.Value) parts { return slices.Repeat(parts{v.Splat(x)}, v.parts) }

// byPart returns the parts that f gives.
func (v *vectorizer) byPart(f func(part int) *kir.Value) parts {
	all := make(parts, v.parts)
	for part := range all {
		all[part] = f(part)
	}
	return all
}

// each applies an op to each part of its operands.
func (v *vectorizer) each(op kir.Op, operands ...parts) parts {
	return v.byPart(func(part int) *kir.Value { return v.Op(op, column(operands, part)...) })
}

func column(operands []parts, part int) []*kir.Value {
	args := make([]*kir.Value, len(operands))
	for i, x := range operands {
		args[i] = x[part]
	}
	return args
}

// define gives the parts of x, which varies.
func (v *vectorizer) define(x *kir.Value, vectors parts) {
	for _, part := range vectors {
		if part.Name == "" && part.Op != kir.Const {
			part.Name = x.Name
		}
	}
	v.vectors[x] = vectors
}

// vector returns the parts of any value.
func (v *vectorizer) vector(x *kir.Value) parts {
	shape := v.Of(x)
	if shape.Varying {
		if v.vectors[x] == nil {
			v.define(x, v.compute(x))
		}
		return v.vectors[x]
	}
	first := v.Splat(v.scalars.Value(x))
	return v.byPart(func(part int) *kir.Value {
		if shape.Step == 0 {
			return first
		}
		lanes := v.Op(kir.Add, v.Pure(kir.Iota, kir.I64.Vector(), nil), v.Splat(v.Int(part*v.width)))
		if x.Type == kir.Ptr {
			return v.Offset(first, lanes, int(shape.Step))
		}
		if lanes = v.Convert(first.Type, lanes); shape.Step != 1 {
			lanes = v.Op(kir.Mul, lanes, v.Const(first.Type, shape.Step))
		}
		return v.Op(kir.Add, first, lanes)
	})
}

// lane returns the scalar that x is in one lane of a part.
func (v *vectorizer) lane(x *kir.Value, part int, index *kir.Value) *kir.Value {
	if v.Of(x).Uniform() {
		return v.scalars.Value(x)
	}
	return v.Pure(kir.Extract, x.Type, nil, v.vector(x)[part], index)
}

// compute returns the parts of a pure value that varies.
func (v *vectorizer) compute(x *kir.Value) parts {
	if x.Op.Transparent() {
		return v.vector(x.Args[0])
	}
	op, operands := x.Op, make([]parts, len(x.Args))
	if widening(x) {
		op = kir.MulWide
	}
	for i, a := range x.Args {
		switch {
		case op == kir.Select && i == 0 && v.Of(a).Uniform():
			operands[i] = slices.Repeat(parts{v.scalars.Value(a)}, v.parts)
		case op == kir.MulWide && a.Op == kir.And && a.Args[1].IsConst(math.MaxUint32): // it ignores the upper half anyway
			operands[i] = v.vector(a.Args[0])
		default:
			operands[i] = v.vector(a)
		}
	}
	return v.byPart(func(part int) *kir.Value { return v.Pure(op, x.Type.Vector(), x.Aux, column(operands, part)...) })
}

// result returns the parts of a statement whose operands vary.
func (v *vectorizer) result(s *kir.Value) parts {
	return v.byPart(func(part int) *kir.Value {
		switch s.Op {
		case kir.Load:
			return v.load(s, part)
		case kir.LaneXor:
			return v.exchange(v.vector(s.Args[0]), int(s.Args[1].Int()), part)
		}
		// A division must not trap in a lane that is not running.
		t := s.Type.Vector()
		return v.Emit(s.Op, t, v.vector(s.Args[0])[part], v.Op(kir.Select, v.vars[part], v.vector(s.Args[1])[part], v.Const(t, 1)))
	})
}

// exchange returns one part of a LaneXor.
func (v *vectorizer) exchange(x parts, distance, part int) *kir.Value {
	from := x[(part^distance/v.width)%v.parts]
	if distance%v.width == 0 {
		return from
	}
	return v.permute(from, from, func(lane int) int { return lane ^ distance%v.width })
}

func (v *vectorizer) permute(x, y *kir.Value, source func(lane int) int) *kir.Value {
	order := make([]byte, v.width)
	for lane := range order {
		order[lane] = byte(source(lane))
	}
	return v.Pure(kir.Permute, x.Type, kir.Permutation(order), x, y)
}

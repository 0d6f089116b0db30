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
	return v.ramp(v.scalars.Value(x), shape.Step)
}

// ramp returns the parts of a value that goes up by step from lane to lane.
func (v *vectorizer) ramp(x *kir.Value, step int64) parts {
	first := v.Splat(x)
	return v.byPart(func(part int) *kir.Value {
		if step == 0 {
			return first
		}
		lanes := v.Op(kir.Add, v.Pure(kir.Iota, kir.I64.Vector(), nil), v.Splat(v.Int(part*v.width)))
		if x.Type == kir.Ptr {
			return v.Offset(first, lanes, int(step))
		}
		if lanes = v.Convert(first.Type, lanes); step != 1 {
			lanes = v.Op(kir.Mul, lanes, v.Const(first.Type, step))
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

// scalar returns what x, which is part of an address, is in one of all the lanes.
func (v *vectorizer) scalar(x *kir.Value, lane int) *kir.Value {
	shape := v.Of(x)
	switch {
	case shape.Uniform():
		return v.scalars.Value(x)
	case !shape.Varying && x.Type == kir.Ptr:
		return v.Offset(v.scalars.Value(x), v.Const(kir.I64, shape.Step*int64(lane)), 1)
	case !shape.Varying:
		return v.Op(kir.Add, v.scalars.Value(x), v.Const(x.Type, shape.Step*int64(lane)))
	case !v.replicated(x):
		return v.lane(x, lane/v.width, v.Int(lane%v.width))
	}
	if v.replicas[x] == nil {
		v.replicas[x] = make([]*kir.Value, v.parts*v.width)
	}
	if v.replicas[x][lane] == nil {
		args := make([]*kir.Value, len(x.Args))
		for i, a := range x.Args {
			args[i] = v.scalar(a, lane)
		}
		v.replicas[x][lane] = v.Pure(x.Op, x.Type, x.Aux, args...)
	}
	return v.replicas[x][lane]
}

// compute returns the parts of a pure value that varies.
func (v *vectorizer) compute(x *kir.Value) parts {
	if x.Op.Transparent() {
		return v.vector(x.Args[0])
	}
	if x.Op == kir.Convert && x.Type.IsInteger() && x.Type.Size() < 8 && !v.Of(x.Args[0]).Varying { // it needs no wide vector
		return v.ramp(v.Convert(x.Type, v.scalars.Value(x.Args[0])), v.Of(x.Args[0]).Step)
	}
	if x.Op == kir.Convert && x.Is(kir.Modest) && !v.Of(x.Args[0]).Varying { // before AVX-512, x86 converts no vector of I64
		first, steps := v.Splat(v.Convert(kir.F64, v.scalars.Value(x.Args[0]))), v.ramp(v.Int(0), v.Of(x.Args[0]).Step)
		return v.byPart(func(part int) *kir.Value {
			return v.Convert(x.Type.Vector(), v.Op(kir.Add, first, v.Convert(first.Type, steps[part])))
		})
	}
	if x.Op == kir.Convert && x.Type == kir.U32 && x.Args[0].Type.IsFloat() { // as Go does on amd64
		return v.byPart(func(part int) *kir.Value {
			return v.Convert(kir.U32.Vector(), v.Convert(kir.I64.Vector(), v.vector(x.Args[0])[part]))
		})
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

// exchange returns one part of a LaneXor.
func (v *vectorizer) exchange(x parts, distance, part int) *kir.Value {
	from := x[(part^distance/v.width)%v.parts]
	if distance%v.width == 0 {
		return from
	}
	return permute(v.Builder, v.width, from, from, func(lane int) int { return lane ^ distance%v.width })
}

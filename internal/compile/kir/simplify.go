package kir

import (
	"math/bits"
	"slices"
)

// simplify returns a simpler form of a pure value, or nil. A constant operand of a commutative op comes last.
func (b *Builder) simplify(v *pureKey, args []*Value) *Value {
	op, t := v.op, v.typ
	if t.IsVector() || slices.ContainsFunc(args, func(a *Value) bool { return a.Type.IsVector() }) {
		return b.simplifyVector(op, t, args)
	}
	if c := b.fold(op, t, args); c != nil {
		return c
	}
	if choice := b.distribute(op, t, args); choice != nil {
		return choice
	}
	switch op {
	case Select:
		return b.simplifySelect(args[0], args[1], args[2])
	case Convert:
		return b.simplifyConvert(t, args[0])
	case Bitcast:
		if x := args[0]; x.Type == t {
			return x
		} else if x.Op == Bitcast {
			return b.Bitcast(t, x.Args[0])
		}
	case Quo, Mod:
		return b.simplifyDivision(op, args[0], args[1])
	case Not, Neg:
		if x := args[0]; x.Op == op {
			return x.Args[0]
		}
	case Offset:
		if args[1].IsConst(0) || v.aux == Bytes(0) {
			return args[0]
		}
	case Within:
		if x := args[0]; x.Op == Proved || x.Op == Const && v.aux == nil {
			return x
		}
	case Proved: // the bounds of a merged coordinate are not its own
		if x := args[0]; x.Op == Within {
			return b.Op(Proved, x.Args[0])
		}
	}
	switch {
	case len(args) != 2 || op == Offset || op == Math:
		return nil
	case args[0].Type.IsFloat():
		if (op == Mul || op == Div) && args[1].Op == Const && args[1].Float() == 1 {
			return args[0]
		}
		return nil
	case args[0] == args[1]:
		return b.simplifyTwins(op, args[0])
	case args[1].Op == Const:
		return b.simplifyByConst(op, v.flags&NoWrap == 0, args[0], args[1])
	}
	if op == Lt || op == Le {
		return b.simplifyOrder(op, args[0], args[1])
	}
	if x, y := args[0], args[1]; op == Sub && x.Op == Add {
		switch y {
		case x.Args[0]:
			return x.Args[1]
		case x.Args[1]:
			return x.Args[0]
		}
	}
	return nil
}

// distribute moves an op on integers into a choice among constants, where it folds. So cmp.Compare(x, y) < 0 becomes x < y.
func (b *Builder) distribute(op Op, t Type, args []*Value) *Value {
	if op != Eq && op != Lt && op != Le && op != Neg && op != Convert || t.IsFloat() || !args[0].Type.IsInteger() {
		return nil
	}
	i := slices.IndexFunc(args, func(a *Value) bool { return a.Op != Const })
	if i < 0 || !choosesConstant(args[i], deepestChoice) || i == 0 && len(args) == 2 && args[1].Op != Const {
		return nil
	}
	arm := func(x *Value) *Value { return b.Pure(op, t, nil, slices.Replace(slices.Clone(args), i, i+1, x)...) }
	choice := args[i]
	return b.Op(Select, choice.Args[0], arm(choice.Args[1]), arm(choice.Args[2]))
}

// deepestChoice is that of cmp.Compare on floats, which asks four questions.
const deepestChoice = 4

func choosesConstant(v *Value, depth int) bool {
	return v.Op == Const || v.Op == Select && depth > 0 && choosesConstant(v.Args[1], depth-1) && choosesConstant(v.Args[2], depth-1)
}

// ModestBits leaves room for a few sums and small factors.
const ModestBits = 40

// simplifyOrder compares x+c with x+d where neither can wrap round, which lets a loop from i-1 to i+1 be unrolled.
func (b *Builder) simplifyOrder(op Op, x, y *Value) *Value {
	split := func(v *Value) (rest, constant *Value) {
		if v.Op == Add && v.Args[1].Op == Const {
			return v.Args[0], v.Args[1]
		}
		return v, b.Const(v.Type, 0)
	}
	first, c := split(x)
	second, d := split(y)
	if first != second || max(Magnitude(x), Magnitude(y)) > 63 {
		return nil
	}
	return b.Op(op, c, d)
}

// Magnitude returns a bound on the bits of an I64 beside its sign, which is above 63 if its form gives none.
func Magnitude(v *Value) int { return magnitude(v, 4) }

func magnitude(v *Value, depth int) int {
	switch {
	case v.Type != I64 || depth == 0:
	case v.Op == Const:
		return bits.Len64(uint64(max(v.Int(), -v.Int())))
	case v.Is(Modest):
		return ModestBits
	case v.Op == Add || v.Op == Sub:
		return 1 + max(magnitude(v.Args[0], depth-1), magnitude(v.Args[1], depth-1))
	case v.Op == Mul:
		return magnitude(v.Args[0], depth-1) + magnitude(v.Args[1], depth-1)
	}
	return 64
}

func (b *Builder) simplifyDivision(op Op, x, y *Value) *Value {
	switch byMinusOne := y.IsConst(-1) && x.Type.IsSigned(); {
	case y.Op != Const:
		return nil
	case y.IsConst(0), byMinusOne && op == Mod:
		return b.Const(x.Type, 0)
	case byMinusOne:
		return b.Op(Neg, x)
	case op == Quo:
		return b.Op(Div, x, y)
	}
	return b.Op(Rem, x, y)
}

func (b *Builder) simplifyTwins(op Op, x *Value) *Value {
	switch op {
	case Sub, Xor:
		return b.Const(x.Type, 0)
	case And, Or, Min, Max:
		return x
	case Eq, Le:
		return b.Bool(true)
	case Lt, Below:
		return b.Bool(false)
	}
	return nil
}

func (b *Builder) simplifyByConst(op Op, wraps bool, x, c *Value) *Value {
	t := x.Type
	ones := t.Wrap(-1)
	if t == Bool {
		ones = 1
	}
	switch {
	case c.Int() == 0 && (op == Add || op == Sub || op == Or || op == Xor || op == Shl || op == Shr),
		c.Int() == 1 && (op == Mul || op == Div || op == Eq && t == Bool),
		c.Int() == ones && op == And:
		return x
	case c.Int() == 0 && (op == Mul || op == And), c.Int() == ones && op == Or:
		return c
	case c.Int() == 1 && op == Rem:
		return b.Const(t, 0)
	case op == Eq && t == Bool:
		return b.Op(Not, x)
	case op == Sub && wraps:
		return b.Op(Add, x, b.Op(Neg, c))
	case op == Add && wraps && x.Op == Add && x.Args[1].Op == Const:
		return b.Op(Add, x.Args[0], b.Op(Add, x.Args[1], c))
	}
	return nil
}

func (b *Builder) simplifySelect(c, x, y *Value) *Value {
	switch {
	case c.IsConst(1) || x == y:
		return x
	case c.IsConst(0):
		return y
	case c.Op == Not:
		return b.Op(Select, c.Args[0], y, x)
	case x.Type != Bool:
		return nil
	case x.IsConst(1) || x == c:
		return b.Op(Or, c, y)
	case x.IsConst(0):
		return b.Op(And, b.Op(Not, c), y)
	case y.IsConst(1):
		return b.Op(Or, b.Op(Not, c), x)
	case y.IsConst(0) || y == c:
		return b.Op(And, c, x)
	}
	return nil
}

func (b *Builder) simplifyConvert(t Type, x *Value) *Value {
	if x.Type == t {
		return x
	}
	if t == F32 && x.Op == Sqrt { // float64 has over twice the digits, so the roundings agree
		if wide := x.Args[0]; wide.Op == Convert && wide.Args[0].Type == F32 {
			return b.Op(Sqrt, wide.Args[0])
		}
	}
	if x.Op == Convert && t.IsInteger() && x.Type.IsInteger() && x.Args[0].Type.IsInteger() && t.Size() <= x.Type.Size() {
		return b.Convert(t, x.Args[0])
	}
	if x.Op == Add && t.IsInteger() && t.Size() < x.Type.Size() && x.Args[1].Op == Const { // the step of a counter that has been narrowed
		if wide := x.Args[0]; wide.Op == Convert && wide.Args[0].Type == t && x.Type.IsInteger() {
			return b.Op(Add, wide.Args[0], b.Convert(t, x.Args[1]))
		}
	}
	return nil
}

// simplifyVector only clears away constant masks. The arithmetic of a vector was simplified while it was that of one lane.
func (b *Builder) simplifyVector(op Op, t Type, args []*Value) *Value {
	if len(args) == 0 {
		return nil
	}
	x, y := args[0], args[len(args)-1]
	switch isMask := x.Type.Lane() == Bool; {
	case (op == Splat || op == Extract || op == Any || op == Half || op == Join && x == y) && x.Op == Const:
		return b.Const(t, x.Int())
	case op == Extract && x.Op == Pack && y.Op == Const:
		return x.Args[y.Int()]
	case op == Half && x.Op == Splat:
		return b.Splat(x.Args[0])
	case op == Extract && x.Op == Splat, op == Not && x.Op == Not:
		return x.Args[0]
	case (op == Convert || op == Bitcast) && x.Type == t, op == Offset && y.IsConst(0), op == Add && t.IsInteger() && y.IsConst(0):
		return x
	case !isMask:
		return nil
	case op == Not && x.Op == Const:
		return b.Const(t, 1-x.Int())
	case op == Select && (x.IsConst(1) || args[1] == y):
		return args[1]
	case op == Select && x.IsConst(0), op == And && y.IsConst(0), op == Or && y.IsConst(1):
		return y
	case (op == And || op == Or) && (y.Op == Const || x == y):
		return x
	}
	return nil
}

package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/grainhpc/grain/internal/kir"
)

// storage returns the C type of a variable of type t.
func storage(t kir.Type) string {
	if t.IsInteger() {
		t = t.Unsigned()
	}
	return t.String()
}

func literal(v *kir.Value) string {
	switch t := v.Type; {
	case t == kir.Bool:
		return strconv.FormatBool(v.Aux != 0)
	case t == kir.Ptr:
		return "(ptr)0"
	case t.IsFloat():
		x := v.Float()
		if math.IsInf(x, 0) || math.IsNaN(x) {
			return fmt.Sprintf("%s_from_bits(%#xull)", t, uint64(v.Aux))
		}
		text := strconv.FormatFloat(x, 'g', -1, t.Bits())
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if t == kir.F32 {
			text += "f"
		}
		return group(text)
	case t.Size() == 8:
		return group(fmt.Sprintf("%dull", v.Aux))
	case t.Size() == 4:
		return group(fmt.Sprintf("%du", v.Aux))
	}
	return fmt.Sprintf("%du", v.Type.Unsigned().Wrap(v.Aux))
}

// group puts an expression in parentheses, unless it is a name, a number or a call.
func group(x string) string {
	depth := 0
	for i, c := range x {
		switch {
		case c == '(' && i > 0 || c == '[' || c == '(' && depth > 0:
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0 && strings.ContainsRune(" (-!*&~", c):
			return "(" + x + ")"
		}
	}
	return x
}

// text returns the expression for the scalar v, or for lane 0 of one that has a step.
func (p *printer) text(v *kir.Value) string {
	switch {
	case v.Op == kir.Const:
		return literal(v)
	case p.inline[v]:
		return p.expr(v)
	case v.Op == kir.Builtin && p.names[v] == "":
		return p.places[kir.Place(v.Aux)]
	}
	return p.names[v]
}

func (p *printer) operand(v *kir.Value) string { return group(p.text(v)) }

// typed returns v as its own type, signed if that is.
func (p *printer) typed(v *kir.Value) string {
	switch {
	case !v.Type.IsSigned():
		return p.operand(v)
	case v.Op == kir.Const && v.Aux == kir.I32.Wrap(v.Aux) && v.Aux > math.MinInt32 && v.Type != kir.I64:
		return group(fmt.Sprint(v.Aux))
	}
	return fmt.Sprintf("(%s)%s", v.Type, p.operand(v))
}

// bits returns the bits of v as an unsigned integer.
func (p *printer) bits(v *kir.Value) string {
	if v.Type.IsFloat() {
		return fmt.Sprintf("%s_bits(%s)", v.Type, p.text(v))
	}
	return p.text(v)
}

func fromBits(t kir.Type, x string) string {
	if t.IsFloat() {
		return fmt.Sprintf("%s_from_bits(%s)", t, x)
	}
	return x
}

var operators = map[kir.Op]string{
	kir.Add: "+", kir.Sub: "-", kir.Mul: "*", kir.Div: "/", kir.Rem: "%", kir.And: "&", kir.Or: "|", kir.Xor: "^",
	kir.Shl: "<<", kir.Shr: ">>", kir.Eq: "==", kir.Lt: "<", kir.Le: "<=", kir.Below: "<", kir.Min: "<", kir.Max: ">",
}

// signMatters reports whether v is computed on its operands as their own type, rather than as unsigned.
func signMatters(v *kir.Value) bool {
	switch v.Op {
	case kir.Div, kir.Rem, kir.Shr, kir.Lt, kir.Le, kir.Min, kir.Max:
		return v.Args[0].Type.IsSigned()
	case kir.Add, kir.Sub, kir.Mul:
		return v.Aux == kir.NoWrap
	}
	return false
}

// mayWrap reports whether v is the result, or the low bits of the result, of integer arithmetic that can overflow.
func mayWrap(v *kir.Value) bool {
	switch v.Op {
	case kir.Convert:
		return v.Type.IsInteger() && v.Args[0].Type.Size() >= v.Type.Size() && mayWrap(v.Args[0])
	case kir.Add, kir.Sub, kir.Mul, kir.Neg, kir.Shl:
		return v.Type.IsInteger() && v.Aux != kir.NoWrap
	}
	return false
}

// expr returns the expression that computes the pure scalar v.
func (p *printer) expr(v *kir.Value) string {
	t, x := v.Type, v.Args[0]
	cast := func(e string) string { return fmt.Sprintf("(%s)%s", storage(t), group(e)) }
	switch v.Op {
	case kir.Within, kir.Proved, kir.Opaque:
		return p.text(x)
	case kir.Not:
		return "!" + p.operand(x)
	case kir.Neg:
		if t.Size() < 4 {
			return cast("wrapped(-(u32)" + p.operand(x) + ")")
		}
		return "-" + p.operand(x)
	case kir.Select:
		return fmt.Sprintf("%s ? %s : %s", p.operand(x), p.operand(v.Args[1]), p.operand(v.Args[2]))
	case kir.Convert:
		if x.Type.IsFloat() && t.IsInteger() && t != kir.U64 {
			return cast(fmt.Sprintf("(%s)%s", truncation(t), p.operand(x)))
		}
		if t.IsInteger() && t.Size() == 8 && x.Type.Size() == 4 && mayWrap(x) {
			return fmt.Sprintf("(u64)(%s)wrapped(%s)", x.Type, p.text(x))
		}
		return fmt.Sprintf("(%s)%s", storage(t), p.typed(x))
	case kir.Bitcast:
		if t.IsFloat() {
			return fromBits(t, p.bits(x))
		}
		return cast(p.bits(x))
	case kir.Offset:
		if v.Aux == 1 {
			return fmt.Sprintf("%s + %s", p.operand(x), p.typed(v.Args[1]))
		}
		return fmt.Sprintf("%s + (i64)(%s * %d)", p.operand(x), p.operand(v.Args[1]), v.Aux)
	case kir.Call, kir.FMA, kir.MulHigh:
		return fmt.Sprintf("%s(%s)", p.function(v), list(v.Args, p.text))
	}
	y, operand := v.Args[1], p.operand
	if signMatters(v) {
		operand = p.typed
	}
	a, b := operand(x), operand(y)
	if t.Size() < 4 && (kir.Add <= v.Op && v.Op <= kir.Mul || v.Op == kir.Shl) { // C would promote them to int, which can overflow
		return cast(fmt.Sprintf("wrapped((u32)%s %s %s)", a, operators[v.Op], b))
	}
	e := fmt.Sprintf("%s %s %s", a, operators[v.Op], b)
	switch {
	case v.Op == kir.Min || v.Op == kir.Max:
		return fmt.Sprintf("%s ? %s : %s", e, p.operand(x), p.operand(y))
	case t.IsInteger() && (t.Size() < 4 || signMatters(v)):
		return cast(e)
	}
	return e
}

// truncation returns the type through which a float is converted to the integer t, as Go does on amd64.
func truncation(t kir.Type) kir.Type {
	switch {
	case t == kir.U64:
		return t
	case t == kir.U32 || t == kir.I64:
		return kir.I64
	}
	return kir.I32
}

// function returns the name of the prelude's function for v.
func (p *printer) function(v *kir.Value) string {
	switch {
	case v.Op == kir.Call && v.Type.IsFloat():
		return fmt.Sprintf(p.library, v.Text, v.Type)
	case v.Op == kir.Call:
		return fmt.Sprintf("%s_%s", v.Text, v.Type)
	}
	return fmt.Sprintf("%s_%s", v.Op, v.Type)
}

// element returns the lvalue of type t at an address.
func (p *printer) element(address *kir.Value, t kir.Type) string {
	if p.inline[address] && address.Op == kir.Offset && address.Aux == int64(t.Size()) {
		return fmt.Sprintf("((%s *)%s)[%s]", storage(t), p.operand(address.Args[0]), p.typed(address.Args[1]))
	}
	return fmt.Sprintf("*(%s *)%s", storage(t), p.operand(address))
}

func list(values []*kir.Value, text func(*kir.Value) string) string {
	var items []string
	for _, v := range values {
		items = append(items, text(v))
	}
	return strings.Join(items, ", ")
}

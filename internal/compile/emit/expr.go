package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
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
		return strconv.FormatBool(v.Int() != 0)
	case t == kir.Ptr:
		return "(ptr)0"
	case t.IsFloat():
		x := v.Float()
		if math.IsInf(x, 0) || math.IsNaN(x) {
			return fmt.Sprintf("%s_from_bits(%#xull)", t, uint64(v.Int()))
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
		return group(fmt.Sprintf("%dull", v.Int()))
	case t.Size() == 4:
		return group(fmt.Sprintf("%du", v.Int()))
	}
	return fmt.Sprintf("%du", v.Type.Unsigned().Wrap(v.Int()))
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

// text returns the expression for v.
func (p *printer) text(v *kir.Value) string {
	switch {
	case v.Op == kir.Const:
		return literal(v)
	case p.inline[v]:
		return p.expr(v)
	case v.Op == kir.Builtin && p.names[v] == "":
		return p.places[v.Place()]
	}
	return p.names[v]
}

func (p *printer) operand(v *kir.Value) string { return group(p.text(v)) }

// typed returns v as its own type, signed if that is.
func (p *printer) typed(v *kir.Value) string {
	switch {
	case !v.Type.IsSigned():
		return p.operand(v)
	case v.Op == kir.Const && v.Int() > math.MinInt32 && v.Type.Size() < 8:
		return group(fmt.Sprint(v.Int()))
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
		return v.Is(kir.NoWrap)
	}
	return false
}

// infix applies the operator of v to its operands.
func (p *printer) infix(v *kir.Value) string {
	operand := p.operand
	if signMatters(v) {
		operand = p.typed
	}
	return fmt.Sprintf("%s %s %s", operand(v.Args[0]), operators[v.Op], operand(v.Args[1]))
}

// expr returns the expression that computes the pure value v.
func (p *printer) expr(v *kir.Value) string {
	t, x := v.Type, v.Args[0]
	cast := func(e string) string { return fmt.Sprintf("(%s)%s", storage(t), group(e)) }
	if v.Op.Transparent() {
		return p.text(x)
	}
	switch v.Op {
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
			return cast(fmt.Sprintf("(%s)%s", t.Truncation(), p.operand(x)))
		}
		return fmt.Sprintf("(%s)%s", storage(t), p.typed(x))
	case kir.Bitcast:
		if t.IsFloat() {
			return fromBits(t, p.bits(x))
		}
		return cast(p.bits(x))
	case kir.Offset:
		if v.Bytes() == 1 {
			return fmt.Sprintf("%s + %s", p.operand(x), p.typed(v.Args[1]))
		}
		return fmt.Sprintf("%s + (i64)(%s * %d)", p.operand(x), p.operand(v.Args[1]), v.Bytes())
	}
	switch {
	case operators[v.Op] == "":
		return fmt.Sprintf("%s_%s(%s)", v.Op, v.Type, list(v.Args, p.text)) // the prelude has it
	case t.Size() < 4 && (v.Op == kir.Add || v.Op == kir.Sub || v.Op == kir.Mul || v.Op == kir.Shl): // C would promote them to int, which can overflow
		return cast("wrapped((u32)" + p.infix(v) + ")")
	case v.Op == kir.Min || v.Op == kir.Max:
		return fmt.Sprintf("%s ? %s : %s", p.infix(v), p.operand(x), p.operand(v.Args[1]))
	case t.IsInteger() && (t.Size() < 4 || signMatters(v)):
		return cast(p.infix(v))
	}
	return p.infix(v)
}

// element returns the lvalue of type t at an address.
func (p *printer) element(address *kir.Value, t kir.Type) string {
	if p.inline[address] && address.Op == kir.Offset && address.Bytes() == t.Size() {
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

package emit

import (
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// Vectors are GNU C's. As with scalars, integers are held as unsigned. The bits of a mask's lane are all set or all clear.

// lane returns the type of one lane of a vector of t.
func (p *printer) lane(t kir.Type) kir.Type {
	switch t = t.Lane(); {
	case t == kir.Bool:
		return p.maskLane
	case t.IsFloat():
		return t
	}
	return t.Unsigned()
}

func vectorType(t kir.Type) string {
	switch {
	case t.Lane() == kir.Bool:
		return "mask"
	case t.IsFloat():
		return t.Vector().String()
	}
	return t.Unsigned().Vector().String()
}

func reinterpret(t kir.Type, x string) string { return fmt.Sprintf("(%s)%s", t.Vector(), group(x)) }

func (p *printer) blend(t kir.Type, mask, x, y string) string {
	return fmt.Sprintf("(%s)blend(%s, %s, %s, %s)", vectorType(t), p.lane(t).Signed(), mask, x, y)
}

func (p *printer) splat(t kir.Type, x string) string {
	if t.Lane() == kir.Bool {
		x = "-(i64)" + group(x)
	}
	return fmt.Sprintf("splat(%s, %s)", p.lane(t), x)
}

// vectorExpr returns the expression that computes the pure vector v.
func (p *printer) vectorExpr(v *kir.Value) string {
	t, x := v.Type, v.Args[0]
	arg := func(i int) string { return p.operand(v.Args[i]) }
	switch v.Op {
	case kir.Splat:
		return p.splat(t, p.text(x))
	case kir.Not:
		return "~" + arg(0)
	case kir.Neg:
		return "-" + arg(0)
	case kir.Bitcast:
		return reinterpret(p.lane(t), arg(0))
	case kir.Convert:
		return p.convertVector(t.Lane(), x.Type.Lane(), p.typed(x))
	case kir.Select:
		switch {
		case !x.Type.IsVector():
			return fmt.Sprintf("%s ? %s : %s", arg(0), arg(1), arg(2))
		case p.inline[x] && x.Op.Compares(): // narrow lanes need not go through a wide mask
			return p.blend(t, p.infix(x), arg(1), arg(2))
		}
		return p.blend(t, arg(0), arg(1), arg(2))
	case kir.Offset:
		return fmt.Sprintf("%s + %s * %d", arg(0), arg(1), v.Bytes())
	case kir.Permute:
		order := strings.ReplaceAll(fmt.Sprint(v.Aux), " ", ", ")
		return fmt.Sprintf("permute(%s, %s, %s, %s)", p.lane(t).Signed(), arg(0), arg(1), order)
	case kir.MulWide:
		return fmt.Sprintf("mul_wide(%s)", list(v.Args, p.text))
	case kir.Min, kir.Max:
		return p.blend(t, p.infix(v), arg(0), arg(1))
	}
	switch {
	case operators[v.Op] == "":
		return p.laneWise(v)
	case v.Op.Compares():
		return fmt.Sprintf("convert(%s, %s)", p.maskLane, p.infix(v))
	case signMatters(v):
		return reinterpret(p.lane(t), p.infix(v))
	}
	return p.infix(v)
}

// laneWise returns a call of the prelude's function for v, which for integers takes one lane at a time.
func (p *printer) laneWise(v *kir.Value) string {
	if v.Type.IsFloat() {
		return fmt.Sprintf("%s_%s(%s)", v.Op, v.Type, list(v.Args, p.text))
	}
	return fmt.Sprintf("map%d(%s, %s_%s, %s)", len(v.Args), p.lane(v.Type), v.Op, v.Type.Lane(), list(v.Args, p.text))
}

// convertVector converts x, whose lanes have their own type. Integers change size one doubling at a time,
// since gcc falls back to scalars for more.
func (p *printer) convertVector(to, from kir.Type, x string) string {
	step := func(t kir.Type) { x, from = fmt.Sprintf("convert(%s, %s)", t, x), t }
	resize := func(size int) {
		for from.Size() < size {
			step(kir.Integer(from.Size()*2, from.IsSigned()))
		}
		for from.Size() > size {
			step(kir.Integer(from.Size()/2, from.IsSigned()))
		}
	}
	switch {
	case from == kir.Bool:
		x, from = "-"+x, p.maskLane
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
	return reinterpret(p.lane(to), x)
}

// moves names the prelude's functions that load and store vectors.
var moves = map[kir.Op]string{
	kir.Load: "load", kir.LoadMasked: "load_masked",
	kir.Store: "store", kir.StoreMasked: "store_masked", kir.StoreStreaming: "stream",
}

// move returns the expression that loads or stores a vector. The prelude moves every type as an unsigned integer.
func (p *printer) move(s *kir.Value) string {
	bits, args := s.Accessed().Lane().Unsigned(), make([]string, len(s.Args))
	for i, a := range s.Args {
		args[i] = p.text(a)
	}
	switch {
	case s.Is(kir.Prefetch):
		args[0] = "prefetched(" + args[0] + ")"
	case s.Op == kir.StoreStreaming:
		p.streams, args = true, append(args, fmt.Sprint(s.Aux))
	}
	if s.Op.Writes() {
		args[1] = reinterpret(bits, args[1])
	}
	call := fmt.Sprintf("%s_%s(%s)", moves[s.Op], bits, strings.Join(args, ", "))
	if s.Op.Reads() {
		return reinterpret(p.lane(s.Type), call)
	}
	return call
}

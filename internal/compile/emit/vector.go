package emit

import (
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// Vectors are GNU C's. As with scalars, integers are held as unsigned. A mask fills a register, and each lane's bits are all set or all clear.

// held returns the type of the vector that holds a t.
func held(t kir.Type) kir.Type {
	switch {
	case t.Lane() == kir.Bool && t.IsLong():
		return kir.I32.Like(t)
	case t.Lane() == kir.Bool:
		return kir.I64.Like(t)
	case t.IsFloat():
		return t
	}
	return t.Unsigned()
}

func reinterpret(t kir.Type, x string) string { return fmt.Sprintf("(%s)%s", t, group(x)) }

// blend chooses between two vectors of type t, by a mask whose lanes are those of the given type.
func (p *printer) blend(t, maskType kir.Type, mask, x, y string) string {
	signed := held(t).Signed()
	mask = p.convertVector(signed, held(maskType).Signed(), reinterpret(held(maskType).Signed(), mask))
	return fmt.Sprintf("(%s)blend(%s, %s, %s, %s)", held(t), signed, mask, x, y)
}

func splat(t kir.Type, x string) string {
	if t.Lane() == kir.Bool {
		x = "-(i64)" + group(x)
	}
	return fmt.Sprintf("splat(%s, %s, %s)", held(t), held(t).Lane(), x)
}

// maskBits returns the expression that has a bit for each lane of a mask.
func (p *printer) maskBits(mask *kir.Value) string {
	return fmt.Sprintf("bits_%s(%s)", mask.Type, p.text(mask))
}

// vectorExpr returns the expression that computes the pure vector v.
func (p *printer) vectorExpr(v *kir.Value) string {
	t, x := v.Type, v.Args[0]
	arg := func(i int) string { return p.operand(v.Args[i]) }
	switch v.Op {
	case kir.Splat:
		return splat(t, p.text(x))
	case kir.Not:
		return "~" + arg(0)
	case kir.Neg:
		return "-" + arg(0)
	case kir.Bitcast:
		return reinterpret(held(t), arg(0))
	case kir.Convert:
		return p.convertVector(t, x.Type, p.typed(x))
	case kir.Select:
		switch {
		case !x.Type.IsVector():
			return fmt.Sprintf("%s ? %s : %s", arg(0), arg(1), arg(2))
		case p.inline[x] && x.Op.Compares(): // narrow lanes need not go through a wide mask
			return p.blend(t, x.Args[0].Type, p.infix(x), arg(1), arg(2))
		}
		return p.blend(t, x.Type, arg(0), arg(1), arg(2))
	case kir.Offset:
		return fmt.Sprintf("%s + %s * %d", arg(0), arg(1), v.Bytes())
	case kir.Permute:
		order := strings.ReplaceAll(fmt.Sprint(v.Aux), " ", ", ")
		return fmt.Sprintf("permute(%s, %s, %s, %s)", held(t).Signed(), arg(0), arg(1), order)
	case kir.Half: // the conversions change only a mask
		return fmt.Sprintf("convert(%s, half(%s, %d, %s))", held(t), held(x.Type).Lane().Vector(), v.Index(), arg(0))
	case kir.Join:
		return fmt.Sprintf("join(%s, convert(%[1]s, %s), convert(%[1]s, %[3]s))", held(t).Lane().Vector(), arg(0), arg(1))
	case kir.MulWide:
		return fmt.Sprintf("mul_wide(%s)", list(v.Args, p.text))
	case kir.Min, kir.Max:
		return p.blend(t, t, p.infix(v), arg(0), arg(1))
	}
	switch {
	case operators[v.Op] == "":
		return p.laneWise(v)
	case v.Op.Compares():
		return fmt.Sprintf("convert(%s, %s)", held(t), p.infix(v))
	case signMatters(v):
		return reinterpret(held(t), p.infix(v))
	}
	return p.infix(v)
}

// laneWise returns a call of the prelude's function for v, which for integers takes one lane at a time.
func (p *printer) laneWise(v *kir.Value) string {
	if v.Type.IsFloat() {
		return fmt.Sprintf("%s_%s(%s)", v.Op, v.Type, list(v.Args, p.text))
	}
	return fmt.Sprintf("map%d(%s, %s_%s, %s)", len(v.Args), held(v.Type), v.Op, v.Type.Lane(), list(v.Args, p.text))
}

// convertVector converts x, whose lanes have their own type. Integers change size one doubling at a time, or two by the prelude's widen,
// since gcc falls back to scalars for more.
func (p *printer) convertVector(to, from kir.Type, x string) string {
	step := func(t kir.Type) { x, from = fmt.Sprintf("convert(%s, %s)", t.Like(to), x), t }
	resize := func(size int) {
		if signed := from.IsSigned(); 4*from.Size() <= size {
			instruction := "vpmov" + map[bool]string{false: "zx", true: "sx"}[signed] + map[int]string{1: "bd", 2: "wq"}[from.Size()]
			halfway, wide := kir.Integer(2*from.Size(), signed), kir.Integer(4*from.Size(), signed)
			x, from = fmt.Sprintf("widen(%s, %q, %s, %s)", wide.Like(to), instruction, halfway.Like(to), x), wide
		}
		for from.Size() < size {
			step(kir.Integer(from.Size()*2, from.IsSigned()))
		}
		if size < min(from.Size(), 4) && p.Target.VectorBytes == 32 { // AVX2 cannot narrow, but can shuffle bytes
			lanes := p.Target.VectorBytes / held(kir.Bool.Like(to)).Size()
			order := make([]string, lanes*from.Size())
			for i := range order {
				order[i] = fmt.Sprint((i/size*from.Size() + i%size) % len(order))
			}
			from = kir.Integer(size, false)
			x = fmt.Sprintf("low_bytes(%s, %s, %s)", from.Like(to), x, strings.Join(order, ", "))
		}
		for from.Size() > size {
			step(kir.Integer(from.Size()/2, from.IsSigned()))
		}
	}
	switch {
	case from.Lane() == kir.Bool:
		x, from = "-"+x, held(from)
	case from.IsFloat() && to.IsInteger():
		step(to.Lane().Truncation())
	}
	if to.IsFloat() {
		if from.Size() < 4 {
			resize(4)
		}
		step(to)
		return x
	}
	resize(to.Size())
	return reinterpret(held(to), x)
}

// moves names the prelude's functions that load and store vectors.
var moves = map[kir.Op]string{
	kir.Load: "load", kir.LoadMasked: "load_masked",
	kir.Store: "store", kir.StoreMasked: "store_masked", kir.StoreStreaming: "stream",
}

// move returns the expression that loads or stores a vector. The prelude moves every type as an unsigned integer.
func (p *printer) move(s *kir.Value) string {
	bits, args := s.Accessed().Unsigned(), make([]string, len(s.Args))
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
		return reinterpret(held(s.Type), call)
	}
	return call
}

package analysis

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// An Affine form is an address or an integer as a sum of terms, modulo 2⁶⁴.
type Affine []Term

// A Term is Factor × Scale × Unknown, in which the launch fixes the scale and the kernel computes the unknown. Either may be nil, for 1.
type Term struct {
	Factor         int64
	Scale, Unknown *kir.Value
}

// plus returns a + t, which may share the storage of a.
func (a Affine) plus(t Term) Affine {
	i := slices.IndexFunc(a, func(u Term) bool { return u.Scale == t.Scale && u.Unknown == t.Unknown })
	switch {
	case i < 0 && t.Factor != 0:
		return append(a, t)
	case i < 0:
	case a[i].Factor+t.Factor == 0:
		return slices.Delete(a, i, i+1)
	default:
		a[i].Factor += t.Factor
	}
	return a
}

// A Reference is an access to memory by a body.
type Reference struct {
	*kir.Value
	Region *kir.Value   // the pointer that its address is based on
	Offset Affine       // in bytes. Where it can be, each unknown is a coordinate or the counter of a loop
	Loops  []*kir.Value // around it, from the outermost
}

// References lists those of a body, in order.
func References(body *kir.Func) (all []Reference) {
	l := linearizer{scales: kir.NewBuilder(), fixed: fixedByLaunch(), whole: func(v *kir.Value) bool { return v.Op == kir.Within }}
	var scan func(b *kir.Block, loops []*kir.Value)
	scan = func(b *kir.Block, loops []*kir.Value) {
		for i := 0; b != nil && i < len(b.Stmts); i++ {
			s, inner := b.Stmts[i], loops
			if s.Op.Accesses() {
				region := s.Args[0].Base()
				offset := slices.DeleteFunc(l.form(s.Args[0]), func(t Term) bool { return t.Scale == region || t.Unknown == region })
				all = append(all, Reference{s, region, offset, loops})
			} else if s.Op == kir.Loop {
				inner = append(slices.Clip(loops), s)
			}
			scan(s.Body, inner)
			scan(s.Else, inner)
		}
	}
	scan(body.Body, nil)
	return all
}

// fixedByLaunch returns the test of whether a value is computed from constants and Params alone.
func fixedByLaunch() (fixed func(*kir.Value) bool) {
	known := map[*kir.Value]bool{}
	return func(v *kir.Value) bool {
		is, ok := known[v]
		if !ok {
			is = v.Op == kir.Const || v.Op == kir.Param ||
				v.Pin == 0 && !v.Op.Leaf() && !slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return !fixed(a) })
			known[v] = is
		}
		return is
	}
}

// A linearizer finds affine forms.
type linearizer struct {
	scales *kir.Builder          // makes the products of scales, so that equal ones are one value
	fixed  func(*kir.Value) bool // it can be a scale
	whole  func(*kir.Value) bool // it is not to be taken apart
}

// mostParts bounds the values that one is taken apart into. A sum that shares its operands could have exponentially many.
const mostParts = 256

func (l *linearizer) form(v *kir.Value) (form Affine) {
	parts := 0
	var add func(v *kir.Value, factor int64, scale *kir.Value)
	times := func(scale, v *kir.Value) *kir.Value {
		if scale == nil {
			return v
		}
		return l.scales.Pure(kir.Mul, kir.I64, nil, scale, v)
	}
	add = func(v *kir.Value, factor int64, scale *kir.Value) {
		var x, y *kir.Value
		if len(v.Args) > 0 {
			x, y = v.Args[0], v.Args[len(v.Args)-1]
		}
		op := v.Op
		if parts++; parts > mostParts || l.whole(v) {
			op = kir.Phi // which is not taken apart
		}
		switch {
		case op == kir.Const:
			form = form.plus(Term{factor * v.Int(), scale, nil})
		case op == kir.Offset:
			add(x, factor, scale)
			add(y, factor*int64(v.Bytes()), scale)
		case op == kir.Add:
			add(x, factor, scale)
			add(y, factor, scale)
		case op == kir.Sub:
			add(x, factor, scale)
			add(y, -factor, scale)
		case op == kir.Neg:
			add(x, -factor, scale)
		case op.Transparent() && op != kir.Scratch, op == kir.Convert && x.Type.IsInteger() && x.Type.Size() == 8:
			add(x, factor, scale)
		case op == kir.Mul && y.Op == kir.Const:
			add(x, factor*y.Int(), scale)
		case op == kir.Shl && y.Op == kir.Const:
			add(x, factor<<y.Int(), scale)
		case op == kir.Mul && l.fixed(y):
			add(x, factor, times(scale, y))
		case op == kir.Mul && l.fixed(x):
			add(y, factor, times(scale, x))
		case l.fixed(v):
			form = form.plus(Term{factor, times(scale, v), nil})
		default:
			form = form.plus(Term{factor, scale, v})
		}
	}
	add(v, 1, nil)
	return form
}

// Distances tells how far apart addresses are, where that is a constant.
type Distances struct {
	linearizer
	forms map[*kir.Value]Affine
}

// NewDistances returns one that knows no address yet.
func NewDistances() *Distances {
	never := func(*kir.Value) bool { return false }
	return &Distances{linearizer{fixed: never, whole: never}, map[*kir.Value]Affine{}}
}

// Between returns q - p, in bytes.
func (d *Distances) Between(p, q *kir.Value) (bytes int64, constant bool) {
	for _, address := range [...]*kir.Value{p, q} {
		if d.forms[address] == nil {
			d.forms[address] = d.form(address)
		}
	}
	difference := slices.Clone(d.forms[q])
	for _, t := range d.forms[p] {
		difference = difference.plus(Term{-t.Factor, nil, t.Unknown})
	}
	for _, t := range difference {
		if t.Unknown != nil {
			return 0, false
		}
		bytes = t.Factor
	}
	return bytes, true
}

package pass

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// addresses regroups the sum that is each address, so that it adds what varies in an outer loop before what varies in an inner one,
// and its constant last. The start of a row is then computed outside the loop along it, and neighbours differ only in a displacement.
func addresses(f *kir.Func, _ *Context) *kir.Func {
	var loops []*kir.Value // around the statement
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Loop:
			loops = append(loops, v)
			defer func() { loops = loops[:len(loops)-1] }()
			return r.Copy(v), true
		case !v.Op.Accesses():
			return nil, false
		}
		sum := addressSum{loops: loops}
		sum.addPointer(v.Args[0])
		access := r.Copy(v)
		access.Args[0] = sum.build(r)
		return access, true
	}
	return r.Rewrite(f)
}

// An addressSum is base + Σ value × bytes + constant. All of it wraps round, so any order gives the same result.
type addressSum struct {
	loops    []*kir.Value
	base     *kir.Value
	terms    []addressTerm
	constant int64
}

type addressTerm struct {
	value *kir.Value
	bytes int64
	depth int
}

// deepestSum bounds the search for terms. Operands may be shared, so there can be exponentially many.
const deepestSum = 6

// depth counts the loops around the access in which v varies.
func (s *addressSum) depth(v *kir.Value) (n int) {
	for n < len(s.loops) && v.Pin >= s.loops[n].ID {
		n++
	}
	return n
}

func (s *addressSum) addPointer(p *kir.Value) {
	for ; p.Op == kir.Offset; p = p.Args[0] {
		s.add(p.Args[1], int64(p.Bytes()), deepestSum)
	}
	s.base = p
}

func (s *addressSum) add(v *kir.Value, bytes int64, levels int) {
	for v.Op == kir.Within || v.Op == kir.Proved {
		v = v.Args[0]
	}
	switch opens := levels > 0 && len(v.Args) == 2; {
	case v.Op == kir.Const:
		s.constant += v.Int() * bytes
	case opens && v.Op == kir.Add:
		s.add(v.Args[0], bytes, levels-1)
		s.add(v.Args[1], bytes, levels-1)
	case opens && v.Op == kir.Sub:
		s.add(v.Args[0], bytes, levels-1)
		s.add(v.Args[1], -bytes, levels-1)
	case opens && v.Op == kir.Mul && v.Args[1].Op == kir.Const:
		s.add(v.Args[0], bytes*v.Args[1].Int(), levels-1)
	default:
		if i := slices.IndexFunc(s.terms, func(t addressTerm) bool { return t.value == v }); i >= 0 {
			s.terms[i].bytes += bytes
		} else {
			s.terms = append(s.terms, addressTerm{v, bytes, s.depth(v)})
		}
	}
}

// build returns the address, with one Offset for each depth. A term that is subtracted comes after those of its depth that are added.
func (s *addressSum) build(r *kir.Rewriter) *kir.Value {
	terms := slices.DeleteFunc(s.terms, func(t addressTerm) bool { return t.bytes == 0 })
	slices.SortFunc(terms, func(a, b addressTerm) int {
		return cmp.Or(a.depth-b.depth, cmp.Compare(b.bytes>>63, a.bytes>>63), a.value.ID-b.value.ID)
	})
	p := r.Value(s.base)
	for len(terms) > 0 {
		n, shift := 0, 3
		for ; n < len(terms) && terms[n].depth == terms[0].depth; n++ {
			shift = min(shift, bits.TrailingZeros64(uint64(terms[n].bytes)))
		}
		index := r.Int(0)
		for _, t := range terms[:n] {
			op, factor := kir.Add, t.bytes>>shift
			if factor < 0 {
				op, factor = kir.Sub, -factor
			}
			index = r.Op(op, index, r.Op(kir.Mul, r.Value(t.value), r.Const(kir.I64, factor)))
		}
		p, terms = r.Offset(p, index, 1<<shift), terms[n:]
	}
	return r.Offset(p, r.Const(kir.I64, s.constant), 1)
}

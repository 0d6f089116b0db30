package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A polynomial is an index or an address, modulo 2⁶⁴, as a sum of monomials. They are in order, and no coefficient is 0.
// Values that differ only in how their sums and products are grouped have the same one.
type polynomial []monomial

// A monomial is a coefficient times a few values, which are in falling order of their IDs.
type monomial struct {
	coefficient int64
	factors     [highestDegree]*kir.Value
}

// These bound the size of a polynomial. A value that would need more is not taken apart.
const mostMonomials, highestDegree = 32, 4

func (m monomial) compare(n monomial) int {
	id := func(v *kir.Value) int {
		if v == nil {
			return 0
		}
		return v.ID
	}
	return slices.CompareFunc(m.factors[:], n.factors[:], func(a, b *kir.Value) int { return id(a) - id(b) })
}

// plus returns p + scale × q.
func (p polynomial) plus(q polynomial, scale int64) (sum polynomial) {
	for _, m := range q {
		for len(p) > 0 && p[0].compare(m) < 0 {
			sum, p = append(sum, p[0]), p[1:]
		}
		if m.coefficient *= scale; len(p) > 0 && p[0].factors == m.factors {
			m.coefficient, p = m.coefficient+p[0].coefficient, p[1:]
		}
		if m.coefficient != 0 {
			sum = append(sum, m)
		}
	}
	return append(sum, p...)
}

// times returns the product, unless that has a monomial of too many values.
func (p polynomial) times(q polynomial) (product polynomial, ok bool) {
	for _, m := range p {
		for _, n := range q {
			factors := slices.DeleteFunc(append(m.factors[:], n.factors[:]...), func(v *kir.Value) bool { return v == nil })
			term := monomial{coefficient: m.coefficient}
			slices.SortFunc(factors, func(a, b *kir.Value) int { return b.ID - a.ID })
			if copy(term.factors[:], factors) < len(factors) {
				return nil, false
			}
			product = product.plus(polynomial{term}, n.coefficient)
		}
	}
	return product, true
}

// constant splits that off p.
func (p polynomial) constant() (c int64, rest polynomial) {
	if len(p) > 0 && p[0].factors[0] == nil {
		return p[0].coefficient, p[1:]
	}
	return 0, p
}

// polynomials finds those of pointers and of signed integers.
type polynomials struct{ known kir.Map[polynomial] }

func (all *polynomials) of(v *kir.Value) polynomial {
	v = unwidened(v)
	p, ok := all.known.Lookup(v)
	if !ok {
		if p, ok = all.expand(v); !ok || len(p) > mostMonomials {
			p = polynomial{{1, [highestDegree]*kir.Value{v}}}
		}
		all.known.Set(v, p)
	}
	return p
}

func (all *polynomials) expand(v *kir.Value) (_ polynomial, ok bool) {
	switch {
	case v.Op == kir.Const:
		return polynomial{}.plus(polynomial{{coefficient: 1}}, v.Int()), true
	case v.Op == kir.Offset:
		return all.of(v.Args[0]).plus(all.of(v.Args[1]), int64(v.Bytes())), true
	case !isExact(v):
		return nil, false
	case v.Op == kir.Mul:
		return all.of(v.Args[0]).times(all.of(v.Args[1]))
	case v.Op == kir.Sub:
		return all.of(v.Args[0]).plus(all.of(v.Args[1]), -1), true
	}
	return all.of(v.Args[0]).plus(all.of(v.Args[1]), 1), true
}

// unwidened returns the I32 that v extends, or else v.
func unwidened(v *kir.Value) *kir.Value {
	if v.Op == kir.Convert && v.Type == kir.I64 && v.Args[0].Type == kir.I32 {
		return v.Args[0]
	}
	return v
}

// isExact reports whether v is a sum, a difference or a product that wraps no sooner than an address does.
func isExact(v *kir.Value) bool {
	return (v.Op == kir.Add || v.Op == kir.Sub || v.Op == kir.Mul) && (v.Type == kir.I64 || v.Is(kir.NoWrap))
}

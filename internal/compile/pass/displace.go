package pass

import (
	"fmt"
	"maps"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// displace moves the constants in an address to its end, where an instruction can add them for nothing. Neighbouring elements
// then share the rest, and can be seen to be neighbours.
//
// A constant cannot simply be taken out of the middle of a sum of 32 bits, since what is left may overflow. So an access is
// written relative to an earlier one that has the same terms.
func displace(f *kir.Func, _ *Context) *kir.Func {
	relative := map[*kir.Value]displacement{}
	findAnchors(f.Body, map[string]displacement{}, relative)
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if d, ok := relative[v]; ok {
			c := r.Copy(v)
			c.Args[0] = displaced(r.Builder, r.Value(d.from), d.bytes)
			return c, true
		}
		if v.Op != kir.Offset || v.Type.IsVector() {
			return nil, false
		}
		p, bytes := r.Value(v.Args[0]).Displacement()
		i, scale, more := peel(r.Value(v.Args[1]), int64(v.Bytes()))
		return displaced(r.Builder, r.Offset(p, r.Convert(kir.I64, i), int(scale)), bytes+more), true
	}
	return r.Rewrite(f)
}

const (
	// largestScale keeps a product with an index one of 32 bits by 32.
	largestScale = 1<<31 - 1
	// deepestTerm bounds the operations of an index that are taken apart.
	deepestTerm = 8
)

// A displacement gives an address as so many bytes from another.
type displacement struct {
	from  *kir.Value
	bytes int64
}

func displaced(b *kir.Builder, p *kir.Value, bytes int64) *kir.Value {
	p, more := p.Displacement()
	return b.Offset(p, b.Const(kir.I64, bytes+more), 1)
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

// peel takes the outermost constants off an index of the given scale.
func peel(i *kir.Value, scale int64) (rest *kir.Value, restScale, bytes int64) {
	for i = unwidened(i); isExact(i) && i.Args[1].Op == kir.Const; i = unwidened(i.Args[0]) {
		switch c := i.Args[1].Int(); {
		case i.Op == kir.Add:
			bytes += c * scale
		case i.Op == kir.Sub:
			bytes -= c * scale
		case scale*c <= 0 || scale*c > largestScale:
			return i, scale, bytes
		default:
			scale *= c
		}
	}
	return i, scale, bytes
}

// findAnchors adds to relative each access in b that comes after another with the same terms. The anchors say, for the terms of each
// access on the way to b, where their sum is.
func findAnchors(b *kir.Block, anchors map[string]displacement, relative map[*kir.Value]displacement) {
	if b == nil {
		return
	}
	for _, s := range b.Stmts {
		findAnchors(s.Body, anchors, relative)
		findAnchors(s.Else, anchors, relative)
		if !s.Op.Accesses() {
			continue
		}
		terms, bytes := termsOf(s.Args[0])
		if a, ok := anchors[terms]; ok {
			relative[s] = displacement{a.from, a.bytes + bytes}
		} else {
			anchors[terms] = displacement{s.Args[0], -bytes}
			defer delete(anchors, terms)
		}
	}
}

// termsOf returns the address p as a sum of multiples of values, in a form that is the same for equal sums, and a constant.
func termsOf(p *kir.Value) (terms string, bytes int64) {
	factors := map[int]int64{p.Base().ID: 1}
	var add func(v *kir.Value, scale int64, depth int)
	add = func(v *kir.Value, scale int64, depth int) {
		switch v = unwidened(v); {
		case v.Op == kir.Const:
			bytes += v.Int() * scale
		case depth == 0 || !isExact(v) || v.Op == kir.Mul && v.Args[1].Op != kir.Const:
			factors[v.ID] += scale
		case v.Op == kir.Mul:
			add(v.Args[0], scale*v.Args[1].Int(), depth-1)
		case v.Op == kir.Add:
			add(v.Args[0], scale, depth-1)
			add(v.Args[1], scale, depth-1)
		default:
			add(v.Args[0], scale, depth-1)
			add(v.Args[1], -scale, depth-1)
		}
	}
	for ; p.Op == kir.Offset; p = p.Args[0] {
		add(p.Args[1], int64(p.Bytes()), deepestTerm)
	}
	for _, id := range slices.Sorted(maps.Keys(factors)) {
		terms += fmt.Sprintf("%d*%d+", factors[id], id)
	}
	return terms, bytes
}

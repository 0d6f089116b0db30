package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

const (
	// largestScale keeps a product with an index one of 32 bits by 32.
	largestScale = 1<<31 - 1
	// farthestAnchor is how many accesses back one is sought that differs by a constant, and farthestStride one that differs by a
	// stride. The latter saves less, for which its address is worth keeping in registers less long.
	farthestAnchor, farthestStride = 128, 32
)

// displace moves the constants in an address to its end, where an instruction can add them for nothing. Neighbouring elements
// then share the rest, and can be seen to be neighbours. An element that is a stride from another costs one instruction.
//
// A term cannot simply be taken out of the middle of a sum of 32 bits, since what is left may overflow. So an access is
// written relative to an earlier one, its anchor.
func displace(f *kir.Func, _ *Context) *kir.Func {
	a := anchors{found: map[*kir.Value]displacement{}}
	a.find(f.Body, nil)
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if d, ok := a.found[v]; ok {
			p, bytes := r.Value(d.anchor).Args[0].Displacement()
			if stride := d.stride.factors[0]; stride != nil {
				p = r.Offset(p, r.Convert(kir.I64, r.Value(stride)), int(d.stride.coefficient))
			}
			c := r.Copy(v)
			c.Args[0] = r.Offset(p, r.Const(kir.I64, bytes+d.bytes), 1)
			return c, true
		}
		if v.Op != kir.Offset || v.Type.IsVector() {
			return nil, false
		}
		p, bytes := r.Value(v.Args[0]).Displacement()
		i, scale, more := peel(r.Value(v.Args[1]), int64(v.Bytes()))
		if i.Op == kir.Const {
			more += i.Int() * scale
		} else {
			p = r.Offset(p, r.Convert(kir.I64, i), int(scale))
		}
		return r.Offset(p, r.Const(kir.I64, bytes+more), 1), true
	}
	return r.Rewrite(f)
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

// A displacement gives an address relative to that of an access.
type displacement struct {
	anchor *kir.Value
	stride monomial // of one value, or none
	bytes  int64
}

type anchors struct {
	polynomials
	found map[*kir.Value]displacement
}

// find looks for the anchors of the accesses in b, among those that have run on every way to them.
func (a *anchors) find(b *kir.Block, earlier []*kir.Value) {
	if b == nil {
		return
	}
	outside := len(earlier)
	for _, s := range b.Stmts {
		a.find(s.Body, earlier)
		a.find(s.Else, earlier)
		if s.Op.Accesses() {
			a.choose(s, earlier[max(len(earlier)-farthestAnchor, 0):], min(len(earlier)-outside, farthestStride))
			earlier = append(earlier, s)
		}
	}
}

// choose takes the latest access that differs from s by a constant, or else by a stride, if that is among the last so many.
func (a *anchors) choose(s *kir.Value, earlier []*kir.Value, near int) {
	for i, anchor := range slices.Backward(earlier) {
		if anchor.Args[0].Base() != s.Args[0].Base() {
			continue
		}
		bytes, rest := a.of(s.Args[0]).plus(a.of(anchor.Args[0]), -1).constant()
		if len(rest) == 0 {
			a.found[s] = displacement{anchor: anchor, bytes: bytes}
			return
		}
		if _, has := a.found[s]; !has && len(earlier)-i <= near && len(rest) == 1 && isStride(rest[0]) {
			a.found[s] = displacement{anchor, rest[0], bytes}
		}
	}
}

// isStride reports whether m is a multiple of an integer that is the same throughout a launch.
func isStride(m monomial) bool {
	v := m.factors[0]
	if v.Op == kir.Convert {
		v = v.Args[0]
	}
	return v.Op == kir.Param && v.Type.IsInteger() && m.factors[1] == nil && 0 < m.coefficient && m.coefficient <= largestScale
}

package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// split makes every vector fit a register, in a kernel whose width is that of 32-bit lanes. A vector of 64 bits becomes two halves,
// and any other a long vector.
func split(f *kir.Func, c *Context) *kir.Func {
	if 8*f.Width <= c.Target.VectorBytes {
		return f
	}
	s := splitter{half: f.Width / 2, halves: map[*kir.Value]pair{}}
	s.Replace = s.replace
	f = s.Rewrite(f)
	f.Width = s.half
	return f
}

type splitter struct {
	kir.Rewriter
	half   int
	halves map[*kir.Value]pair // of the vectors of 64 bits
}

type pair = [2]*kir.Value

func isWide(t kir.Type) bool { return t.IsVector() && t.Size() == 8 }

// halvesOf returns those of any vector, or a scalar twice.
func (s *splitter) halvesOf(v *kir.Value) pair {
	switch x := s.Value(v); {
	case isWide(v.Type):
		return s.halves[v]
	case !v.Type.IsVector():
		return pair{x, x}
	case x.Op == kir.Join:
		return pair(x.Args)
	default:
		return pair{s.Pure(kir.Half, v.Type, kir.Index(0), x), s.Pure(kir.Half, v.Type, kir.Index(1), x)}
	}
}

func (s *splitter) replace(v *kir.Value) (*kir.Value, bool) {
	switch wide := isWide(v.Type) || slices.ContainsFunc(v.Args, func(a *kir.Value) bool { return isWide(a.Type) }); {
	case v.Op == kir.Jump:
		return s.JumpTo(v.Target, s.flatten(v.Args)...), true
	case v.Op.IsTarget():
		return s.target(v), true
	case v.Op == kir.Extract && wide:
		x, lane := s.halvesOf(v.Args[0]), s.Value(v.Args[1])
		from := func(k int) *kir.Value {
			return s.Pure(kir.Extract, v.Type, nil, x[k], s.Op(kir.And, lane, s.Int(s.half-1)))
		}
		return s.Op(kir.Select, s.Op(kir.Lt, lane, s.Int(s.half)), from(0), from(1)), true
	case wide:
		both := pair{s.halfOf(v, 0), s.halfOf(v, 1)}
		if v.Type.IsVector() && !isWide(v.Type) {
			return s.Pure(kir.Join, v.Type.Long(), nil, both[:]...), true
		}
		s.halves[v] = both
		return both[0], true
	case v.Type.IsVector():
		long := *v
		long.Type = v.Type.Long()
		return s.Copy(&long), true
	}
	return nil, false
}

// halfOf does what v does, for the first half of the lanes or for the second.
func (s *splitter) halfOf(v *kir.Value, k int) *kir.Value {
	var args []*kir.Value
	for _, a := range v.Args {
		args = append(args, s.halvesOf(a)[k])
	}
	aux := v.Aux
	switch {
	case v.Op == kir.Iota:
		return s.Op(kir.Add, s.Pure(kir.Iota, v.Type, nil), s.Const(v.Type, int64(k*s.half)))
	case v.Op == kir.Permute:
		x, y, order := s.halvesOf(v.Args[0]), s.halvesOf(v.Args[1]), v.Aux.(kir.Permutation)[k*s.half:]
		return shuffle(s.Builder, s.half, []*kir.Value{x[0], x[1], y[0], y[1]}, func(lane int) (int, int) {
			return int(order[lane]) / s.half, int(order[lane]) % s.half
		})
	case v.Op.Pure():
		return s.Flagged(v.Flags, v.Op, v.Type, aux, args...)
	case v.Op == kir.Pack:
		args = args[k*s.half:][:s.half]
	case v.Op == kir.StoreStreaming:
		aux = kir.Index(2*v.Index() + k)
	case v.Op.Accesses():
		args[0] = s.Offset(args[0], s.Int(8*k*s.half), 1)
	}
	c := s.Emit(v.Op, v.Type, args...)
	c.Flags, c.Aux = v.Flags, aux
	if v.Op.Writes() && k == 1 {
		c.Flags |= kir.Together
	}
	return c
}

// flatten returns what stands for some values, with two for each of 64 bits.
func (s *splitter) flatten(values []*kir.Value) (all []*kir.Value) {
	for _, v := range values {
		if all = append(all, s.Value(v)); isWide(v.Type) {
			all = append(all, s.halves[v][1])
		}
	}
	return all
}

func (s *splitter) target(v *kir.Value) *kir.Value {
	c := s.Emit(v.Op, kir.Void, s.flatten(v.Args)...)
	c.Flags = v.Flags
	s.Map(v, c)
	for _, phi := range v.Phis {
		t := phi.Type
		if t.IsVector() && !isWide(t) {
			t = t.Long()
		}
		c.Phis = append(c.Phis, s.New(kir.Phi, t))
		if s.Map(phi, c.Phis[len(c.Phis)-1]); isWide(t) {
			c.Phis = append(c.Phis, s.New(kir.Phi, t))
			s.halves[phi] = pair(c.Phis[len(c.Phis)-2:])
		}
	}
	if c.Body = s.Nest(func() { s.Splice(v.Body) }); c.Is(kir.Counted) {
		c.MarkCounted()
	}
	return c
}

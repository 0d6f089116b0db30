package analysis

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Shape says how a value differs among the lanes of a region. The zero Shape is that of one that does not.
type Shape struct {
	Varying bool
	Step    int64 // if not Varying, lane l has lane 0's value plus l times this
}

// Uniform reports whether all lanes have the same value.
func (s Shape) Uniform() bool { return s == Shape{} }

var varying = Shape{Varying: true}

// Shapes is the divergence analysis of one Lanes statement.
//
// Lanes that take different sides of an If run both, under masks. A Scope is divergent if lanes can reach its end at
// different times: they then wait there for the rest. A Loop never is, since its one back edge ends its body; lanes that
// leave early are waiting at a Scope around it, and its counters stay uniform among the others.
type Shapes struct {
	region    *kir.Value
	differs   []bool
	phis      map[*kir.Value]Shape
	memo      kir.Map[Shape]
	Divergent map[*kir.Value]bool
	changed   bool
}

// FindShapes analyses a Lanes statement.
func FindShapes(region *kir.Value) *Shapes { return findShapes(region, nil) }

// FindCallShapes analyses a function as if each lane were a call of it. Differs says which arguments are not the same in all the calls.
func FindCallShapes(f *kir.Func, differs []bool) *Shapes {
	return findShapes(&kir.Value{Body: f.Body}, differs)
}

// FindTurnShapes analyses some statements of a counted loop as if each lane were a turn of it.
func FindTurnShapes(loop *kir.Value, stmts *kir.Block) *Shapes {
	return findShapes(&kir.Value{ID: loop.ID, Body: stmts}, nil, loop.Phis...)
}

func findShapes(region *kir.Value, differs []bool, varies ...*kir.Value) *Shapes {
	s := &Shapes{region: region, differs: differs, phis: map[*kir.Value]Shape{}, Divergent: map[*kir.Value]bool{}, changed: true}
	for _, phi := range varies {
		s.phis[phi] = varying
	}
	for s.changed {
		s.changed, s.memo = false, kir.Map[Shape]{}
		s.block(region.Body, nil)
	}
	return s
}

// block visits b, which is inside the given statements.
func (s *Shapes) block(b *kir.Block, around []*kir.Value) {
	if b == nil {
		return
	}
	for _, stmt := range b.Stmts {
		switch {
		case stmt.Op == kir.Loop:
			s.flow(stmt, stmt.Args)
		case stmt.Op == kir.Jump && stmt.Target != s.region:
			crossed := around[slices.Index(around, stmt.Target)+1:]
			if !s.Divergent[stmt.Target] && slices.ContainsFunc(crossed, s.Splits) {
				s.Divergent[stmt.Target], s.changed = true, true
			}
			s.flow(stmt.Target, stmt.Args)
		}
		s.block(stmt.Body, append(around, stmt))
		s.block(stmt.Else, append(around, stmt))
	}
}

// Splits reports whether some lanes can be waiting for others inside a statement.
func (s *Shapes) Splits(stmt *kir.Value) bool {
	return s.Divergent[stmt] || stmt.Op == kir.If && !s.Of(stmt.Args[0]).Uniform()
}

func (s *Shapes) flow(target *kir.Value, args []*kir.Value) {
	for i, phi := range target.Phis {
		shape := s.Of(args[i])
		old, seen := s.phis[phi]
		if seen && old != shape || s.Divergent[target] {
			shape = varying
		}
		if !seen || old != shape {
			s.phis[phi], s.changed = shape, s.changed || seen
		}
	}
}

// Of returns the shape of v inside the region.
func (s *Shapes) Of(v *kir.Value) Shape {
	if v.Pin < s.region.ID {
		return Shape{}
	}
	if v.Op == kir.Phi {
		return s.phis[v]
	}
	shape, ok := s.memo.Lookup(v)
	if !ok {
		shape = s.compute(v)
		s.memo.Set(v, shape)
	}
	return shape
}

func (s *Shapes) compute(v *kir.Value) Shape {
	if v.Op == kir.Lane {
		return Shape{Step: 1}
	}
	if v.Op == kir.Argument && s.differs[v.Index()] || v.Op.Syncs() {
		return varying
	}
	if v.Op == kir.First || v.Op == kir.All {
		return Shape{}
	}
	if v.Op.Transparent() {
		return s.Of(v.Args[0])
	}
	var of [3]Shape
	uniform, linear := true, v.Type.Size() == 8 && !v.Type.IsFloat()
	for i, a := range v.Args[:min(len(v.Args), len(of))] {
		of[i] = s.Of(a)
		uniform, linear = uniform && of[i].Uniform(), linear && !of[i].Varying
	}
	a, b := of[0].Step, of[1].Step
	switch {
	case uniform:
		return Shape{}
	case !linear:
		return varying
	case v.Op == kir.Add:
		return Shape{Step: a + b}
	case v.Op == kir.Sub:
		return Shape{Step: a - b}
	case v.Op == kir.Neg:
		return Shape{Step: -a}
	case v.Op == kir.Offset:
		return Shape{Step: a + b*int64(v.Bytes())}
	case v.Op == kir.Convert || v.Op == kir.Bitcast:
		if v.Args[0].Type.Size() == 8 && !v.Args[0].Type.IsFloat() {
			return of[0]
		}
	case v.Op == kir.Mul && v.Args[1].Op == kir.Const:
		return Shape{Step: a * v.Args[1].Int()}
	case v.Op == kir.Shl && v.Args[1].Op == kir.Const:
		return Shape{Step: a << v.Args[1].Int()}
	case v.Op == kir.Select && of[1] == of[2]:
		return of[1]
	}
	return varying
}

// Fork returns a copy of s that has computed nothing yet, for [Shapes.Assume].
func (s *Shapes) Fork() *Shapes {
	fork := *s
	fork.memo = kir.Map[Shape]{}
	return &fork
}

// Assume gives v a shape, before that of any value which is computed from it has been asked for.
func (s *Shapes) Assume(v *kir.Value, shape Shape) *Shapes {
	s.memo.Set(v, shape)
	return s
}

// Contiguous reports whether the lanes of a load or store touch consecutive elements.
func (s *Shapes) Contiguous(access *kir.Value) bool {
	return s.Of(access.Args[0]) == Shape{Step: int64(access.Accessed().Size())}
}

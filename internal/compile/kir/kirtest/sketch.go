// Package kirtest builds small kernels for the tests of analyses, passes and generators.
package kirtest

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Sketch is a kernel in the making. Its inputs are the ints N and M, and two regions of float64.
type Sketch struct {
	*kir.Builder
	N, M, Data, Other *kir.Value
}

// New returns an empty sketch.
func New() *Sketch {
	s := &Sketch{Builder: kir.NewBuilder()}
	s.N, s.M, s.Data, s.Other = s.Param(kir.I64, 0), s.Param(kir.I64, 1), s.Param(kir.Ptr, 2), s.Param(kir.Ptr, 3)
	return s
}

// Kernel returns what has been built, which must be well formed.
func (s *Sketch) Kernel(t testing.TB) *kir.Func {
	t.Helper()
	k := &kir.Func{Body: s.Block}
	if err := kir.Verify(k); err != nil {
		t.Fatalf("%v in\n%s", err, k)
	}
	return k
}

// Param returns an input.
func (s *Sketch) Param(t kir.Type, input int) *kir.Value {
	return s.Pure(kir.Param, t, kir.Input(input))
}

// Point returns a coordinate in [0, N).
func (s *Sketch) Point() *kir.Value {
	return s.Pure(kir.Within, kir.I64, kir.Axis(0), s.Pure(kir.Builtin, kir.I64, kir.Group), s.Int(0), s.N)
}

// Plus returns x + c.
func (s *Sketch) Plus(x *kir.Value, c int) *kir.Value { return s.Op(kir.Add, x, s.Int(c)) }

// Get loads element i of a region.
func (s *Sketch) Get(region, i *kir.Value) *kir.Value {
	return s.Emit(kir.Load, kir.F64, s.Offset(region, i, 8))
}

// Set stores element i of a region, taken as one of x's type.
func (s *Sketch) Set(region, i, x *kir.Value) {
	s.Emit(kir.Store, kir.Void, s.Offset(region, i, x.Type.Size()), x).Site = new(kir.Site)
}

// Clear checks i against M, and stores zero in that element of Data.
func (s *Sketch) Clear(i *kir.Value) {
	s.Check(new(kir.Site), s.Op(kir.Below, i, s.M))
	s.Set(s.Data, i, s.Float(kir.F64, 0))
}

// Function returns a function of one int, whose results are those of the code that fill emits.
func Function(fill func(s *Sketch, i *kir.Value) (results []*kir.Value)) *kir.Func {
	s := New()
	results := fill(s, s.Pure(kir.Argument, kir.I64, kir.Index(0)))
	s.Emit(kir.Return, kir.Void, results...)
	f := &kir.Func{Name: "f", Params: []kir.Type{kir.I64}, Body: s.Block}
	for _, x := range results {
		f.Results = append(f.Results, x.Type)
	}
	return f
}

// When emits a branch with one arm.
func (s *Sketch) When(c *kir.Value, then func()) { s.Emit(kir.If, kir.Void, c).Body = s.Nest(then) }

// Count emits for j := from; j < to; j += step.
func (s *Sketch) Count(from, to *kir.Value, step int, body func(j *kir.Value)) *kir.Value {
	return s.Repeat(from, step, func(j *kir.Value) *kir.Value { return s.Op(kir.Not, s.Op(kir.Lt, j, to)) }, body)
}

// Repeat emits for j := from; !done(j); j += step, and returns the Loop.
func (s *Sketch) Repeat(from *kir.Value, step int, done func(j *kir.Value) *kir.Value, body func(j *kir.Value)) (loop *kir.Value) {
	scope := s.Emit(kir.Scope, kir.Void)
	scope.Body = s.Nest(func() {
		loop = s.Emit(kir.Loop, kir.Void, from)
		j := s.New(kir.Phi, kir.I64)
		loop.Phis, loop.Body = []*kir.Value{j}, s.Nest(func() {
			s.When(done(j), func() { s.Jump(scope) })
			body(j)
			s.Jump(loop, s.Plus(j, step))
		})
	})
	return loop
}

// Lanes emits a region in which each lane has one point.
func (s *Sketch) Lanes(how kir.Lockstep, body func(lane *kir.Value)) *kir.Value {
	region := s.Emit(kir.Lanes, kir.Void)
	region.Aux, region.Body = how, s.Nest(func() {
		lane := s.Emit(kir.Lane, kir.I64)
		s.Emit(kir.Advance, kir.Void)
		body(lane)
		s.Jump(region)
	})
	return region
}

// Find returns the values and statements of k that have the op.
func Find(k *kir.Func, op kir.Op) (found []*kir.Value) {
	k.Body.Values(func(v *kir.Value) {
		if v.Op == op {
			found = append(found, v)
		}
	})
	return found
}

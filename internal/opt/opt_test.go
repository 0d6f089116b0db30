package opt

import (
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/machine"
)

// A sketch builds small kernels over the Params n and m, and a region of float64.
type sketch struct {
	*kir.Builder
	n, m, data *kir.Value
}

func newSketch() *sketch {
	b := kir.NewBuilder()
	return &sketch{b, b.Pure(kir.Param, kir.I64, 0, ""), b.Pure(kir.Param, kir.I64, 1, ""), b.Pure(kir.Param, kir.Ptr, 2, "")}
}

// point returns an index in [0, n).
func (s *sketch) point() *kir.Value {
	return s.Pure(kir.Within, kir.I64, 1, "", s.Pure(kir.Builtin, kir.I64, int64(kir.Group), ""), s.Int(0), s.n)
}

func (s *sketch) plus(x *kir.Value, c int) *kir.Value { return s.Op(kir.Add, x, s.Int(c)) }

// clear stores to element i of m, with its check.
func (s *sketch) clear(i *kir.Value) {
	s.Check(new(kir.Site), s.Op(kir.Below, i, s.m))
	s.Emit(kir.Store, kir.Void, s.Offset(s.data, i, 8), s.Float(kir.F64, 0))
}

// single stores x to element i of the region, taken as one of float32.
func (s *sketch) single(i, x *kir.Value) { s.Emit(kir.Store, kir.Void, s.Offset(s.data, i, 4), x) }

func (s *sketch) when(c *kir.Value, then func()) { s.Emit(kir.If, kir.Void, c).Body = s.Nest(then) }

// count is for j := from; j < to; j += step.
func (s *sketch) count(from, to *kir.Value, step int, body func(j *kir.Value)) {
	scope := s.Emit(kir.Scope, kir.Void)
	scope.Body = s.Nest(func() {
		loop := s.Emit(kir.Loop, kir.Void, from)
		j := s.New(kir.Phi, kir.I64)
		loop.Phis, loop.Body = []*kir.Value{j}, s.Nest(func() {
			s.when(s.Op(kir.Not, s.Op(kir.Lt, j, to)), func() { s.Emit(kir.Jump, kir.Void).Target = scope })
			body(j)
			s.Emit(kir.Jump, kir.Void, s.plus(j, step)).Target = loop
		})
	})
}

func (s *sketch) cleaned(t *testing.T) *kir.Kernel {
	t.Helper()
	k, err := Clean(&kir.Kernel{Body: s.Block})
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func results(p *Program, n, m int64) Results {
	var inputs []int64
	for _, v := range p.Inputs {
		if v.Op == kir.Param {
			inputs = append(inputs, [...]int64{n, m}[v.Aux])
		} else {
			inputs = append(inputs, math.MaxInt64)
		}
	}
	return p.Run(inputs, nil)
}

func TestProver(t *testing.T) {
	for _, c := range []struct {
		name         string
		body         func(s *sketch)
		passes, fail [2]int64 // values of n and m
	}{
		{"the point", func(s *sketch) { s.clear(s.point()) }, [2]int64{10, 10}, [2]int64{11, 10}},
		{"its neighbor", func(s *sketch) { s.clear(s.plus(s.point(), 1)) }, [2]int64{9, 10}, [2]int64{10, 10}},
		{"a guarded neighbor", func(s *sketch) {
			s.when(s.Op(kir.Not, s.Op(kir.Eq, s.point(), s.Int(0))), func() { s.clear(s.plus(s.point(), -1)) })
		}, [2]int64{11, 10}, [2]int64{12, 10}},
		{"a product that wraps", func(s *sketch) { s.clear(s.Op(kir.Mul, s.point(), s.Int(1<<62))) },
			[2]int64{2, math.MaxInt64}, [2]int64{5, math.MaxInt64}},
		{"a periodic index", func(s *sketch) { s.clear(s.Divide(kir.Mod, s.plus(s.point(), 1), s.n)) }, [2]int64{10, 10}, [2]int64{11, 10}},
		{"a counter", func(s *sketch) { s.count(s.point(), s.n, 1, s.clear) }, [2]int64{10, 10}, [2]int64{11, 10}},
		{"a counter that wraps", func(s *sketch) { s.count(s.Int(0), s.n, 1<<62, s.clear) },
			[2]int64{1 << 62, math.MaxInt64}, [2]int64{math.MaxInt64, math.MaxInt64}},
	} {
		s := newSketch()
		c.body(s)
		p := NewProver(s.cleaned(t), Everything)
		if !p.Passes(results(&p.Program, c.passes[0], c.passes[1]), 0) {
			t.Errorf("%s: not proved for %v", c.name, c.passes)
		}
		if p.Passes(results(&p.Program, c.fail[0], c.fail[1]), 0) {
			t.Errorf("%s: proved for %v, for which it can fail", c.name, c.fail)
		}
	}
}

func TestDeadCode(t *testing.T) {
	s := newSketch()
	s.count(s.Int(0), s.n, 1, func(j *kir.Value) { s.Emit(kir.Load, kir.F64, s.Offset(s.data, j, 8)) })
	s.when(s.Op(kir.Lt, s.n, s.m), func() { s.Divide(kir.Quo, s.n, s.m) })
	s.Emit(kir.Store, kir.Void, s.data, s.n)
	const want = "v.0 ptr = param 2\nv.1 i64 = param 0\nstore v.0 v.1\n"
	if got := s.cleaned(t).String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestPreconvertStaysWithinTheArguments(t *testing.T) {
	const ints = mostParams - 11 // with the region, that leaves room for ten
	s := newSketch()
	for i := range ints {
		s.Emit(kir.Store, kir.Void, s.data, s.Convert(kir.F64, s.Pure(kir.Param, kir.I64, int64(3+i), "")))
	}
	count := map[string]int{}
	s.cleaned(t).Body.Walk(func(store *kir.Value) { count[store.Args[1].Text]++ })
	if count[kir.FromInt] != 10 || count[""] != ints-10 {
		t.Errorf("the launch converts %d ints and the kernel %d, want 10 and %d", count[kir.FromInt], count[""], ints-10)
	}
}

func TestVariantDropsChecksAndNarrows(t *testing.T) {
	s := newSketch()
	s.clear(s.plus(s.point(), 1))
	k := s.cleaned(t)
	p := NewProver(k, Everything)
	for n, want := range map[int64]kir.Type{1000: kir.I32, 1 << 31: kir.I64} {
		r, a := results(&p.Program, n, n+1), &Assumptions{Proved: map[*kir.Value]bool{}, Fits: map[*kir.Value]bool{}, Narrow: Everything}
		a.Proved[p.Checks[0]] = p.Passes(r, 0)
		for i, v := range p.Wide {
			a.Fits[v] = p.Fits(r, i)
		}
		variant, err := Variant(k, a)
		if err != nil {
			t.Fatal(err)
		}
		var sums []kir.Type
		variant.Body.Values(func(v *kir.Value) {
			if v.Op == kir.Add || v.Op == kir.Check {
				sums = append(sums, v.Type)
			}
		})
		if !slices.Equal(sums, []kir.Type{want}) {
			t.Errorf("for n = %d, want one %s sum and no check:\n%s", n, want, variant)
		}
	}
}

func TestLaneCount(t *testing.T) {
	for _, c := range []struct {
		name string
		mode machine.LaneMode
		body func(s *sketch, lane *kir.Value)
		want int
	}{
		{"contiguous stores", machine.Independent, func(s *sketch, lane *kir.Value) { s.clear(lane) }, 8},
		{"half a line of output", machine.Independent, func(s *sketch, lane *kir.Value) { s.single(lane, s.Float(kir.F32, 0)) }, 16},
		{"half a line, in place", machine.Independent, func(s *sketch, lane *kir.Value) {
			s.single(lane, s.Op(kir.Neg, s.Emit(kir.Load, kir.F32, s.Offset(s.data, lane, 4))))
		}, 8},
		{"scattered stores", machine.Independent, func(s *sketch, lane *kir.Value) { s.clear(s.Op(kir.Mul, lane, s.n)) }, 1},
		{"a fence", machine.Independent, func(s *sketch, lane *kir.Value) { s.clear(lane); s.Emit(kir.Fence, kir.Void) }, 1},
		{"one place, in order", machine.Ordered, func(s *sketch, lane *kir.Value) {
			for k := range 50 {
				s.clear(s.plus(lane, 8*k))
			}
			s.clear(s.n)
		}, 1},
	} {
		s := newSketch()
		region := s.Emit(kir.Lanes, kir.Void)
		region.Body = s.Nest(func() {
			c.body(s, s.Emit(kir.Lane, kir.I64))
			s.Emit(kir.Jump, kir.Void).Target = region
		})
		if got := Count(region, 8, c.mode); got != c.want {
			t.Errorf("%s: %d lanes, want %d", c.name, got, c.want)
		}
	}
}

package pass

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// legalized returns a function that computes, by folding constants, what compute does to a t once the generator lacks some values.
func legalized(t *testing.T, typ kir.Type, lacks func(*kir.Value) bool, compute func(s sketch, x *kir.Value) *kir.Value) func(x int64) int64 {
	t.Helper()
	s := kirtest.New()
	s.Set(s.Data, s.Int(0), compute(s, s.Param(typ, 4)))
	k := after(t, s, &Context{Has: func(v *kir.Value) bool { return !lacks(v) }}, legalize)
	k.Body.Values(func(v *kir.Value) {
		if lacks(v) {
			t.Fatalf("%s is left in\n%s", v.Op, k)
		}
	})
	return func(x int64) int64 {
		r := new(kir.Rewriter)
		r.Replace = func(v *kir.Value) (*kir.Value, bool) { return r.Const(typ, x), v.Op == kir.Param && v.Input() == 4 }
		return r.Rewrite(k).Body.Last().Args[1].Int()
	}
}

func lacking(ops ...kir.Op) func(*kir.Value) bool {
	return func(v *kir.Value) (lacks bool) {
		for _, op := range ops {
			lacks = lacks || v.Op == op
		}
		return lacks
	}
}

// integers returns some near each power of two, of either sign, and some of every length.
func integers() (all []int64) {
	r := rand.New(rand.NewPCG(1, 2))
	for shift := range 64 {
		power := int64(1) << shift
		all = append(all, power-1, power, -power, -power-1, r.Int64()>>shift, -r.Int64()>>shift)
	}
	return all
}

func TestLegalizeCountsBits(t *testing.T) {
	for op, want := range map[kir.Op]func(uint64) int{kir.Clz: bits.LeadingZeros64, kir.Ctz: bits.TrailingZeros64, kir.PopCount: bits.OnesCount64} {
		count := legalized(t, kir.U64, lacking(kir.Clz, kir.Ctz, kir.PopCount), func(s sketch, x *kir.Value) *kir.Value { return s.Op(op, x) })
		for _, x := range integers() {
			if got := count(x); got != int64(want(uint64(x))) {
				t.Fatalf("%s of %#x is %d", op, x, got)
			}
		}
	}
}

func TestLegalizeRounds(t *testing.T) {
	for op, want := range map[kir.Op]func(float64) float64{kir.Round: math.RoundToEven, kir.Floor: math.Floor, kir.Ceil: math.Ceil, kir.Trunc: math.Trunc} {
		round := legalized(t, kir.F64, lacking(op), func(s sketch, x *kir.Value) *kir.Value { return s.Op(op, x) })
		for _, size := range []float64{0, 5e-324, 0.3, 0.5, 0.7, 1, 1.5, 2.5, 1<<52 - 0.5, 1<<52 + 1, 1e300, math.Inf(1)} {
			for _, x := range []float64{size, -size} {
				if got := uint64(round(int64(math.Float64bits(x)))); got != math.Float64bits(want(x)) {
					t.Errorf("%s of %g is %g", op, x, math.Float64frombits(got))
				}
			}
		}
	}
}

func TestLegalizeConvertsLargeUnsignedIntegers(t *testing.T) {
	fromU64 := func(v *kir.Value) bool { return v.Op == kir.Convert && v.Type.IsFloat() && v.Args[0].Type == kir.U64 }
	convert := legalized(t, kir.U64, fromU64, func(s sketch, x *kir.Value) *kir.Value { return s.Convert(kir.F64, x) })
	for _, x := range append(integers(), math.MinInt64+1<<10, math.MinInt64+1<<10+1) {
		if got := math.Float64frombits(uint64(convert(x))); got != float64(uint64(x)) {
			t.Errorf("%d becomes %g", uint64(x), got)
		}
	}
}

func TestLegalizeRetriesAnAtomicThatIsLacking(t *testing.T) {
	s := kirtest.New()
	s.Emit(kir.Atomic, kir.F64, s.Data, s.Float(kir.F64, 1)).Aux = kir.UpdateAdd
	k := after(t, s, &Context{Has: func(v *kir.Value) bool { return v.Op != kir.Atomic }}, legalize)
	counts(t, k, map[kir.Op]int{kir.Atomic: 0, kir.Loop: 1, kir.CompareAndSwap: 1, kir.Add: 1})
}

func TestSignificantBits(t *testing.T) {
	s := kirtest.New()
	u, small := s.Param(kir.U64, 4), s.Param(kir.I32, 5)
	shifted := s.Op(kir.Shr, u, s.Const(kir.U64, 40))
	for i, c := range []struct {
		v    *kir.Value
		want int
	}{
		{u, 64}, {shifted, 24}, {s.Convert(kir.I32, shifted), 24}, {s.Convert(kir.U16, shifted), 16}, {s.Convert(kir.I16, shifted), math.MaxInt},
		{s.Op(kir.And, s.N, s.Int(1000)), 10}, {s.Op(kir.And, s.N, s.Int(-2)), math.MaxInt}, {s.Op(kir.Shr, s.N, s.Int(40)), math.MaxInt},
		{s.Convert(kir.U64, small), 64},
	} {
		if got := significantBits(c.v); got != c.want {
			t.Errorf("case %d has %d bits, want %d", i, got, c.want)
		}
	}
}

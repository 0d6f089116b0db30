package pass

import (
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

// withInput returns the last value that k stores, if its Params are all x. Folding computes it.
func withInput(k *kir.Func, x int64) int64 {
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if v.Op == kir.Param && v.Type.IsInteger() {
			return r.Const(v.Type, x), true
		}
		return nil, false
	}
	return r.Rewrite(k).Body.Last().Args[1].Int()
}

var cannotDivide = &Context{Has: func(v *kir.Value) bool { return v.Op != kir.Div && v.Op != kir.Rem }}

func TestDivideMatchesGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []int64{0, 1, 2, 3, 5, 6, 7, 10, 14, 61, 641, 1_000_000_007}
	for _, bit := range []int{7, 8, 15, 16, 31, 32, 62, 63} {
		numbers = append(numbers, 1<<bit-1, 1<<bit, 1<<bit+1, int64(random.Uint64()>>(63-bit)))
	}
	for _, n := range numbers {
		numbers = append(numbers, -n)
	}
	for _, typ := range []kir.Type{kir.I8, kir.I16, kir.I32, kir.I64, kir.U8, kir.U16, kir.U32, kir.U64} {
		for _, d := range numbers {
			if d = typ.Wrap(d); d == 0 || d == -1 && typ.IsSigned() {
				continue
			}
			var kernels [2]*kir.Func
			for i, op := range []kir.Op{kir.Div, kir.Rem} {
				s := kirtest.New()
				s.Set(s.Data, s.Int(0), s.Op(op, s.Param(typ, 4), s.Const(typ, d)))
				kernels[i] = after(t, s, cannotDivide, legalize)
				counts(t, kernels[i], map[kir.Op]int{op: 0})
			}
			top := int64(^uint64(0) >> (64 - typ.Bits()) / uint64(d) * uint64(d)) // the error is greatest just below a large multiple
			for _, x := range append(numbers, d-1, d, top-1, top, top/2/d*d-1) {
				x = typ.Wrap(x)
				q, rest := int64(uint64(x)/uint64(d)), int64(uint64(x)%uint64(d))
				if typ.IsSigned() {
					q, rest = x/d, x%d
				}
				if gotQ, gotRest := withInput(kernels[0], x), withInput(kernels[1], x); gotQ != q || gotRest != rest {
					t.Fatalf("%v: %d by %d gives %d and %d, want %d and %d", typ, x, d, gotQ, gotRest, q, rest)
				}
			}
		}
	}
}

func TestDivideKnowsThatARankIsNotNegative(t *testing.T) {
	s := kirtest.New()
	rank := s.Convert(kir.I32, s.Pure(kir.Builtin, kir.I64, kir.Rank))
	s.Set(s.Data, s.Int(0), s.Op(kir.Rem, s.Op(kir.Div, rank, s.Const(kir.I32, 32)), s.Const(kir.I32, 4)))
	counts(t, after(t, s, cannotDivide, legalize), map[kir.Op]int{kir.Shr: 1, kir.And: 1, kir.Add: 0, kir.Mul: 0})
}

package kir

import (
	"math/rand/v2"
	"testing"
)

// The values come from several builders, and so share IDs, which are also far apart.
func TestMapAgreesWithGos(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var values []*Value
	for range 3 {
		b := NewBuilder()
		for i := range 2000 {
			if v := b.New(Phi, I64); i < 100 || i%97 == 0 {
				values = append(values, v)
			}
		}
	}
	var m Map[int]
	var s Set
	want := map[*Value]int{}
	for i := range 5000 {
		v := values[r.IntN(len(values))]
		x, has := want[v]
		if got, ok := m.Lookup(v); got != x || ok != has || m.Get(v) != x || s.Has(v) != has {
			t.Fatalf("step %d: got %d, %t and %t; want %d, %t", i, got, ok, s.Has(v), x, has)
		}
		if r.IntN(4) == 0 {
			m.Set(v, i)
			if want[v] = i; s.Add(v) == has {
				t.Fatalf("step %d: Add is wrong about whether the value is new", i)
			}
		}
	}
}

func TestEqualValuesAreOneHoweverManyThereAre(t *testing.T) {
	b := NewBuilder()
	x := b.Pure(Param, I64, Input(0))
	build := func(i int) *Value { return b.Op(Mul, x, b.Int((i+2)<<(i%40))) }
	first := map[int64]*Value{}
	for range 2 {
		for i := range 3000 {
			v, c := build(i), int64(i+2)<<(i%40)
			if first[c] == nil {
				first[c] = v
			}
			if v != first[c] || !v.Args[1].IsConst(c) {
				t.Fatalf("the product by %d is value %d, and was %d", c, v.ID, first[c].ID)
			}
		}
	}
}

func TestRewriteIfSkipsOnlyWhatIsFolded(t *testing.T) {
	b := NewBuilder()
	b.Emit(If, Void, b.Bool(false)).Body = b.Nest(func() { b.Emit(Barrier, Void) })
	b.Emit(Fence, Void)
	rewrite := func(f *Func, op Op) *Func {
		r := &Rewriter{Replace: func(v *Value) (*Value, bool) { return nil, v.Op == op }}
		return r.RewriteIf(f, func(v *Value) bool { return v.Op == op })
	}
	folded := rewrite(&Func{Body: b.Block}, Poll)
	if len(folded.Body.Stmts) != 1 || rewrite(folded, Poll) != folded || !rewrite(folded, Fence).Body.Empty() {
		t.Errorf("got\n%v", folded)
	}
}

package kir

import "testing"

func TestRewriterKeepsFlagsAndFoldsControl(t *testing.T) {
	b := NewBuilder()
	p, choice := b.Pure(Param, Ptr, Input(0)), b.Pure(Param, Bool, Input(1))
	scope := b.Emit(Scope, Void)
	scope.Body = b.Nest(func() {
		b.Emit(If, Void, choice).Body = b.Nest(func() {
			x := b.Emit(Load, I64, p)
			x.Flags = Prefetch
			b.Jump(scope, x)
		})
		b.Emit(Fence, Void)
		b.Jump(scope, b.Int(7))
	})
	scope.Phis = []*Value{b.New(Phi, I64)}
	b.Emit(Store, Void, p, scope.Phis[0])

	for truth, want := range map[bool]string{
		true:  "v.0 ptr = param [0]\nv.1 i64 = load prefetch v.0\nstore v.0 v.1\n",
		false: "fence\nv.0 ptr = param [0]\nstore v.0 7\n",
	} {
		r := new(Rewriter)
		r.Replace = func(v *Value) (*Value, bool) { return r.Bool(truth), v == choice }
		if got := r.Rewrite(&Func{Body: b.Block}).String(); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestRewriterKnowsAConditionInItsArms(t *testing.T) {
	b := NewBuilder()
	p, c := b.Pure(Param, Ptr, Input(0)), b.Pure(Param, Bool, Input(1))
	scope := b.Emit(Scope, Void)
	scope.Body = b.Nest(func() {
		branch := b.Emit(If, Void, c)
		branch.Body = b.Nest(func() { b.Jump(scope, b.Emit(Load, Bool, p)) })
		branch.Else = b.Nest(func() { b.Jump(scope, c) })
	})
	scope.Phis = []*Value{b.New(Phi, Bool)}
	k := (&Func{Body: b.Block}).Clone()
	if !k.Body.Stmts[0].Body.Stmts[0].Else.Last().Args[0].IsConst(0) {
		t.Errorf("the second arm does not give false:\n%s", k)
	}
}

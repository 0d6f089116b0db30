package kir

import (
	"strings"
	"testing"
)

func TestEveryOpHasARow(t *testing.T) {
	names := map[string]bool{"": true}
	for op := range opCount {
		row := ops[op]
		if names[row.name] || row.result == 0 {
			t.Errorf("op %d has the name %q, which is not its own, or no type", op, row.name)
		}
		if op.Pure() && (op.HasEffect() || op.Reads() || op.Controls()) || op.Accesses() && row.operands[0]&pointer == 0 {
			t.Errorf("the traits of %s disagree", op)
		}
		names[row.name] = true
	}
}

func TestVerify(t *testing.T) {
	for want, build := range map[string]func(b *Builder, p, n *Value){
		"outside its scope": func(b *Builder, p, n *Value) {
			var x *Value
			b.Emit(If, Void, b.Op(Lt, n, b.Int(1))).Body = b.Nest(func() { x = b.Emit(Load, I64, p) })
			b.Emit(Store, Void, p, b.Op(Neg, x))
		},
		"mixes u8 and i64":          func(b *Builder, p, n *Value) { b.Emit(Store, Void, p, b.Op(Add, n, b.Const(U8, 1))) },
		"mixes scalars and vectors": func(b *Builder, p, n *Value) { b.Emit(Store, Void, p, b.Op(Sub, n, b.Splat(n))) },
		"cannot take or give i64":   func(b *Builder, _, n *Value) { b.Emit(Store, Void, n, n) },
		"has 1 operands, not 2":     func(b *Builder, p, _ *Value) { b.Emit(Store, Void, p) },
		"not kir.Order":             func(b *Builder, p, _ *Value) { b.Emit(AtomicLoad, I64, p).Aux = UpdateAdd },
		"has the flags":             func(b *Builder, p, _ *Value) { b.Emit(Load, I64, p).Flags = NoWrap },
		"has no site":               func(b *Builder, _, n *Value) { b.Check(nil, b.Op(Lt, n, b.Int(1))) },
		"may be zero":               func(b *Builder, p, n *Value) { b.Emit(Store, Void, p, b.Op(Div, b.Int(1), n)) },
		"falls through":             func(b *Builder, _, _ *Value) { b.Emit(Scope, Void).Body = new(Block) },
		"do not match the phis": func(b *Builder, _, n *Value) {
			scope := b.Emit(Scope, Void)
			scope.Body = b.Nest(func() { b.Jump(scope, n) })
		},
	} {
		b := NewBuilder()
		build(b, b.Pure(Param, Ptr, Input(0)), b.Pure(Param, I64, Input(1)))
		if err := Verify(&Func{Body: b.Block}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

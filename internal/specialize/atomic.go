package specialize

import (
	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/machine"
)

// atomic emits an atomic operation on the memory at args[0].
func (e *evaluator) atomic(op kir.Op, t kir.Type, aux int, args ...*kir.Value) *kir.Value {
	p := args[0]
	if p.Base().Op == kir.Local {
		return e.ownAtomic(op, t, machine.AtomicOp(aux), p, args[1:])
	}
	if e.youngest(p) > 0 {
		e.refuse("an atomic operation through a pointer that may be to a local variable", "assign to the variable, which no other thread sees")
	}
	return e.onceFor(p, t, func() *kir.Value {
		x := e.effect(op, t, args...)
		x.Aux = int64(aux)
		return x
	})
}

// ownAtomic is an atomic operation on the thread's own memory, which a GPU's atomic instructions cannot address.
func (e *evaluator) ownAtomic(op kir.Op, t kir.Type, how machine.AtomicOp, p *kir.Value, args []*kir.Value) *kir.Value {
	if op == kir.AtomicStore {
		return e.storeScalar(p, args[0])
	}
	old := e.loadScalar(p, t)
	switch {
	case op == kir.AtomicLoad:
	case op == kir.CompareAndSwap:
		same := e.Op(kir.Eq, e.Bitcast(t.Unsigned(), old), e.Bitcast(t.Unsigned(), args[0]))
		e.storeScalar(p, e.Op(kir.Select, same, args[1], old))
	case how == machine.Swap:
		e.storeScalar(p, args[0])
	case how == machine.Min || how == machine.Max:
		e.storeScalar(p, e.extreme(how == machine.Min, old, args[0], intType).(*kir.Value))
	default:
		plain := map[machine.AtomicOp]kir.Op{machine.Add: kir.Add, machine.And: kir.And, machine.Or: kir.Or, machine.Xor: kir.Xor}
		e.storeScalar(p, e.Op(plain[how], old, args[0]))
	}
	return old
}

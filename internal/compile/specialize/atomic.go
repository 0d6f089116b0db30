package specialize

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

var (
	orders  = [...]kir.Order{machine.Relaxed: kir.Relaxed, machine.Acquire: kir.Acquire, machine.Release: kir.Release}
	updates = [...]kir.Update{
		machine.Add: kir.UpdateAdd, machine.Min: kir.UpdateMin, machine.Max: kir.UpdateMax,
		machine.And: kir.UpdateAnd, machine.Or: kir.UpdateOr, machine.Xor: kir.UpdateXor, machine.Swap: kir.UpdateSwap,
	}
)

// atomic emits an atomic operation on the memory at args[0].
func (e *evaluator) atomic(op kir.Op, t kir.Type, aux kir.Aux, args ...*kir.Value) *kir.Value {
	p := args[0]
	if p.Base().Op == kir.Local {
		return e.ownAtomic(op, t, aux, p, args[1:])
	}
	if e.youngest(p) > 0 {
		e.refuse("an atomic operation through a pointer that may be to a local variable", "assign to the variable, which no other thread sees")
	}
	return e.onceFor(p, t, func() *kir.Value {
		x := e.effect(op, t, args...)
		x.Aux = aux
		return x
	})
}

// ownAtomic is an atomic operation on the thread's own memory, which a GPU's atomic instructions cannot address.
func (e *evaluator) ownAtomic(op kir.Op, t kir.Type, how kir.Aux, p *kir.Value, args []*kir.Value) *kir.Value {
	if op == kir.AtomicStore {
		return e.storeScalar(p, args[0])
	}
	old := e.loadScalar(p, t)
	switch {
	case op == kir.AtomicLoad:
	case op == kir.CompareAndSwap:
		same := e.Op(kir.Eq, e.Bitcast(t.Unsigned(), old), e.Bitcast(t.Unsigned(), args[0]))
		e.storeScalar(p, e.Op(kir.Select, same, args[1], old))
	case how == kir.UpdateSwap:
		e.storeScalar(p, args[0])
	case how == kir.UpdateMin || how == kir.UpdateMax:
		e.storeScalar(p, e.extreme(how == kir.UpdateMin, old, args[0], intType).(*kir.Value))
	default:
		plain := map[kir.Aux]kir.Op{kir.UpdateAdd: kir.Add, kir.UpdateAnd: kir.And, kir.UpdateOr: kir.Or, kir.UpdateXor: kir.Xor}
		e.storeScalar(p, e.Op(plain[how], old, args[0]))
	}
	return old
}

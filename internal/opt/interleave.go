package opt

import "github.com/grainhpc/grain/internal/kir"

// Interleave returns a kernel in which one thread takes the turns of all those of its group.
// It suits a device that is a CPU, where a barrier among hundreds of real threads takes milliseconds.
func Interleave(k *kir.Kernel) (*kir.Kernel, error) {
	return run([]pass{{"interleave", interleave}}, k, nil)
}

func interleave(k *kir.Kernel, _ *Assumptions) *kir.Kernel {
	size := &kir.Value{Op: kir.Builtin, Type: kir.I64, Aux: int64(kir.Size)}
	turn := &kir.Value{Op: kir.Turn, Type: kir.I64}
	threads := &kir.Value{Op: kir.Interleave, Args: []*kir.Value{size}, Site: new(kir.Site)}
	threads.Body = &kir.Block{Stmts: append([]*kir.Value{turn}, k.Body.Stmts...)}

	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Builtin && kir.Place(v.Aux) == kir.Rank:
			return r.Value(turn), true
		case v.Op == kir.Local:
			return r.Local(int(v.Aux), r.Value(turn)), true
		case v.Op == kir.Barrier:
			return r.Emit(kir.Yield, kir.Void), true
		}
		return nil, false
	}
	return r.Rewrite(&kir.Kernel{Body: &kir.Block{Stmts: []*kir.Value{threads}}})
}

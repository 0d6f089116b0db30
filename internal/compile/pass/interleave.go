package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// mostRealThreads is the largest group that gets a thread for each rank on a device that is a CPU.
const mostRealThreads = 4

// interleave has one thread take the turns of all those of its group.
// It suits a device that is a CPU, where a barrier among hundreds of real threads takes milliseconds.
func interleave(k *kir.Func, _ *Context) *kir.Func {
	if 0 < k.MaxThreads && k.MaxThreads <= mostRealThreads {
		return k
	}
	size := &kir.Value{Op: kir.Builtin, Type: kir.I64, Aux: kir.Size}
	turn := &kir.Value{Op: kir.Turn, Type: kir.I64}
	threads := &kir.Value{Op: kir.Interleave, Args: []*kir.Value{size}, Site: new(kir.Site)}
	threads.Body = &kir.Block{Stmts: append([]*kir.Value{turn}, k.Body.Stmts...)}

	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Builtin && v.Place() == kir.Rank:
			return r.Value(turn), true
		case v.Op == kir.Local:
			return r.Local(v.Bytes(), r.Value(turn)), true
		case v.Op == kir.Barrier:
			return r.Emit(kir.Yield, kir.Void), true
		}
		return nil, false
	}
	return r.Rewrite(&kir.Func{Body: &kir.Block{Stmts: []*kir.Value{threads}}, Interleaved: true})
}

package mach

import "github.com/grainhpc/grain/internal/compile/kir"

const (
	spinsPerYield = 128
	yieldStack    = 512
)

// yield gives up the core once in so many turns of a wait, since the worker that is waited for may have lost its own.
// It does not matter where the count starts.
func (b *Builder) yield() {
	k := b.Values
	counter := k.Local(8, nil)
	spins := k.Op(kir.Add, b.do(kir.Load, kir.I64, counter), k.Int(1))
	b.do(kir.Store, kir.Void, counter, spins)
	b.when(k.Op(kir.Eq, k.Op(kir.And, spins, k.Int(spinsPerYield-1)), k.Int(0)), true, func() {
		b.invoke(nil, nil, b.isa.Call(nil, b.stored(kir.Ptr, argument(yieldAt))), yieldStack+Alignment)
	}, func() {})
}

// findHeap makes room in the launch's heap for each Heap of a kernel. Their sizes are constants, since those of a worker's teams are.
func (b *Builder) findHeap(body *kir.Block) {
	body.Walk(func(s *kir.Value) {
		if s.Op == kir.Heap {
			b.code.Heap = max(b.code.Heap, roundUp(int(s.Args[0].Int()), Alignment))
		}
	})
	if k := b.Values; b.code.Heap > 0 {
		b.heap = k.Offset(b.passed(kir.Ptr, b.code.AddHeap()), k.Pure(kir.Builtin, kir.I64, kir.Group), b.code.Heap)
	}
}

// passed returns a value for what is at an offset among the kernel's arguments.
func (b *Builder) passed(t kir.Type, offset int) *kir.Value {
	v := b.Values.New(kir.Phi, t)
	b.values.Set(v, selected{reg: b.stored(t, argument(argumentsAt+offset))})
	return v
}

package mach

import "github.com/grainhpc/grain/internal/compile/kir"

const (
	spinsPerYield = 128
	serviceStack  = 512
)

// ask calls the service routine, and returns its answer.
func (b *Builder) ask(bytes *kir.Value) *kir.Value {
	answer := b.Values.New(kir.Phi, kir.Ptr)
	b.invoke([]*kir.Value{bytes}, []*kir.Value{answer}, b.isa.Call(nil, b.stored(kir.Ptr, argument(serviceAt))), serviceStack+Alignment)
	return answer
}

// yield gives up the core once in so many turns of a wait, since the worker that is waited for may have lost its own.
// It does not matter where the count starts.
func (b *Builder) yield() {
	k := b.Values
	counter := k.Local(8, nil)
	spins := k.Op(kir.Add, b.do(kir.Load, kir.I64, counter), k.Int(1))
	b.do(kir.Store, kir.Void, counter, spins)
	b.when(k.Op(kir.Eq, k.Op(kir.And, spins, k.Int(spinsPerYield-1)), k.Int(0)), true, func() { b.ask(k.Int(0)) }, func() {})
}

func (b *Builder) heapSize() *kir.Value { return b.Values.Offset(b.heap, b.Values.Int(1), 8) }

func (b *Builder) startHeap() {
	b.heap = b.Values.Local(16, nil)
	b.do(kir.Store, kir.Void, b.heap, b.Values.Int(0))
	b.do(kir.Store, kir.Void, b.heapSize(), b.Values.Int(0))
}

// grow asks for memory only if the kernel has not had as much before.
func (b *Builder) grow(s *kir.Value) {
	bytes := s.Args[0]
	b.Reg(bytes)
	b.when(b.Values.Op(kir.Lt, b.do(kir.Load, kir.I64, b.heapSize()), bytes), true, func() {
		b.do(kir.Store, kir.Void, b.heap, b.ask(bytes))
		b.do(kir.Store, kir.Void, b.heapSize(), bytes)
	}, func() {})
	b.define(s, b.Reg(b.do(kir.Load, kir.Ptr, b.heap)))
}

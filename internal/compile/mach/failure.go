package mach

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// failures is what the checks of a kernel share. One that fails leaves its number and operands in the frame, and jumps to
// code that claims the launch's report and copies them there. All that is written in kir, so that any instruction set can select it.
type failures struct {
	status, reportAt, launch *kir.Value // from the header
	draft                    *kir.Value // of the report
	words                    int        // of it that some check fills
	failed                   *Block
}

func (b *Builder) newFailures() *failures {
	f := &failures{failed: b.newColdBlock()}
	var h gen.Header
	f.status, f.reportAt = b.passed(kir.Ptr, int(unsafe.Offsetof(h.Status))), b.passed(kir.Ptr, int(unsafe.Offsetof(h.Report)))
	f.launch, f.draft = b.passed(kir.U32, int(unsafe.Offsetof(h.Launch))), b.Values.Local(int(unsafe.Sizeof(gen.Report{})), nil)
	return f
}

func (b *Builder) check(s *kir.Value) {
	k := b.Values
	put := func(offset int, v *kir.Value) { b.do(kir.Store, kir.Void, k.Offset(b.draft, k.Int(offset), 1), v) }
	passed, failing := b.newBlock(), b.newColdBlock()
	b.test(s.Args[0], passed, failing, 0)
	if b.start(failing) {
		b.scoped(func() {
			put(0, k.Const(kir.U64, int64(b.code.AddCheck(s))<<32))
			for i, v := range s.Args[1:] {
				if v.Type.Size() < 8 {
					put(8+8*i, k.Int(0))
				}
				put(8+8*i, v)
			}
			b.words = max(b.words, len(s.Args))
			b.jump(b.failed)
		})
	}
	b.start(passed)
}

// report emits the code to which failed checks jump. The first thread to get there fills in the launch's report.
func (b *Builder) report() {
	k := b.Values
	if !b.start(b.failed) {
		return
	}
	unclaimed := k.Const(kir.U32, 0)
	found := b.do(kir.CompareAndSwap, kir.U32, b.status, unclaimed, b.launch)
	b.when(k.Op(kir.Eq, found, unclaimed), false, func() {
		for i := range b.words {
			word := b.do(kir.Load, kir.U64, k.Offset(b.draft, k.Int(i), 8))
			b.do(kir.Store, kir.Void, k.Offset(b.reportAt, k.Int(i), 8), word)
		}
		b.do(kir.Store, kir.Void, b.reportAt, b.launch)
	}, func() {})
}

// poll leaves the kernel if another thread has failed. The report is claimed by then, so the way out is that of a failure.
func (b *Builder) poll() {
	if b.failures == nil {
		return
	}
	k := b.Values
	status := b.do(kir.AtomicLoad, kir.U32, b.status)
	b.when(k.Op(kir.Not, k.Op(kir.Eq, status, k.Const(kir.U32, 0))), true, func() { b.jump(b.failed) }, func() {})
}

package native

import "unsafe"

// A share is one thread's part of a phase. It repeats the phase's first launch, which is usually the only one,
// so that a worker finds all that it needs in the cache line of its mailbox.
// It is written outside Go, and so holds addresses rather than pointers. The caller keeps what they point to.
type share struct {
	kernel, args uintptr
	groups, done int

	phase    uintptr // of the first Launch
	launches int32

	number, shares int32
}

// pointer returns the address at p as a pointer.
//
//go:nosplit
//go:norace
func pointer(p *uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(p)) }

//go:nosplit
//go:norace
func (t *thread) runShare(s *share) {
	runGroups(t, (*Kernel)(pointer(&s.kernel)), s.args, s.done+int(s.number), int(s.shares), s.groups)
	for i := uintptr(1); i < uintptr(s.launches); i++ {
		l := (*Launch)(unsafe.Add(pointer(&s.phase), i*unsafe.Sizeof(Launch{})))
		runGroups(t, l.Kernel, uintptr(l.Args), int(s.number), int(s.shares), l.Groups)
	}
}

// runGroups runs the groups first, first + step, ... of a launch.
//
//go:nosplit
//go:norace
func (t *thread) runGroups(k *Kernel, args uintptr, first, step, groups int) {
	if k == nil {
		runLists(t, (*Tasks)(pointer(&args)), first, step)
	} else {
		runKernel(t, k, args, first, step, groups)
	}
}

//go:nosplit
//go:norace
func (t *thread) runKernel(k *Kernel, args uintptr, first, step, groups int) {
	var outer uintptr
	if k.label != 0 {
		outer = t.swapLabel(k.label)
	}
	for group := first; group < groups; group += step {
		t.call(k, args, group, groups)
	}
	if k.label != 0 {
		t.swapLabel(outer)
	}
}

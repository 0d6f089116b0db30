package native

import (
	"fmt"
	"unsafe"
)

// MaxStack is the most stack that a kernel may need: 1 MiB for its arrays, and half as much for all else.
// A thread of Windows has 2 MiB.
const MaxStack = 3 << 19

// A Kernel is machine code that a [Pool] can run.
type Kernel struct {
	entry  uintptr
	stack  uintptr
	label  uintptr // for pprof, or 0
	credit uint32  // an int32; see runTimed

	mapping []byte
	symbol  *codeEntry // that a debugger has, or nil
	inPerf  bool       // perf has been told its addresses
}

// Load copies position-independent code, whose entry is its first byte, to the start of a page. That memory is never
// writable and executable at once. Unless its name is empty, pprof and gdb show the kernel by that. Perf is told only if that is asked
// for, since it takes a file that outlasts the process.
func Load(text string, stack int, name string, forPerf bool) (*Kernel, error) {
	if stack < 0 || stack > MaxStack {
		return nil, fmt.Errorf("the kernel needs %d bytes of stack, and the limit is %d", stack, MaxStack)
	}
	code, err := mapCode(text)
	if err != nil {
		return nil, err
	}
	k := &Kernel{entry: address(code), stack: uintptr(stack), label: labelFor(name), mapping: code}
	k.symbol, k.inPerf = tellDebugger(k.entry, len(text), name), forPerf && tellPerf(k.entry, len(text), name)
	return k, nil
}

// Unload gives back the memory of k, which is not running and will not run again.
func (k *Kernel) Unload() error {
	k.symbol.withdraw()
	k.symbol = nil
	if k.inPerf { // perf's map has no times, so no other code may ever have these addresses
		return retire(k.mapping)
	}
	return unmap(k.mapping)
}

// denied describes the system's refusal to make memory executable.
func denied(err error) error {
	return fmt.Errorf("%w: the system denies executable memory (%w)", ErrUnavailable, err)
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

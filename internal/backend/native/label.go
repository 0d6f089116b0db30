package native

import (
	"context"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"unsafe"
)

// LabelKey is the key of the label under which pprof has the samples of a named kernel. Its value is the name.
const LabelKey = "kernel"

// A sample of pprof's gets the labels that a word of the running goroutine points to. The runtime promises to keep these two
// functions for that word, but a worker cannot call them outside Go. So it finds the word once, and then writes it directly.

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() unsafe.Pointer

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(unsafe.Pointer)

// labelsOffset is the place of that word in a goroutine, or 0 if no kernel has a label.
var labelsOffset uintptr

// labels has those of each name. They are kept for good, since the collector is not told when a goroutine takes them.
var labels struct {
	sync.Mutex
	byName map[string]unsafe.Pointer
}

// labelFor returns the address of the labels for a name. It is 0 for the empty name, or if the runtime keeps labels in some other way.
func labelFor(name string) uintptr {
	if name == "" {
		return 0
	}
	labels.Lock()
	defer labels.Unlock()
	if p, ok := labels.byName[name]; ok {
		return uintptr(p)
	}
	defer setLabels(getLabels())
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels(LabelKey, name)))
	p := getLabels()
	if labels.byName == nil {
		offset := findLabels(p)
		if offset == 0 {
			return 0
		}
		atomic.StoreUintptr(&labelsOffset, offset)
		labels.byName = map[string]unsafe.Pointer{}
	}
	labels.byName[name] = p
	return uintptr(p)
}

// findLabels returns the offset of the word of the running goroutine that follows its labels from p to none, or 0.
//
//go:nocheckptr
//go:norace
func findLabels(p unsafe.Pointer) uintptr {
	const size = 448 // no more than that of the runtime's struct g
	for offset := uintptr(0); offset < size; offset += unsafe.Sizeof(p) {
		word := (*uintptr)(unsafe.Add(goroutine(), offset))
		setLabels(p)
		with := *word
		setLabels(nil)
		if with == uintptr(p) && *word == 0 {
			return offset
		}
	}
	return 0
}

// holdLabels returns the goroutine's own labels, which it keeps alive while a kernel's may replace them.
func holdLabels() unsafe.Pointer {
	if atomic.LoadUintptr(&labelsOffset) == 0 {
		return nil
	}
	own := getLabels()
	setLabels(own) // its write barrier tells a collection that has scanned this stack already
	return own
}

// swapLabel gives the goroutine the labels at an address, and returns the address of those that it had. It runs outside Go.
//
//go:nosplit
//go:norace
func (t *thread) swapLabel(label uintptr) (old uintptr) {
	word := (*uintptr)(unsafe.Add(t.goroutine(), labelsOffset))
	old, *word = *word, label
	return old
}

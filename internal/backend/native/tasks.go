package native

import "unsafe"

// A Call is one group of one of some launches.
type Call = struct{ Launch, Group int32 }

// Tasks are lists of calls. One thread makes those of a list, in order.
type Tasks struct {
	Launches []Launch
	Lists    [][]Call
}

// Launch returns the launch that has a group for each list.
func (tasks *Tasks) Launch() Launch {
	return Launch{Args: unsafe.Pointer(tasks), Groups: len(tasks.Lists)}
}

// runLists makes the calls of the lists first, first + step, ... It runs outside Go.
//
//go:nosplit
//go:norace
func (t *thread) runLists(tasks *Tasks, first, step int) {
	for i := first; i < len(tasks.Lists); i += step {
		for _, call := range tasks.Lists[i] {
			l := &tasks.Launches[call.Launch]
			runKernel(t, l.Kernel, uintptr(l.Args), int(call.Group), l.Groups, l.Groups)
		}
	}
}

package backend

import "unsafe"

// A Step is a launch, or without a kernel some tasks, or without those the clearing of some of the device's memory.
type Step struct {
	Kernel Kernel
	Grid   Grid // has at least one group
	Args   []byte

	Tasks *Tasks // only for a target with workers that is not strict

	Zero  unsafe.Pointer
	Bytes int

	// After lists, without repeats, the earlier steps that must finish before this one starts.
	// No step runs beside one that can fail.
	After []int
}

// Tasks are lists of calls that can run side by side. One worker makes those of a list, in order. None can fail.
type Tasks struct {
	Launches []Step
	Lists    [][]Call // at least one
}

// A Call is one group of one of some launches.
type Call = struct{ Launch, Group int32 }

// A Graph is steps that have been made ready to be queued many times.
type Graph interface {
	// Launch adds the steps to the graph's queue, as one piece of work. It is used as the queue's own methods are.
	Launch() error
	// Free gives the graph back once its launches have finished. It may be called once, from any goroutine,
	// even after the device has been closed.
	Free()
}

// A Grapher is a queue that has a faster way to run steps than one at a time.
type Grapher interface {
	// Graph is [NewGraph], for at least one step.
	Graph(steps []Step, failed *uint32) (Graph, error)
}

// NewGraph returns the graph of steps, which it keeps, for q.
//
// A device's kernels skip themselves after a failure, and there failed is nil. The host's do not,
// so its graph ends at the step that makes *failed other than zero.
func NewGraph(q Queue, steps []Step, failed *uint32) (Graph, error) {
	if g, ok := q.(Grapher); ok && len(steps) > 0 {
		return g.Graph(steps, failed)
	}
	return &sequence{q, steps, failed}, nil
}

// A sequence is the graph of a queue that has none of its own.
type sequence struct {
	queue  Queue
	steps  []Step
	failed *uint32
}

func (s *sequence) Launch() (err error) {
	for i := range s.steps {
		if step := &s.steps[i]; step.Kernel != nil {
			err = s.queue.Launch(step.Kernel, step.Grid, step.Args)
		} else {
			err = s.queue.Zero(step.Zero, step.Bytes)
		}
		if err != nil || s.failed != nil && *s.failed != 0 {
			break
		}
	}
	return err
}

func (*sequence) Free() {}

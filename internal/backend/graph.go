package backend

import "unsafe"

// A Step is a launch, or without a kernel some tasks, a loop or a graph, or without those the clearing of some of the device's memory.
type Step struct {
	Kernel Kernel
	Grid   Grid // has at least one group
	Args   []byte

	Tasks *Tasks // only for a target with workers that is not strict
	Loop  *Loop
	Graph Graph // only for [NewSequence], which launches it and does not free it

	Zero  unsafe.Pointer
	Bytes int

	// After lists, without repeats, the earlier steps that must finish before this one starts.
	// No step runs beside one that can fail, or beside a loop.
	After []int
}

// A Loop runs its body until a turn ends with a failure, or leaves Stop true. Each turn waits for all of the one before.
type Loop struct {
	Body  []Step  // at least one
	Turns int     // the most, and at least one
	Stop  uintptr // the address of a bool, as kernels have it, or 0
}

// LoopDepth returns how deeply the loops among some steps are nested, or 0 if there is none.
func LoopDepth(steps []Step) (depth int) {
	for i := range steps {
		if l := steps[i].Loop; l != nil {
			depth = max(depth, 1+LoopDepth(l.Body))
		}
	}
	return depth
}

// StopPointer returns Stop as a pointer. Whoever made the loop keeps that memory alive.
func (l *Loop) StopPointer() *bool { return *(**bool)(unsafe.Pointer(&l.Stop)) }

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
// Failed is the word that a step which fails makes other than zero, as kernels address it. It is nil if none can.
// A device's kernels then skip themselves, and its loops end. The host's kernels do not, so its graph ends at that step.
func NewGraph(q Queue, steps []Step, failed *uint32) (Graph, error) {
	if g, ok := q.(Grapher); ok && len(steps) > 0 {
		return g.Graph(steps, failed)
	}
	return NewSequence(q, steps, failed), nil
}

// NewSequence is [NewGraph] for a device that takes the steps one at a time.
// The host waits for each turn of a loop that may end early, and reads whether it has.
func NewSequence(q Queue, steps []Step, failed *uint32) Graph {
	return &sequence{queue: q, steps: steps, failed: failed}
}

type sequence struct {
	queue  Queue
	steps  []Step
	failed *uint32

	// These are the host's copies of *failed and of a loop's stop.
	status  uint32
	stopped bool
}

func (s *sequence) Launch() error { return s.run(s.steps) }

func (s *sequence) run(steps []Step) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		switch step := &steps[i]; {
		case step.Kernel != nil:
			err = s.queue.Launch(step.Kernel, step.Grid, step.Args)
		case step.Graph != nil:
			err = step.Graph.Launch()
		case step.Loop != nil:
			err = s.repeat(step.Loop)
		default:
			err = s.queue.Zero(step.Zero, step.Bytes)
		}
	}
	return err
}

func (s *sequence) repeat(l *Loop) error {
	for range l.Turns {
		if err := s.run(l.Body); err != nil {
			return err
		}
		if over, err := s.isOver(l); over || err != nil {
			return err
		}
	}
	return nil
}

// isOver reports whether the latest turn of l was its last. After a failure the stop may never have been written, and is not read.
func (s *sequence) isOver(l *Loop) (bool, error) {
	if s.failed != nil {
		err := s.queue.Copy(unsafe.Pointer(&s.status), unsafe.Pointer(s.failed), int(unsafe.Sizeof(s.status)), ToHost)
		if err != nil || s.status != 0 {
			return true, err
		}
	}
	if l.Stop == 0 {
		return false, nil
	}
	err := s.queue.Copy(unsafe.Pointer(&s.stopped), unsafe.Pointer(l.StopPointer()), 1, ToHost)
	return s.stopped, err
}

func (*sequence) Free() {}

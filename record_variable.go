package grain

import (
	"errors"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
)

// RecordVariable returns a view through which recorded kernels read and write *p, for a library that keeps state on the host
// from one call to the next. Each replay starts from the value that *p then has, and leaves its own there before it returns.
// So on a device, the replay waits. Calls for one p give one view, and other variables must not overlap it.
//
// It is an error unless s is the space that [Record] passes. Record fails if host code changes *p meanwhile, or a kernel captures it.
func RecordVariable[T any](s *Space, label string, p *T) (View0[T], error) {
	w, err := orZero(s.recordVariable(label, (*T)(nil), unsafe.Pointer(p)))
	return View0[T]{strided.As[T, [0]int](w)}, err
}

func (s *Space) recordVariable(label string, e element, p unsafe.Pointer) (w strided.Window, err error) {
	t := typeOf(e)
	switch err = strided.CheckElement(t); {
	case p == nil:
		err = errors.New("the pointer to its variable is nil")
	case !s.IsRecorder():
		err = errors.New("RecordVariable needs the space that Record passes")
	}
	if err != nil {
		return w, viewError(label, err)
	}
	if err := s.begin(); err != nil {
		return w, err
	}
	defer s.stream.End()
	w = strided.NewWindow(p, &memory.Block{Label: label, Host: true}, int(t.Size()), nil, nil)
	if recorder := s.launcher().Recorder(); recorder != nil {
		w.Block, w.Data, err = recorder.Variable(label, p, w.Size)
	}
	return w, err
}

package stream

import (
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/specialize"
	"github.com/grainhpc/grain/internal/run/plan"
)

// Log implements [plan.Builtins].
func (e *Encoder) Log() (unsafe.Pointer, error) {
	const bytes = 8 * (1 + specialize.LogWords + specialize.MaxPrintWords)
	fresh, err := e.log.Grow(e.stream.Claim, bytes)
	switch {
	case err != nil:
		return nil, err
	case fresh:
		return e.log.P, e.stream.Queue.Zero(e.log.P, bytes)
	}
	return e.log.P, e.stream.Queue.Zero(e.log.P, 8)
}

// printing keeps the output of one launch together.
var printing sync.Mutex

// printLog waits for a kernel that prints, and has Go's own print do what it asked. A failure is kept for later.
func (e *Encoder) printLog(b *plan.Binding) error {
	if err := e.stream.Failures.Drain(); err != nil {
		return err
	}
	words := make([]uint64, 1)
	if err := e.stream.Queue.Copy(unsafe.Pointer(&words[0]), e.log.P, 8, backend.ToHost); err != nil {
		return err
	}
	asked := words[0]
	words = make([]uint64, 1+min(asked, specialize.LogWords+specialize.MaxPrintWords))
	if err := e.stream.Queue.Copy(unsafe.Pointer(&words[0]), e.log.P, 8*len(words), backend.ToHost); err != nil {
		return err
	}
	printing.Lock()
	defer printing.Unlock()
	var done uint64
	for done < min(asked, specialize.LogWords) {
		done += uint64(1 + b.Plan.Prints()[words[1+done]].Do(words[2+done:], b.Slots))
	}
	if done < asked {
		println("grain: the rest of this launch's output is left out, being past the limit of", specialize.LogWords, "calls and operands")
	}
	return nil
}

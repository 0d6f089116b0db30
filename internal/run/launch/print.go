package launch

import (
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/specialize"
)

// emptyLog returns the memory in which the next kernel leaves what it prints.
func (s *Stream) emptyLog() (unsafe.Pointer, error) {
	const bytes = 8 * (1 + specialize.LogWords + specialize.MaxPrintWords)
	fresh, err := s.grow(&s.log, bytes)
	switch {
	case err != nil:
		return nil, err
	case fresh:
		return s.log.p, s.queue.Zero(s.log.p, bytes)
	}
	return s.log.p, s.queue.Zero(s.log.p, 8)
}

// printing keeps the output of one launch together.
var printing sync.Mutex

// printLog waits for a kernel that prints, and has Go's own print do what it asked. A failure is kept for later.
func (s *Stream) printLog(p *plan) error {
	if err := s.drain(); err != nil {
		return err
	}
	words := make([]uint64, 1)
	if err := s.queue.Copy(unsafe.Pointer(&words[0]), s.log.p, 8, backend.ToHost); err != nil {
		return err
	}
	asked := words[0]
	words = make([]uint64, 1+min(asked, specialize.LogWords+specialize.MaxPrintWords))
	if err := s.queue.Copy(unsafe.Pointer(&words[0]), s.log.p, 8*len(words), backend.ToHost); err != nil {
		return err
	}
	printing.Lock()
	defer printing.Unlock()
	var done uint64
	for done < min(asked, specialize.LogWords) {
		done += uint64(1 + p.prints[words[1+done]].Do(words[2+done:], s.slots))
	}
	if done < asked {
		println("grain: the rest of this launch's output is left out, being past the limit of", specialize.LogWords, "calls and operands")
	}
	return nil
}

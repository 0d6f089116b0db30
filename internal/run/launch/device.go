package launch

import (
	"os"
	"strings"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/specialize"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A device is what the streams of one arena share.
type device struct {
	compiler   *compiler
	loaded     loaded
	spareCells spareCells
	baker      *baker // if it is a target of a trial run

	lockTable struct {
		sync.Mutex
		p unsafe.Pointer
	}
}

func newDevice(d backend.Device) *device {
	unchecked := strings.EqualFold(strings.TrimSpace(os.Getenv("GRAIN_CHECKS")), "off") && !d.Info().Target.Strict
	info := d.Info()
	opts := options{specialize.Options{Target: info.Target, Unchecked: unchecked}, info.Host && info.Units == 1}
	return &device{compiler: compilerFor(opts, info.Baked)}
}

// locks returns the table of [machine.Locks]. Host spaces share memory, and so they share plain Go's table.
func (s *Stream) locks() (unsafe.Pointer, error) {
	if s.info.Host {
		return machine.Locks().P, nil
	}
	s.lockTable.Lock()
	defer s.lockTable.Unlock()
	if s.lockTable.p == nil {
		const size = 4 * machine.LockCount
		p, err := s.arena.Device.Alloc(size)
		if err == nil {
			err = s.queue.Zero(p, size)
		}
		if err == nil {
			err = s.queue.Wait() // other streams may use it at once
		}
		if err != nil {
			return nil, err
		}
		s.lockTable.p = p
	}
	return s.lockTable.p, nil
}

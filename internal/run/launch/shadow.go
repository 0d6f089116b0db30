package launch

import (
	"fmt"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/memory"
)

// shadowing gives a stream shadows, on devices that run nothing, so that every kernel that it runs is also planned
// and compiled for other machines. That is how a program is baked, and how grain is tested without a GPU.
type shadowing struct {
	shadows []*Stream // of this stream
	dry     bool      // this stream is a shadow
	broken  error     // why its latest kernel did not compile
}

// Shadow makes s, and the streams that are forked from it, compile each launch for d too.
func (s *Stream) Shadow(d backend.Device) error { return s.addShadow(memory.NewArena(d), newDevice(d)) }

func (s *Stream) addShadow(a *memory.Arena, d *device) error {
	shadow, err := newStream(a, d, a.Device.NewQueue)
	if err == nil {
		shadow.dry, s.shadows = true, append(s.shadows, shadow)
	}
	return err
}

// Do calls launch, which plans and queues work, for s and then for its shadows.
// A shadow's own limits do not count: only a kernel that fails to compile there is an error.
func (s *Stream) Do(launch func(*Stream) error) error {
	err := s.complete(launch)
	_, ran := err.(*fault.Error) // a kernel that fails must be baked like any other
	for _, d := range s.shadows {
		if err != nil && !(ran && d.baker != nil) {
			continue
		}
		if d.broken = nil; d.complete(launch) != nil && d.broken != nil {
			return fmt.Errorf("compiling for %s: %w", d.info.Model, d.broken)
		}
	}
	return err
}

// compiled notes the result of a step of compilation.
func (s *Stream) compiled(err error) error {
	if s.dry && err != nil {
		s.broken = err
	}
	return err
}

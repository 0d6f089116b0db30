package launch

import (
	"fmt"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/memory"
)

// shadowing lets grain's tests give a host stream a shadow, on a device that runs nothing, so that every kernel
// that runs on the host is also planned and compiled for a GPU.
type shadowing struct {
	shadow *Stream // of this stream
	dry    bool    // this stream is a shadow
	broken error   // why its latest kernel did not compile
}

// Shadow makes s, and the streams that are forked from it, compile each launch for d too.
func (s *Stream) Shadow(d backend.Device) (err error) {
	if s.shadow, err = NewStream(memory.NewArena(d)); err == nil {
		s.shadow.dry = true
	}
	return err
}

// Do calls launch, which plans and queues work, for s and then for its shadow.
// The shadow's own limits do not count: only a kernel that fails to compile there is an error.
func (s *Stream) Do(launch func(*Stream) error) error {
	err := launch(s)
	if d := s.shadow; d != nil && err == nil {
		if d.broken = nil; launch(d) != nil && d.broken != nil {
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

package launch

import (
	"github.com/grainhpc/grain/internal/fault"
	"github.com/grainhpc/grain/internal/memory"
	"github.com/grainhpc/grain/internal/opt"
)

// A watcher is the Watcher of a block. It is told before work that touches the block is queued, and may refuse it.
type watcher interface {
	touch(s *Stream, b *memory.Block, write bool) error
}

// Touch announces work on s that reads b, which may be nil, or that may write it. Launches do that for themselves.
func (s *Stream) Touch(b *memory.Block, write bool) error {
	if b == nil || b.Watcher == nil {
		return nil
	}
	return b.Watcher.(watcher).touch(s, b, write)
}

// touchRegions announces the bound kernel.
func (s *Stream) touchRegions() error {
	for i := range s.regions {
		if r := &s.regions[i]; r.access&(opt.Read|opt.Written) != 0 {
			if err := s.Touch(r.Block, r.access&opt.Written != 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// Confine makes the work of any other stream fail, for the given reason, if it touches b. So no two kernels touch b at once.
func (s *Stream) Confine(b *memory.Block, reason string) { b.Watcher = confinement{s, reason} }

type confinement struct {
	to     *Stream
	reason string
}

func (c confinement) touch(s *Stream, b *memory.Block, _ bool) error {
	if s != c.to {
		return &fault.Error{View: b.Label, Reason: c.reason}
	}
	return nil
}

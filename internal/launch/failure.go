package launch

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/emit"
	"github.com/grainhpc/grain/internal/fault"
	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/memory"
)

// failures is how a stream learns that a kernel failed.
//
// The first thread to fail claims a status word on the device, which makes later kernels return at once, and fills in a
// record in pinned memory. The host reads the record when it next waits, so a launch that succeeds costs no copy.
type failures struct {
	status, record buffer
	serial         uint32
	failed         int // how many launches have

	pending []pending       // the launches since the last wait that can fail
	blocks  []*memory.Block // that those touch, for their labels
	failure error           // seen, and not yet returned
}

type pending struct {
	serial  uint32
	variant *variant
	label   string
}

// maxPending bounds the memory that a stream holds for launches that nobody waits for.
const maxPending = 1024

// watch makes sure that there is a status word and a record.
func (s *Stream) watch() error {
	fresh, err := s.grow(&s.status, 4)
	if fresh {
		err = s.queue.Zero(s.status.p, 4)
	}
	if err == nil {
		fresh, err = s.grow(&s.record, recordSize)
	}
	if err == nil && fresh {
		err = s.clearRecord()
	}
	return err
}

// header returns the header for a launch of the bound kernel.
func (s *Stream) header(p *plan, v *variant, label string) (emit.Header, error) {
	if err := s.watch(); err != nil {
		return emit.Header{}, err
	}
	s.serial = s.serial%maxSerial + 1
	h := emit.Header{Status: uintptr(s.status.p), Record: uintptr(s.record.p), Launch: s.serial, Gated: uint32(len(s.pending))}
	if len(v.Checks) > 0 {
		s.pending = append(s.pending, pending{s.serial, v, label})
		for _, at := range p.owners {
			s.blocks = append(s.blocks, (*memory.Block)(s.slots.Pointer(at)))
		}
		for _, r := range s.regions[len(p.regions):] {
			s.blocks = append(s.blocks, r.Block)
		}
	}
	return h, nil
}

// settle finds out whether a launch has failed, waiting only if one can have.
func (s *Stream) settle() error {
	if len(s.pending) == 0 {
		return nil
	}
	return s.catchUp()
}

// drain waits for the queue, and keeps its failure for later.
func (s *Stream) drain() error {
	if err := s.queue.Wait(); err != nil {
		return err
	}
	if s.observer != nil {
		return cmp.Or(s.collect(), s.observer.Collect())
	}
	return s.collect()
}

// collect reads the record, once the pending launches have finished.
func (s *Stream) collect() error {
	if len(s.pending) == 0 {
		return nil
	}
	record, err := s.readable(&s.record, recordSize)
	if r := (*emit.Record)(record); err == nil && r.Launch != 0 {
		s.failed++
		for _, l := range s.pending {
			if l.serial == r.Launch {
				s.failure = s.describe(l, r)
			}
		}
		if err = errors.Join(s.clearRecord(), s.queue.Zero(s.status.p, 4)); err == nil && s.counters.p != nil {
			err = s.queue.Zero(s.counters.p, s.counters.size)
		}
	}
	clear(s.blocks)
	s.pending, s.blocks = s.pending[:0], s.blocks[:0]
	return err
}

const recordSize = int(unsafe.Sizeof(emit.Record{}))

func (s *Stream) clearRecord() error {
	if s.info.Unmapped {
		return s.queue.Zero(s.record.p, recordSize)
	}
	*(*emit.Record)(s.record.p) = emit.Record{}
	return nil
}

func (s *Stream) takeFailure() (err error) {
	err, s.failure = s.failure, nil
	return err
}

func (s *Stream) describe(l pending, r *emit.Record) *fault.Error {
	if e := s.hazard(); e != nil {
		return e
	}
	check := l.variant.Checks[r.Check]
	operands, site := r.Operands[:len(check.Args)-1], check.Site
	var e *fault.Error
	if site.Kind == kir.Panicked {
		var values []any
		for i, x := range operands {
			values = append(values, check.Args[1+i].Type.Go(x))
		}
		e = &fault.Error{Reason: fmt.Sprintf(site.Format, values...)}
	} else {
		var view string
		for _, b := range s.blocks {
			if uint64(uintptr(unsafe.Pointer(b))) == operands[0] {
				view = b.Name()
			}
		}
		var ints []int
		for i, x := range operands[1:] {
			ints = append(ints, int(check.Args[2+i].Type.Wrap(int64(x))))
		}
		switch site.Kind {
		case kir.OutOfRange:
			rank := len(ints) / 2
			e = fault.OutOfRange(view, ints[:rank:rank], ints[rank:])
		case kir.OutOfBounds:
			rank := len(ints) / 3
			e = fault.OutOfBounds(view, ints[:rank:rank], ints[rank:2*rank:2*rank], ints[2*rank:])
		default:
			e = fault.Violated(view, site.Format, ints...)
		}
	}
	e.Kernel = l.label
	e.File, e.Line = blame(site)
	return e
}

// blame returns the innermost line of the user's code at a site.
func blame(site *kir.Site) (file string, line int) {
	for f := site.Frame; f != nil; f = f.Caller {
		if fault.Blames(f.Pkg, f.File) {
			return f.File, f.Line
		}
	}
	return "", 0
}

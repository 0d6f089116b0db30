package launch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/run/capture"
)

// staging carries the Go memory that a kernel captured to a device, and back.
//
// Regions that overlap travel as one piece, so that they alias on the device as they do in Go.
type staging struct {
	staged      buffer
	order       []int
	pieces      []piece
	sent, again []byte // all the pieces as they were sent, and as they came back
}

type piece struct {
	data           unsafe.Pointer
	offset, length int
	written        bool
}

func (p *piece) end() uintptr { return uintptr(p.data) + uintptr(p.length) }

// keepUpTo is the most Go memory that a stream holds on to between launches.
const keepUpTo = 1 << 24

func (s *staging) reset() {
	clear(s.pieces)
	s.pieces = s.pieces[:0]
	if cap(s.sent) > keepUpTo {
		s.sent, s.again = nil, nil
	}
}

// stage queues the copy of the bound kernel's regions that are in Go's memory, and gives each its address on the device.
func (s *Stream) stage(p *plan) error {
	s.order = s.order[:0]
	for i := range s.regions {
		if r := &s.regions[i]; r.kind != capture.ViewData && r.kind != capture.Working && r.Bytes > 0 && !p.roles[r.input].inline && !s.usesInPlace(r) {
			s.order = append(s.order, i)
		}
	}
	if len(s.order) == 0 {
		return nil
	}
	slices.SortFunc(s.order, func(i, j int) int { return cmp.Compare(s.regions[i].device, s.regions[j].device) })
	size := 0
	for _, i := range s.order {
		r := &s.regions[i]
		if len(s.pieces) == 0 || r.device >= s.pieces[len(s.pieces)-1].end() {
			s.pieces = append(s.pieces, piece{data: r.Data, offset: (size+15)&^15 + int(r.device%16)})
		}
		last := &s.pieces[len(s.pieces)-1]
		start := int(r.device - uintptr(last.data))
		last.length, last.written = max(last.length, start+r.Bytes), last.written || r.access&analysis.Written != 0
		r.device, size = uintptr(last.offset+start), last.offset+last.length
	}
	if _, err := s.grow(&s.staged, size); err != nil {
		return err
	}
	for _, i := range s.order {
		s.regions[i].device += uintptr(s.staged.p)
	}
	s.sent = resized(s.sent, size)
	for _, p := range s.pieces {
		copy(s.sent[p.offset:], unsafe.Slice((*byte)(p.data), p.length))
	}
	for _, l := range s.links {
		i, _ := slices.BinarySearchFunc(s.pieces, uintptr(l.at)+1, func(p piece, past uintptr) int { return cmp.Compare(p.end(), past) })
		offset := s.pieces[i].offset + int(uintptr(l.at)-uintptr(s.pieces[i].data))
		binary.NativeEndian.PutUint64(s.sent[offset:], uint64(s.regions[l.to].device))
	}
	return s.copyNamed(captures, s.staged.p, unsafe.Pointer(&s.sent[0]), size, backend.ToDevice)
}

// usesInPlace gives r its address on the device, if it is memory of a pinned view that the kernel has too,
// and either is written. A copy would not show what is written through the other.
func (s *Stream) usesInPlace(r *region) bool {
	for i := 0; i < len(s.regions) && !s.info.Host; i++ {
		if view := &s.regions[i]; view.kind == capture.ViewData && (view.access|r.access)&analysis.Written != 0 && view.Overlaps(r.Span) {
			r.device = view.Block.Address(s.arena, r.Data)
			return true
		}
	}
	return false
}

// unstage copies back what the kernel changed, and no more: the rest may hold pointers, or be in another goroutine's use.
func (s *Stream) unstage() error {
	first := slices.IndexFunc(s.pieces, func(p piece) bool { return p.written })
	if first < 0 {
		return nil
	}
	start, end := s.pieces[first].offset, 0
	for _, p := range s.pieces {
		if p.written {
			end = p.offset + p.length
		}
	}
	s.again = resized(s.again, end)
	if err := s.copyNamed(captures, unsafe.Pointer(&s.again[start]), unsafe.Add(s.staged.p, start), end-start, backend.ToHost); err != nil {
		return err
	}
	for _, p := range s.pieces {
		if p.written {
			copyChanged(unsafe.Slice((*byte)(p.data), p.length), s.sent[p.offset:], s.again[p.offset:])
		}
	}
	return nil
}

// copyChanged sets the bytes of dst in which before and after differ.
func copyChanged(dst, before, after []byte) {
	const chunk = 256
	for lo := 0; lo < len(dst); lo += chunk {
		hi := min(lo+chunk, len(dst))
		if bytes.Equal(before[lo:hi], after[lo:hi]) {
			continue
		}
		for i := lo; i < hi; i++ {
			if before[i] != after[i] {
				dst[i] = after[i]
			}
		}
	}
}

package grain

import (
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/heap"
	"github.com/grainhpc/grain/internal/run/stream"
)

// Copy copies the elements of src to dst, in order with the other work on s. The views have equal shapes,
// and any spaces, layouts and strides. They may overlap, as the arguments of Go's copy may.
//
// Once Copy returns, host memory that is not [Pinned] may be reused or read; Pinned memory, after Fence.
// A copy to the host waits for s. One with a view of another device waits for s and for that view's space,
// and has finished when it returns. Like any call that waits, these return an earlier failure instead of copying.
func Copy[V View[T], T any](s *Space, dst, src V) error {
	return copyWindow(s, dst.window(), src.window())
}

// Fill sets every element of dst to value, in order with the other work on s.
// If the kernels of s cannot touch dst, Fill waits as [Copy] does, and has finished when it returns.
func Fill[V View[T], T any](s *Space, dst V, value T) error {
	return fillWindow(s, dst.window(), unsafe.Pointer(&value), func(s *Space, piece strided.Window) error {
		return fillKernel(s, piece, value)
	})
}

// fillWindow sets every element of w to the one at value. The kernel does the same, for a piece as [inPieces] makes them.
func fillWindow(s *Space, w strided.Window, value unsafe.Pointer, kernel func(*Space, strided.Window) error) error {
	fillOn := func(s *Space) error {
		return inPieces(w, w, func(piece, _ strided.Window) error { return kernel(s, piece) })
	}
	if err := s.admit(w); err != nil {
		return err
	}
	if w.Bytes() == 0 {
		return nil
	}
	if other := s.foreign(w); other != nil {
		if err := fenceAll(s, other); err != nil {
			return err
		}
		if err := fillOn(other); err != nil {
			return err
		}
		return other.Fence()
	}
	if s.reaches(w) {
		return fillOn(s)
	}
	if err := s.Fence(); err != nil {
		return err
	}
	one := slices.Clone(unsafe.Slice((*byte)(value), w.Size)) // on the heap only for this path
	return moveOnHost(w, strided.Window{Data: unsafe.Pointer(&one[0]), Size: w.Size, Rank: w.Rank, Shape: w.Shape})
}

// moveOnHost is [strided.Move], unless it is the first read of elements that a failure has spoiled.
func moveOnHost(dst, src strided.Window) error {
	err := stream.OnHost(stream.Reading(src), stream.Writing(dst))
	if err == nil {
		strided.Move(dst, src)
	}
	return err
}

// copyWindow is [Copy]. However many steps it takes, it is one read of src and one write of dst.
func copyWindow(s *Space, dst, src strided.Window) error {
	if err := copyAnywhere(s, dst, src); err != nil {
		return stream.Acknowledge(stream.Reading(src), err, stream.Writing(dst))
	}
	return nil
}

func copyAnywhere(s *Space, dst, src strided.Window) error {
	if err := s.admit(dst, src); err != nil {
		return err
	}
	if dst.Rank != src.Rank || dst.Shape != src.Shape {
		return fmt.Errorf("grain: cannot copy %s, of shape %v, to %s, of shape %v",
			describe(src.Block.Name()), src.Extents(), describe(dst.Block.Name()), dst.Extents())
	}
	to, from := s.foreign(dst), s.foreign(src)
	if to == nil && from == nil {
		return s.copy(dst, src)
	}

	// Queues of different devices cannot wait for each other, so the caller waits for them all, before and after.
	if err := fenceAll(s, to, from); err != nil {
		return err
	}
	to, from = s.worker(dst, to), s.worker(src, from)
	switch {
	case to == nil && from == nil:
		return s.copyAndWait(dst, src)
	case to == nil:
		return from.copyAndWait(dst, src)
	case from == nil || from.device == to.device:
		return to.copyAndWait(dst, src)
	}
	stage, err := heap.Like(src.Block.Name(), src, dst.Left())
	if err != nil {
		return err
	}
	if err := from.copyAndWait(stage, src); err != nil {
		return err
	}
	return to.copyAndWait(dst, stage)
}

// copyAtHome copies src, on its own space, to dst, which is new memory of that space or of the host.
func copyAtHome(dst, src strided.Window) error {
	if s := home(src.Block); s != nil {
		return copyWindow(s, dst, src)
	}
	return moveOnHost(dst, src)
}

// admit returns an error unless s is open and the memory behind the windows is still there.
func (s *Space) admit(windows ...strided.Window) error {
	if err := s.ready(); err != nil {
		return err
	}
	for _, w := range windows {
		if err := usable(w); err != nil {
			return err
		}
		if s.isRecorder && !s.reaches(w) { // only kernels are recorded
			return w.Block.Check(s.device.arena)
		}
	}
	return nil
}

// reaches reports whether the kernels of s may touch w.
func (s *Space) reaches(w strided.Window) bool { return w.Block.Check(s.device.arena) == nil }

// foreign returns the space of w if that is a device other than that of s, else nil.
func (s *Space) foreign(w strided.Window) *Space {
	if o := owner(w.Block); o == nil || o.IsHost() || o.device == s.device {
		return nil
	}
	return home(w.Block)
}

// worker returns the space that has to move w, whose foreign space is given. It is nil for host memory, which any can.
func (s *Space) worker(w strided.Window, foreign *Space) *Space {
	switch {
	case onHost(w):
		return nil
	case foreign != nil:
		return foreign
	}
	return s
}

func onHost(w strided.Window) bool { return w.Block == nil || w.Block.Host }

// fenceAll fences the spaces that are not nil, up to the first that has failed.
func fenceAll(spaces ...*Space) error {
	for _, s := range spaces {
		if s == nil {
			continue
		}
		if err := s.Fence(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Space) copyAndWait(dst, src strided.Window) error {
	if err := s.copy(dst, src); err != nil {
		return err
	}
	return s.Fence()
}

// copy copies between windows of one shape, each in host memory or in that of s.
func (s *Space) copy(dst, src strided.Window) error {
	if s.isRecorder {
		return s.recordCopy(dst, src)
	}
	if dst.Bytes() == 0 {
		if onHost(dst) {
			return s.Fence()
		}
		return nil
	}
	dst, src = strided.Merge(dst, src)
	switch {
	case s.IsHost() || !onHost(dst) && !onHost(src):
		return s.copyWithin(dst, src)
	case !onHost(dst):
		return s.copyIn(dst, src)
	case !onHost(src):
		return s.copyOut(dst, src)
	}
	if err := s.Fence(); err != nil {
		return err
	}
	if strided.Overlap(dst, src) {
		stage, err := heap.Like(src.Block.Name(), src, false)
		if err != nil {
			return err
		}
		if err := moveOnHost(stage, src); err != nil {
			return err
		}
		src = stage
	}
	return s.move(dst, src)
}

// copyWithin copies between merged windows that are both in the memory of s.
func (s *Space) copyWithin(dst, src strided.Window) error {
	flat := s.IsHost() && dst.Flat() && src.Flat()
	switch {
	case dst.Data == src.Data && dst.Stride == src.Stride:
		return nil
	case !strided.Overlap(dst, src):
		if flat {
			return s.transfer(dst, src, backend.OnDevice)
		}
		// On a device even a flat copy is a kernel. That skips itself after a failure, where a transfer has to wait and see.
		return s.copyByKernel(dst, src)
	case flat:
		if err := s.begin(); err != nil {
			return err
		}
		defer s.stream.End()
		if err := stream.OnHost(stream.Reading(src), stream.Writing(dst)); err != nil {
			return err
		}
		if o := s.stream.Observer; o != nil {
			defer o.OnHost(s.copyEvent(dst, src)).End()
		}
		strided.MoveBytes(dst.Data, src.Data, dst.Bytes())
		return nil
	}
	stage := dst.Packed(false)
	if err := s.allocate(&stage, src.Block.Name(), NoInit); err != nil {
		return err
	}
	defer stage.Block.Discard()
	if err := s.copyByKernel(stage, src); err != nil {
		return err
	}
	return s.copyByKernel(dst, stage)
}

// copyIn copies between merged windows, from the host to the device. The device does any transposing, being the faster.
func (s *Space) copyIn(dst, src strided.Window) error {
	if !src.Contiguous() {
		if s.reaches(src) {
			return s.copyByKernel(dst, src)
		}
		packed, err := heap.Like(src.Block.Name(), src, false)
		if err != nil {
			return err
		}
		if err := moveOnHost(packed, src); err != nil {
			return err
		}
		src = packed
	}
	if dst.Stride == src.Stride {
		return s.transfer(dst, src, backend.ToDevice)
	}
	stage := src
	if err := s.allocate(&stage, src.Block.Name(), NoInit); err != nil {
		return err
	}
	defer stage.Block.Discard()
	if err := s.transfer(stage, src, backend.ToDevice); err != nil {
		return err
	}
	return s.copyByKernel(dst, stage)
}

// copyOut is copyIn in the other direction. It waits.
func (s *Space) copyOut(dst, src strided.Window) error {
	if !dst.Contiguous() {
		if s.reaches(dst) {
			if err := s.copyByKernel(dst, src); err != nil {
				return err
			}
			return s.Fence()
		}
		packed, err := heap.Like(dst.Block.Name(), dst, false)
		if err != nil {
			return err
		}
		if err := s.copy(packed, src); err != nil {
			return err
		}
		return moveOnHost(dst, packed)
	}
	if dst.Stride == src.Stride {
		return s.transfer(dst, src, backend.ToHost)
	}
	stage := dst
	if err := s.allocate(&stage, dst.Block.Name(), NoInit); err != nil {
		return err
	}
	defer stage.Block.Discard()
	if err := s.copyByKernel(stage, src); err != nil {
		return err
	}
	return s.transfer(dst, stage, backend.ToHost)
}

// transfer queues a copy between contiguous windows with equal strides, which do not overlap.
func (s *Space) transfer(dst, src strided.Window, dir backend.Direction) error {
	if err := s.begin(); err != nil {
		return err
	}
	defer s.stream.End()
	// Only now that the stream is held can no other goroutine free them.
	if err := usable(dst); err != nil {
		return err
	}
	if err := usable(src); err != nil {
		return err
	}
	if o := s.stream.Observer; o != nil {
		o.Announce(s.copyEvent(dst, src))
	}
	err := s.stream.Copy(dst, src, dir)
	runtime.KeepAlive(dst.Block)
	runtime.KeepAlive(src.Block)
	return err
}

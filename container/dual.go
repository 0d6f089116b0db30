package container

import (
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/dual"
	"github.com/grainhpc/grain/internal/run/heap"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/stream"
	"github.com/grainhpc/grain/internal/sealed"
)

// This file is the part of the dual views that all ranks and types share.
//
// A dual view is a view of its space and an array in host memory. On a host space they are the same. On a device
// they are two blocks, which package dual keeps alike: it sees what kernels and copies touch, and is told here of host code.
// The array is behind a pointer, since a kernel that takes a view from a slice of structs is taken to use every view like it in them.

// hostCopy returns the host's side of a dual view whose other side is w, which was just made on s. It frees w if it fails.
func hostCopy(s *grain.Space, w strided.Window) (host strided.Window, err error) {
	switch {
	case s.IsHost():
		return w, nil
	case w.Block.Host:
		err = errorf(w.Block.Label, "a dual view cannot be Pinned: it has a copy on the host already")
	default:
		host, err = heap.Like(w.Block.Label, w, w.Left())
	}
	if err != nil {
		w.Block.Free()
		return strided.Window{}, err
	}
	clear(unsafe.Slice((*byte)(host.Data), host.Bytes()))
	if w.Bytes() > 0 {
		own, root := sealed.Open(s).Streams()
		dual.Pair(own, root, stream.SpanOf(w), stream.SpanOf(host))
	}
	return host, nil
}

// mustRefresh is [dual.Refresh] for a method that has no error to return.
func mustRefresh(b *memory.Block, write bool) {
	if err := dual.Refresh(b, write); err != nil {
		panic(err)
	}
}

// downloadDual returns a row-major copy of the host's side of a dual view, once that is current.
func downloadDual[T any](host strided.Window) ([]T, error) {
	if err := dual.Refresh(host.Block, false); err != nil {
		return nil, err
	}
	packed, err := heap.Like(host.Block.Name(), host, false)
	if err != nil {
		return nil, err
	}
	strided.Move(packed, host)
	return unsafe.Slice((*T)(packed.Data), packed.Len()), nil
}

// orZero returns *p, or the zero value for nil.
func orZero[A any](p *A) (a A) {
	if p != nil {
		a = *p
	}
	return a
}

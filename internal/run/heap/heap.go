// Package heap allocates host memory that belongs to no space. Unlike make, it reports a size that does not fit.
package heap

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/host"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/memory"
)

var device = sync.OnceValues(func() (backend.Device, error) { return host.Open("serial", 1, false) })

// Alloc returns a block of n undefined bytes that are aligned for any element, and its address.
func Alloc(label string, n int) (*memory.Block, unsafe.Pointer, error) {
	d, err := device()
	if err != nil {
		return nil, nil, err
	}
	return memory.Unowned(d, label, n)
}

// Like returns a window with no gaps and undefined contents, in the given layout, with the shape and element size of like.
func Like(label string, like strided.Window, left bool) (w strided.Window, err error) {
	w = like.Packed(left)
	if w.Block, w.Data, err = Alloc(label, w.Bytes()); err != nil {
		return like, fmt.Errorf("grain: %s: %w", fault.DescribeView(label), err)
	}
	w.Block.Left = left
	return w, nil
}

// Bytes returns a window of n undefined bytes.
func Bytes(label string, n int) (strided.Window, error) {
	return Like(label, strided.NewWindow(nil, nil, 1, []int{n}, nil), false)
}

package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

var (
	cuStreamGetCtx        = declare("cuStreamGetCtx")
	cuPointerGetAttribute = declare("cuPointerGetAttribute")
)

const (
	streamPerThread      = 2 // CU_STREAM_PER_THREAD
	pointerDevicePointer = 3
)

func (q *queue) Lend(f func(handle uintptr) error) error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	defer q.queued.Add(1) // so that memory which is freed from now on waits for what f queued
	return f(q.stream)
}

func (d *device) QueueOn(handle uintptr) (backend.Queue, error) {
	if handle == streamPerThread {
		return nil, errors.New("CU_STREAM_PER_THREAD is another stream on each thread, and goroutines move between threads")
	}
	q := d.newQueue()
	q.stream, q.borrowed = handle, new(sync.RWMutex)
	err := d.do(func() error {
		var context uintptr
		if err := cuStreamGetCtx.call(handle, uintptr(unsafe.Pointer(&context))); err != nil {
			return err
		}
		if context != d.context {
			return fmt.Errorf("the stream is not in the primary context of %s", d.info.Name)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.enlist(q)
	})
	if err != nil {
		return nil, err
	}
	return q, nil
}

func (d *device) Reaches(p unsafe.Pointer, n int) error {
	return d.do(func() error {
		for _, offset := range []int{0, n - 1} {
			at, seen := uintptr(p)+uintptr(offset), uintptr(0)
			err := cuPointerGetAttribute.call(uintptr(unsafe.Pointer(&seen)), pointerDevicePointer, at)
			if err == nil && seen != at {
				err = fmt.Errorf("its address there is %#x", seen)
			}
			if err != nil {
				return fmt.Errorf("%s cannot address byte %d of the %d at %p: %w", d.info.Name, offset, n, p, err)
			}
		}
		return nil
	})
}

package cuda

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

var (
	cuEventSynchronize = declare("cuEventSynchronize")
	cuEventElapsedTime = declare("cuEventElapsedTime") // the first version, which every driver keeps
)

// A clock reads the GPU's time from events on a stream.
//
// The driver tells only the time between two events, in a float32 of milliseconds. So each is measured from the one
// before, which keeps a short kernel's time exact however long the program has run.
type clock struct {
	queue   *queue
	last    uintptr   // the event that was read last
	at      time.Time // when that happened
	waiting []uintptr // recorded, in order
	spare   []uintptr
}

func (q *queue) NewClock() (backend.Clock, error) {
	c := &clock{queue: q}
	err := c.Stamp()
	if err == nil {
		c.last, c.waiting = c.waiting[0], nil
		err = q.Wait()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.at = time.Now()
	return c, nil
}

func (c *clock) Stamp() error {
	q := c.queue
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	if len(c.spare) == 0 {
		var event uintptr
		if err := cuEventCreate.call(uintptr(unsafe.Pointer(&event)), 0); err != nil {
			return err
		}
		c.spare = append(c.spare, event)
	}
	event := c.spare[len(c.spare)-1]
	if err := cuEventRecord.callIn(&q.frame, event, q.stream); err != nil {
		return err
	}
	c.spare, c.waiting = c.spare[:len(c.spare)-1], append(c.waiting, event)
	return nil
}

func (c *clock) Next() (time.Time, error) {
	before, event := c.last, c.waiting[0]
	c.last, c.waiting, c.spare = event, c.waiting[1:], append(c.spare, before)
	var milliseconds float32
	err := c.queue.device.do(func() error {
		if err := cuEventSynchronize.call(event); err != nil {
			return err
		}
		return cuEventElapsedTime.call(uintptr(unsafe.Pointer(&milliseconds)), before, event)
	})
	c.at = c.at.Add(time.Duration(float64(milliseconds)*1e6 + 0.5))
	return c.at, err
}

func (c *clock) Close() error {
	events := append(c.spare, c.waiting...)
	if c.last != 0 {
		events = append(events, c.last)
	}
	c.spare, c.waiting, c.last = nil, nil, 0
	return c.queue.device.do(func() (err error) {
		for _, event := range events {
			err = cmp.Or(err, cuEventDestroy.call(event))
		}
		return err
	})
}

package check

import (
	"time"

	"github.com/grainhpc/grain/internal/backend"
)

// A clock takes its readings in line with the work. Timing that by waiting for the queue would put it before
// whatever the host does next, and so hide the races between streams.
type clock struct {
	device   *device
	readings []time.Time // these belong to the work that is running
}

func (q *queue) NewClock() (backend.Clock, error) { return &clock{device: q.device}, nil }

func (c *clock) Stamp() error {
	c.device.later(func() { c.readings = append(c.readings, time.Now()) })
	return nil
}

func (c *clock) Next() (at time.Time, err error) {
	err = c.device.now(func() error {
		at, c.readings = c.readings[0], c.readings[1:]
		return nil
	})
	return at, err
}

func (*clock) Close() error { return nil }

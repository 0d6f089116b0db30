package vulkan

import (
	"fmt"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
)

const queriesInPool = 64

// A stamp is a query in which the device leaves its time.
type stamp struct {
	pool  vk.Handle
	query int
	batch uint64 // that writes it
	ticks uint64
}

// stamps are those of a timeline. Only its queue's user touches them.
type stamps struct {
	pools []vk.Handle
	spare []*stamp
	frame ffi.Frame
}

func (s *stamps) release(all ...*stamp) {
	for _, one := range all {
		if one != nil {
			s.spare = append(s.spare, one)
		}
	}
}

// mark queues a reading of the device's time.
func (q *queue) mark() (*stamp, error) {
	if err := q.enter(); err != nil {
		return nil, err
	}
	d, all := q.device, &q.stamps
	defer d.leave()
	if d.family.TimestampValidBits == 0 {
		return nil, fmt.Errorf("%s cannot tell the time", d.info.Name)
	}
	if len(all.spare) == 0 {
		pool, err := create(d, vk.CreateQueryPool, vk.QueryPoolCreateInfo{QueryType: vk.QueryTypeTimestamp, QueryCount: queriesInPool}.New())
		if err != nil {
			return nil, err
		}
		all.pools = append(all.pools, pool)
		for query := range queriesInPool {
			all.release(&stamp{pool: pool, query: query})
		}
	}
	s := all.spare[len(all.spare)-1]
	if err := q.record(func(r *recorder) { r.stamp(s.pool, s.query) }); err != nil {
		return nil, err
	}
	all.spare, s.batch = all.spare[:len(all.spare)-1], q.latest.Load()
	return s, nil
}

// read waits for s, and fills in its ticks.
func (q *queue) read(s *stamp) error {
	if err := q.enter(); err != nil {
		return err
	}
	d := q.device
	defer d.leave()
	if err := q.own.await(s.batch); err != nil {
		return err
	}
	const size = unsafe.Sizeof(s.ticks)
	return d.check(vk.GetQueryPoolResults.TryIn(&q.stamps.frame, d.handle, uintptr(s.pool), uintptr(s.query), 1,
		size, uintptr(unsafe.Pointer(&s.ticks)), size, vk.QueryResult64Bit|vk.QueryResultWaitBit))
}

// between returns the time from one reading to another, of a counter that may have wrapped.
func (a *adapter) between(from, to uint64) time.Duration {
	ticks := (to - from) & (1<<a.family.TimestampValidBits - 1)
	return time.Duration(float64(ticks)*a.tick + 0.5)
}

// A clock measures each reading from the one before.
type clock struct {
	queue   *queue
	ticks   uint64    // of the last reading
	at      time.Time // when that was made
	waiting []*stamp
}

func (q *queue) NewClock() (backend.Clock, error) {
	c := &clock{queue: q}
	if err := c.Stamp(); err != nil {
		return nil, err
	}
	if _, err := c.Next(); err != nil {
		return nil, err
	}
	c.at = time.Now()
	return c, nil
}

func (c *clock) Stamp() error {
	s, err := c.queue.mark()
	if err == nil {
		c.waiting = append(c.waiting, s)
	}
	return err
}

func (c *clock) Next() (time.Time, error) {
	s := c.waiting[0]
	c.waiting = c.waiting[1:]
	defer c.queue.stamps.release(s)
	if err := c.queue.read(s); err != nil {
		return c.at, err
	}
	c.at, c.ticks = c.at.Add(c.queue.device.between(c.ticks, s.ticks)), s.ticks
	return c.at, nil
}

func (c *clock) Close() error {
	c.queue.stamps.release(c.waiting...)
	c.waiting = nil
	return nil
}

// A queue is a [backend.Stopwatch].

func (q *queue) StartTiming() (err error) {
	q.stamps.release(q.ends[:]...)
	q.ends[1] = nil
	q.ends[0], err = q.mark()
	return err
}

func (q *queue) StopTiming() (err error) {
	q.stamps.release(q.ends[1])
	q.ends[1], err = q.mark()
	return err
}

// Elapsed takes any error to mean that the work has not ended. One that lasts is returned by the next wait.
func (q *queue) Elapsed() (took time.Duration, ended bool) {
	start, stop := q.ends[0], q.ends[1]
	if start == nil || stop == nil || q.enter() != nil {
		return 0, false
	}
	q.own.look()
	q.device.leave()
	if q.done.Load() < stop.batch || q.read(start) != nil || q.read(stop) != nil {
		return 0, false
	}
	return q.device.between(start.ticks, stop.ticks), true
}

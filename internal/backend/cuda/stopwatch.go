package cuda

import (
	"cmp"
	"time"
	"unsafe"
)

// A queue is a [backend.Stopwatch], with a pair of events that it makes when they are first needed.

func (q *queue) StartTiming() error { return q.mark(&q.marks[0]) }
func (q *queue) StopTiming() error  { return q.mark(&q.marks[1]) }

func (q *queue) mark(event *uintptr) error {
	if err := q.enter(); err != nil {
		return err
	}
	defer q.device.leave()
	if *event == 0 {
		if err := cuEventCreate.call(uintptr(unsafe.Pointer(event)), 0); err != nil {
			return err
		}
	}
	return cuEventRecord.callIn(&q.frame, *event, q.stream)
}

// Elapsed takes any error to mean that the work has not ended. One that lasts is returned by the next wait.
func (q *queue) Elapsed() (took time.Duration, ended bool) {
	if q.enter() != nil {
		return 0, false
	}
	defer q.device.leave()
	err := cuEventElapsedTime.callIn(&q.frame, uintptr(unsafe.Pointer(&q.milliseconds)), q.marks[0], q.marks[1])
	return time.Duration(float64(q.milliseconds) * 1e6), err == nil
}

func (q *queue) destroyMarks() (err error) {
	for i, event := range q.marks {
		if q.marks[i] = 0; event != 0 {
			err = cmp.Or(err, q.device.do(func() error { return cuEventDestroy.call(event) }))
		}
	}
	return err
}

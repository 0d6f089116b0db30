package vulkan

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
)

const (
	pollFor  = 5 * time.Millisecond   // before a wait sleeps in the driver, which is slow to wake
	sleepFor = 100 * time.Millisecond // before a wait looks whether another call has found the device lost
)

// A timeline is the work of a queue, in batches that are numbered from 1. Its semaphore counts those that have finished.
// Other queues and retired memory refer to it, so it lasts as long as the device, and passes from a closed queue to the next.
type timeline struct {
	device    *device
	port      *port
	semaphore vk.Handle

	latest    atomic.Uint64 // the batch that has the last command
	submitted atomic.Uint64
	done      atomic.Uint64 // as far as is known

	// Guarded by the device's mu.
	taken bool   // by an open queue
	lent  uint64 // memory that batches up to this one may use has a new owner

	mu sync.Mutex // guards the batcher
	batcher

	own *watcher // for the queue's user

	polling sync.Mutex // guards other, which never waits
	other   *watcher
}

// A point is the end of a batch.
type point struct {
	timeline *timeline
	batch    uint64
}

func (p point) reached() bool { return p.timeline.done.Load() >= p.batch }

func allReached(points []point) bool {
	return !slices.ContainsFunc(points, func(p point) bool { return !p.reached() })
}

// now returns the point after the work that is queued.
func (t *timeline) now() point { return point{t, t.latest.Load()} }

// takeTimeline returns one that no queue has, behind any work that may still use memory which has a new owner.
func (d *device) takeTimeline() (t *timeline, err error) {
	d.mu.Lock()
	spare := slices.IndexFunc(d.timelines, func(t *timeline) bool { return !t.taken })
	if spare >= 0 {
		t = d.timelines[spare]
		t.taken = true
	}
	d.mu.Unlock()
	if t != nil {
		return t, nil
	}
	if t, err = d.newTimeline(); err != nil {
		return nil, err
	}
	d.mu.Lock()
	var lent []point
	for _, other := range d.timelines {
		lent = append(lent, point{other, other.lent})
	}
	t.port = &d.ports[len(d.timelines)%len(d.ports)]
	d.timelines = append(d.timelines, t)
	d.mu.Unlock()
	return t, t.follow(lent...)
}

func (d *device) newTimeline() (t *timeline, err error) {
	t = &timeline{device: d, taken: true}
	info := vk.SemaphoreCreateInfo{}.New()
	vk.Extend(info, vk.SemaphoreTypeCreateInfo{SemaphoreType: vk.SemaphoreTypeTimeline}.New())
	if t.semaphore, err = create(d, vk.CreateSemaphore, info); err == nil {
		err = t.startBatcher()
	}
	if err != nil {
		t.destroy()
		return nil, err
	}
	t.own, t.other = t.newWatcher(), t.newWatcher()
	return t, nil
}

func (t *timeline) destroy() {
	t.device.destroy(vk.DestroyCommandPool, t.pool)
	t.device.destroy(vk.DestroySemaphore, t.semaphore)
	for _, pool := range t.stamps.pools {
		t.device.destroy(vk.DestroyQueryPool, pool)
	}
}

// unfinished returns the end of the work on each queue, unless it is known to be over.
func (d *device) unfinished() (points []point) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range d.timelines {
		if p := t.now(); !p.reached() {
			points = append(points, p)
		}
	}
	return points
}

// drain waits for the work that is on the queues now.
func (d *device) drain() error {
	for _, p := range d.unfinished() {
		if err := p.timeline.newWatcher().await(p.batch); err != nil {
			return err
		}
	}
	return nil
}

// poll brings done up to date. An error loses the device, which the next call reports.
func (t *timeline) poll() {
	t.polling.Lock()
	defer t.polling.Unlock()
	t.other.look()
}

// A watcher reads a timeline's semaphore for one goroutine at a time, and allocates nothing.
type watcher struct {
	timeline *timeline
	frame    ffi.Frame
	value    uint64
	info     *vk.SemaphoreWaitInfo
}

func (t *timeline) newWatcher() *watcher {
	w := &watcher{timeline: t}
	w.info = vk.SemaphoreWaitInfo{SemaphoreCount: 1, PSemaphores: &t.semaphore, PValues: &w.value}.New()
	ffi.Escape(unsafe.Pointer(w))
	return w
}

var errAbandoned = errors.New("its driver has given up the queued work")

func (w *watcher) look() {
	t, d := w.timeline, w.timeline.device
	if err := vk.GetSemaphoreCounterValue.TryIn(&w.frame, d.handle, uintptr(t.semaphore), uintptr(unsafe.Pointer(&w.value))); err != nil {
		d.lose(err)
		return
	}
	if w.value > t.latest.Load() { // some drivers release the waiters of a lost device with the greatest value
		d.lose(errAbandoned)
		return
	}
	for done := t.done.Load(); done < w.value && !t.done.CompareAndSwap(done, w.value); {
		done = t.done.Load()
	}
}

// await submits a batch if need be, and waits for it.
func (w *watcher) await(batch uint64) error {
	if err := w.timeline.submitUpTo(batch); err != nil {
		return err
	}
	return w.wait(batch)
}

// wait returns when a batch that has been submitted has finished, or the device is lost.
func (w *watcher) wait(batch uint64) error {
	t, d := w.timeline, w.timeline.device
	for start := time.Now(); t.done.Load() < batch && d.loss() == nil; w.look() {
		if d.isSoftware() || time.Since(start) > pollFor { // a software device needs the core
			w.value = batch
			d.lose(vk.WaitSemaphores.TryIn(&w.frame, d.handle, uintptr(unsafe.Pointer(w.info)), uintptr(sleepFor)))
		}
	}
	return d.loss()
}

package vulkan

import (
	"slices"
	"time"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
)

// A submission costs several times what a command does, so commands are gathered while the device has work.
// A batch goes when the device is about to run out, when it is full, when someone waits for it, or after a short delay.
//
// A barrier separates each command from the next, and ends the batch. So the first of a batch needs none.
const (
	slots         = 16       // batches that can be unfinished at once
	batchCommands = 64       // of a full batch
	batchArgBytes = 32 << 10 // of its arguments
	enoughAhead   = 2        // unfinished batches that keep the device busy

	submitEvery = 25 * time.Microsecond // at most, while the device has work
	submitAfter = 100 * time.Microsecond
)

// A batcher is the part of a timeline that gathers and submits commands. Methods that say so need the timeline's mu.
type batcher struct {
	*recorder
	pool      vk.Handle
	buffers   [slots]vk.Handle
	arguments *block // a ring, with a part for each slot
	waiter    *watcher
	stamps    stamps

	// Of the open batch.
	commands int // 0 if there is none
	argBytes int
	threads  int

	lastSubmit time.Time
	timer      *time.Timer
	timerSet   bool

	// What the driver reads during a submission.
	waits  []vk.SemaphoreSubmitInfo
	signal *vk.SemaphoreSubmitInfo
	work   *vk.CommandBufferSubmitInfo
	submit *vk.SubmitInfo2
}

func (t *timeline) startBatcher() (err error) {
	d := t.device
	if t.pool, err = d.newCommandPool(); err != nil {
		return err
	}
	for i := range t.buffers {
		if t.buffers[i], err = d.newCommandBuffer(t.pool); err != nil {
			return err
		}
	}
	t.recorder, t.waiter = d.newRecorder(), t.newWatcher()
	t.signal, t.work = t.now().submitInfo(), vk.CommandBufferSubmitInfo{}.New()
	t.submit = vk.SubmitInfo2{CommandBufferInfoCount: 1, PCommandBufferInfos: t.work, SignalSemaphoreInfoCount: 1, PSignalSemaphoreInfos: t.signal}.New()
	t.timer = time.AfterFunc(time.Hour, t.submitLate)
	t.timer.Stop()
	t.arguments, err = d.allocate(forArguments, slots*batchArgBytes+maxArgBytes) // the descriptor reaches past the last
	return err
}

func (p point) submitInfo() *vk.SemaphoreSubmitInfo {
	return vk.SemaphoreSubmitInfo{Semaphore: p.timeline.semaphore, Value: p.batch, StageMask: vk.PipelineStage2AllCommandsBit}.New()
}

// next prepares for a command with some bytes of arguments, and returns their place.
// Ordered says that it must wait for the one before. It needs mu.
func (t *timeline) next(argBytes int, ordered bool) (args place, err error) {
	if t.argBytes+argBytes > batchArgBytes {
		if err := t.flush(ordered); err != nil {
			return place{}, err
		}
	}
	batch := t.submitted.Load() + 1
	if t.commands == 0 {
		if err := t.waiter.wait(max(batch, slots) - slots); err != nil {
			return place{}, err
		}
		if err := t.begin(t.buffers[batch%slots], usedOnce); err != nil {
			return place{}, t.device.check(err)
		}
		t.latest.Store(batch)
	} else if ordered {
		t.barrier(deviceBarrier)
	}
	args = t.arguments.plus(int(batch%slots)*batchArgBytes + t.argBytes)
	t.commands++
	t.argBytes += roundUp(argBytes, blockAlignment)
	return args, nil
}

// record adds a command that has no arguments.
func (t *timeline) record(command func(r *recorder)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := t.next(0, true); err != nil {
		return err
	}
	command(t.recorder)
	return t.pace()
}

// ahead returns how many submitted batches are not known to have finished. It needs mu.
func (t *timeline) ahead() uint64 { return t.submitted.Load() - t.done.Load() }

// pace submits the open batch, or sees to it that it will be. It needs mu.
func (t *timeline) pace() error {
	due := t.ahead() == 0 || t.commands >= batchCommands
	if !due && time.Since(t.lastSubmit) >= submitEvery {
		t.waiter.look()
		due = t.ahead() < enoughAhead
	}
	if due {
		return t.flush(true)
	}
	if !t.timerSet {
		t.timerSet = true
		t.timer.Reset(submitAfter)
	}
	return nil
}

// submitLate submits a batch to which nothing more has come, unless small batches would then fill the slots.
// An error loses the device, which the next call reports.
func (t *timeline) submitLate() {
	if t.device.enter() != nil {
		return
	}
	defer t.device.leave()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.commands > 0 {
		t.waiter.look()
	}
	if t.timerSet = t.commands > 0 && t.ahead() >= slots/2; t.timerSet {
		t.timer.Reset(submitAfter)
		return
	}
	t.flush(true)
}

// flush submits the open batch, if there is one. Ordered is false only if more of the same launch follows. It needs mu.
func (t *timeline) flush(ordered bool) error {
	if t.commands == 0 {
		return nil
	}
	t.commands, t.argBytes, t.threads = 0, 0, 0
	if ordered {
		t.barrier(hostBarrier)
	}
	if err := t.end(); err != nil {
		return t.device.lose(err)
	}
	return t.send(t.buffer)
}

// send submits a command buffer as the next batch. It needs mu.
func (t *timeline) send(buffer vk.Handle) error {
	batch := t.submitted.Load() + 1
	t.latest.Store(batch)
	t.work.CommandBuffer, t.signal.Value = buffer, batch
	t.submit.PWaitSemaphoreInfos, t.submit.WaitSemaphoreInfoCount = unsafe.SliceData(t.waits), uint32(len(t.waits))
	t.port.mu.Lock()
	err := vk.QueueSubmit2.TryIn(&t.frame, uintptr(t.port.handle), 1, uintptr(unsafe.Pointer(t.submit)), 0)
	t.port.mu.Unlock()
	t.waits, t.lastSubmit = t.waits[:0], time.Now()
	if err != nil {
		return t.device.lose(err)
	}
	t.submitted.Store(batch)
	return nil
}

// submitUpTo returns once the driver has a batch.
func (t *timeline) submitUpTo(batch uint64) error {
	if t.submitted.Load() >= batch {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.submitted.Load() >= batch {
		return nil
	}
	if err := t.flush(true); err != nil {
		return err
	}
	return t.device.loss()
}

// follow makes later work wait for some points. They are submitted first, so that queues which share a port cannot block each other.
func (t *timeline) follow(points ...point) error {
	for _, p := range points {
		if p.timeline == t || p.reached() {
			continue
		}
		if err := p.timeline.submitUpTo(p.batch); err != nil {
			return err
		}
		t.mu.Lock()
		err := t.flush(true) // earlier work need not wait
		if i := slices.IndexFunc(t.waits, func(w vk.SemaphoreSubmitInfo) bool { return w.Semaphore == p.timeline.semaphore }); i >= 0 {
			t.waits[i].Value = max(t.waits[i].Value, p.batch)
		} else {
			t.waits = append(t.waits, *p.submitInfo())
		}
		t.mu.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

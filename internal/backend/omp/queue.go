package omp

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A launchFrame is the struct grid of the emitter's prelude.
type launchFrame struct {
	groups, threads, shared int
	device, teams           int
	memory                  uintptr // on a CPU, that which stands for each team's on-chip memory
	probe                   uintptr // if set, the kernel only stores there how many threads it got
}

// sharedHeader is the start of a team's on-chip memory, which the prelude's barrier uses.
const sharedHeader = 16

type kernel struct {
	device   *device
	entry    ffi.Func
	verified map[int]bool // sizes of groups that the run time is known to grant
}

func (d *device) Compile(p backend.Program) (backend.Kernel, error) {
	source := p.CSource()
	f, err := d.load(source, kernelFlags(&d.info, source), p.Entry())
	if err != nil {
		return nil, err
	}
	return &kernel{d, f[0], map[int]bool{}}, nil
}

// OpenMP cannot ask about registers, so the limits count only threads and shared memory.

func (k *kernel) MaxThreads() int { return k.device.info.MaxThreads }

func (k *kernel) Resident(threads, shared int) (int, error) {
	return k.device.info.MostResident(threads, shared), nil
}

type queue struct{ *device }

func (d *device) NewQueue() (backend.Queue, error) { return queue{d}, nil }

func (q queue) Launch(code backend.Kernel, g backend.Grid, args []byte) error {
	return q.launch(code.(*kernel), g, args, q.run)
}

// Setup makes the trial launch that precedes a kernel's first with a size of group.
func (q queue) Setup(code backend.Kernel, g backend.Grid, args []byte) func() error {
	k := code.(*kernel)
	q.mu.Lock()
	defer q.mu.Unlock()
	if k.verified[g.Threads] {
		return nil
	}
	return func() error { return q.launch(k, g, args, func(*kernel, []byte) {}) }
}

// launch calls run once the frame is filled in and the kernel verified.
func (q queue) launch(k *kernel, g backend.Grid, args []byte, run func(*kernel, []byte)) error {
	if g.Threads > q.info.MaxThreads || g.Shared > q.info.MaxShared {
		return fmt.Errorf("a group of %d threads and %d bytes of shared memory: the limits are %d and %d", g.Threads, g.Shared, q.info.MaxThreads, q.info.MaxShared)
	}
	return q.do(func() (err error) {
		f := &q.frame
		*f = launchFrame{groups: g.Groups, threads: g.Threads, shared: sharedHeader + (g.Shared+15)&^15, device: int(q.index), teams: q.teams(g.Groups)}
		if q.info.Target.CPUThreads {
			if f.memory, err = q.obtain(f.teams * f.shared); err != nil {
				return err
			}
			defer q.giveBack(f.memory)
		}
		if !k.verified[g.Threads] {
			if err := q.verify(k, args); err != nil {
				return err
			}
		}
		run(k, args)
		return nil
	})
}

// teams returns how many teams to ask for. Each runs every so many groups.
func (d *device) teams(groups int) int {
	if d.info.Target.CPUThreads {
		return min(groups, runtime.GOMAXPROCS(0))
	}
	return groups
}

func (d *device) run(k *kernel, args []byte) {
	d.call(k.entry, uintptr(unsafe.Pointer(&args[0])), uintptr(unsafe.Pointer(&d.frame)))
	ffi.Escape(unsafe.Pointer(&args[0]))
}

// verify checks that the kernel gets the threads that it needs. OpenMP may give fewer, and a barrier among those would be wrong.
func (d *device) verify(k *kernel, args []byte) (err error) {
	f := &d.frame
	if f.probe, err = d.obtain(8); err != nil {
		return err
	}
	d.run(k, args)
	got := new(int)
	err = d.transfer(uintptr(unsafe.Pointer(got)), f.probe, 8, backend.ToHost)
	ffi.Escape(unsafe.Pointer(got))
	d.giveBack(f.probe)
	if f.probe = 0; err == nil && *got != f.threads {
		err = fmt.Errorf("a group of %d threads: the OpenMP run time gives this kernel %d", f.threads, *got)
	}
	k.verified[f.threads] = err == nil
	return err
}

func (q queue) Copy(dst, src unsafe.Pointer, n int, dir backend.Direction) error {
	err := q.do(func() error { return q.transfer(uintptr(dst), uintptr(src), n, dir) })
	ffi.Escape(dst)
	ffi.Escape(src)
	return err
}

func (d *device) transfer(dst, src uintptr, n int, dir backend.Direction) error {
	onHost := [...][2]uintptr{backend.ToHost: {1, 0}, backend.ToDevice: {0, 1}, backend.OnDevice: {0, 0}}[dir]
	if status := int32(d.call(d.copy, d.index, dst, src, uintptr(n), onHost[0], onHost[1])); status != 0 {
		return fmt.Errorf("omp_target_memcpy of %d bytes failed with status %d", n, status)
	}
	return nil
}

func (q queue) Zero(dst unsafe.Pointer, n int) error {
	threads := 256
	if q.info.Target.CPUThreads {
		threads = 1
	}
	return q.do(func() error {
		q.call(q.zero, q.index, uintptr(dst), uintptr(n), uintptr(q.teams(min(n>>14+1, 1<<14))), uintptr(threads))
		return nil
	})
}

func (queue) After(backend.Queue) error { return nil }
func (queue) Wait() error               { return nil }
func (queue) Close() error              { return nil }

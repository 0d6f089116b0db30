package ptxsim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/cuda"
)

const (
	architecture = "sm_90"
	units        = 2 // few enough for a small range to fill the device
)

// A device runs each piece of work before the call that queues it returns, and one at a time.
type device struct {
	info backend.Info

	mu                     sync.Mutex // guards the rest
	random                 *rand.Rand
	memory                 memory
	storage                storage
	running                grid // kept here so that a launch allocates nothing
	launches, instructions int64
}

// newDevice returns a device of one of the models.
func newDevice(model, seed int) (*device, error) {
	info, err := cuda.Describe(architecture)
	if err != nil {
		return nil, err
	}
	for _, m := range models[:model+1] {
		m.reduce(&info)
	}
	info.Name, info.Model = fmt.Sprint(models[model].kind, ":", seed), "an interpreter of PTX for "+architecture
	info.Units, info.Concurrency = units, info.Concurrency/info.Units*units
	return &device{info: info, random: rand.New(rand.NewPCG(uint64(seed), 0))}, nil
}

func (d *device) Info() *backend.Info { return &d.info }

func (d *device) Alloc(n int) (unsafe.Pointer, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	b, err := d.memory.allocate(n)
	if err != nil {
		return nil, err
	}
	return unsafe.Pointer(&b.bytes[0]), nil
}

func (d *device) AllocPinned(n int) (unsafe.Pointer, error) { return d.Alloc(n) }

func (d *device) Free(p unsafe.Pointer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.memory.free(addressOf(p))
}

// Pin and Unpin serve pinned views, which like all the device's memory are Go's.

func (d *device) Pin(n int) (unsafe.Pointer, error) { return d.Alloc(n) }
func (d *device) Unpin(p unsafe.Pointer)            { d.Free(p) }

func (d *device) Compile(p backend.Program) (backend.Kernel, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	code, err := parse(p.Text, &d.memory)
	if err != nil {
		return nil, err
	}
	return &kernel{code, d}, nil
}

func (d *device) NewQueue() (backend.Queue, error) { return queue{d}, nil }

// Close leaves the memory to the collector.
func (d *device) Close() error { return nil }

type kernel struct {
	*program
	device *device
}

func (k *kernel) MaxThreads() int {
	if k.maxThreads == 0 {
		return k.device.info.MaxThreads
	}
	return min(k.maxThreads, k.device.info.MaxThreads)
}

func (k *kernel) Resident(threads, shared int) (int, error) {
	return k.device.info.MostResident(threads, shared), nil
}

const (
	maxParamBytes = 4096    // the most that every driver lets a kernel take
	mostGroups    = 1 << 24 // a GPU takes more, which would take hours here, and gigabytes to shuffle
)

// admit returns an error for a launch that a driver would refuse, or that is too large.
func (k *kernel) admit(g backend.Grid, args []byte) error {
	switch info := &k.device.info; {
	case len(args) < k.paramBytes || len(args) > maxParamBytes:
		return fmt.Errorf("ptxsim: %d bytes of arguments: the kernel takes %d, and the limit is %d", len(args), k.paramBytes, maxParamBytes)
	case g.Groups < 0 || g.Groups > info.MaxGroups, g.Threads < 1 || g.Threads > k.MaxThreads(), g.Shared < 0 || g.Shared > info.MaxShared,
		g.Cluster < 0 || g.Cluster > info.MaxCluster, g.Groups%max(g.Cluster, 1) != 0:
		return fmt.Errorf("ptxsim: the grid %+v is past a limit of the device, or the kernel's of %d threads", g, k.MaxThreads())
	case g.Groups > mostGroups:
		return fmt.Errorf("ptxsim: %d groups are too many to interpret: the limit is %d", g.Groups, mostGroups)
	}
	return nil
}

type queue struct{ *device }

func (q queue) Launch(code backend.Kernel, g backend.Grid, args []byte) error {
	k, ok := code.(*kernel)
	if !ok || k.device != q.device {
		return errors.New("ptxsim: the kernel belongs to another device")
	}
	if err := k.admit(g, args); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running = grid{program: k.program, storage: &q.storage, memory: &q.memory, random: q.random, target: &q.info.Target, shape: g, args: args}
	err := q.running.run()
	q.launches++
	q.instructions += q.running.instructions
	return err
}

// owns returns an error unless the n bytes at p are in one allocation.
func (q queue) owns(p unsafe.Pointer, n int) error {
	if n == 0 {
		return nil
	}
	if _, err := q.memory.find(addressOf(p), uint64(n)); err != nil {
		return fmt.Errorf("ptxsim: %w", err)
	}
	return nil
}

func (q queue) Copy(dst, src unsafe.Pointer, n int, dir backend.Direction) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if dir != backend.ToHost {
		err = q.owns(dst, n)
	}
	if dir != backend.ToDevice {
		err = errors.Join(err, q.owns(src, n))
	}
	if err == nil {
		copy(unsafe.Slice((*byte)(dst), n), unsafe.Slice((*byte)(src), n))
	}
	return err
}

func (q queue) Zero(dst unsafe.Pointer, n int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	err := q.owns(dst, n)
	if err == nil {
		clear(unsafe.Slice((*byte)(dst), n))
	}
	return err
}

func (queue) After(backend.Queue) error { return nil }
func (queue) Wait() error               { return nil }
func (queue) Close() error              { return nil }

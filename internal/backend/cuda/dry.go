package cuda

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

// Dry returns a device that plans launches as a large GPU of the given architecture would, and compiles them with NVRTC,
// but has no memory and runs nothing. It lets a machine without a GPU check that kernels compile.
func Dry(arch string) backend.Device {
	return &dry{arch: arch, info: backend.Info{
		Name: "cuda (dry)", Model: arch, Target: TargetFor(arch), Units: 132, Concurrency: 132 * 2048, CacheBytes: 50 << 20,
		MaxGroups: 1<<31 - 1, MaxThreads: 1024, MaxShared: 227 << 10, MaxCluster: portableCluster,
	}}
}

// nowhere is every allocation. It is outside the heap, where the collector would object to addresses past its end.
var nowhere uint64

// dry is its own queue and its own kernel.
type dry struct {
	arch string
	info backend.Info
}

func (d *dry) Info() *backend.Info                       { return &d.info }
func (d *dry) Alloc(int) (unsafe.Pointer, error)         { return unsafe.Pointer(&nowhere), nil }
func (d *dry) AllocPinned(n int) (unsafe.Pointer, error) { return d.Alloc(n) }
func (d *dry) Free(unsafe.Pointer)                       {}
func (d *dry) NewQueue() (backend.Queue, error)          { return d, nil }
func (d *dry) Close() error                              { return nil }

func (d *dry) Compile(source string) (backend.Kernel, error) {
	_, err := CompileFor(d.arch, source)
	return d, err
}

func (d *dry) MaxThreads() int { return d.info.MaxThreads }

func (d *dry) Resident(threads, shared int) (int, error) {
	return min(2048/max(threads, 64), d.info.MaxShared/max(shared, 1)), nil
}

func (d *dry) Launch(backend.Kernel, backend.Grid, []byte) error          { return nil }
func (d *dry) Copy(_, _ unsafe.Pointer, _ int, _ backend.Direction) error { return nil }
func (d *dry) Zero(unsafe.Pointer, int) error                             { return nil }
func (d *dry) After(backend.Queue) error                                  { return nil }
func (d *dry) Wait() error                                                { return nil }

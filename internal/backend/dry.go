package backend

import "unsafe"

// Dry returns a device that plans launches as info says, and compiles them, but has no memory and runs nothing.
// It lets a machine check or prepare the kernels of a device that it does not have.
func Dry(info Info, compile func(text string) error) Device { return &dry{info, compile} }

// nowhere is every allocation. It is outside the heap, where the collector would object to addresses past its end.
var nowhere uint64

// dry is its own queue and its own kernel.
type dry struct {
	info    Info
	compile func(text string) error
}

func (d *dry) Info() *Info                               { return &d.info }
func (d *dry) Alloc(int) (unsafe.Pointer, error)         { return unsafe.Pointer(&nowhere), nil }
func (d *dry) AllocPinned(n int) (unsafe.Pointer, error) { return d.Alloc(n) }
func (d *dry) Free(unsafe.Pointer)                       {}
func (d *dry) Compile(p Program) (Kernel, error)         { return d, d.compile(p.Text) }
func (d *dry) NewQueue() (Queue, error)                  { return d, nil }
func (d *dry) Close() error                              { return nil }

func (d *dry) MaxThreads() int { return d.info.MaxThreads }

func (d *dry) Resident(threads, shared int) (int, error) {
	return d.info.MostResident(threads, shared), nil
}

func (d *dry) Launch(Kernel, Grid, []byte) error                  { return nil }
func (d *dry) Copy(_, _ unsafe.Pointer, _ int, _ Direction) error { return nil }
func (d *dry) Zero(unsafe.Pointer, int) error                     { return nil }
func (d *dry) After(Queue) error                                  { return nil }
func (d *dry) Wait() error                                        { return nil }

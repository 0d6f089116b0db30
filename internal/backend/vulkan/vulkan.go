// Package vulkan is the back end for any maker's GPU that has a driver for Vulkan 1.3. It loads that while the program runs,
// and gives it modules of SPIR-V.
//
// Locks are taken in this order: the device's life, a timeline's mu, a port's mu. The device's mu is held with none but the first.
package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
	"github.com/grainhpc/grain/internal/compile/spirv"
)

var errClosed = errors.New("the device or its queue is closed")

// mostPorts is how many of the driver's queues are used. Further queues share them.
const mostPorts = 4

type device struct {
	*adapter
	handle            uintptr
	ports             []port
	setLayout, layout vk.Handle
	zeros             *block // a few bytes for the ends of a clearing

	life   sync.RWMutex // held for reading between enter and leave
	closed bool
	lost   atomic.Pointer[error]

	// mu guards what follows. It is never held while waiting for the GPU.
	mu        sync.Mutex
	kernels   map[*kernel]struct{}
	graphs    map[*graph]struct{}
	timelines []*timeline // of queues that are open or have been
	memory
}

// A port is one of the driver's queues.
type port struct {
	mu     sync.Mutex
	handle vk.Handle
}

// Open returns the device of that index. Its error says whether the driver or the device is missing, or what the device lacks.
func Open(index int) (backend.Device, error) {
	all, err := adapters()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(all) {
		return nil, fmt.Errorf("no Vulkan device of index %d: the drivers see %d", index, len(all))
	}
	a := all[index]
	if a.unfit != nil {
		return nil, fmt.Errorf("%s: %w", a.info.Model, a.unfit)
	}
	a.info.Name = fmt.Sprintf("vulkan:%d", index)
	d := &device{adapter: a, kernels: map[*kernel]struct{}{}, graphs: map[*graph]struct{}{}, memory: newMemory()}
	if err := d.create(); err != nil {
		return nil, fmt.Errorf("%s: %w", a.info.Model, err)
	}
	if err := d.prepare(); err != nil {
		d.Close()
		return nil, fmt.Errorf("%s: %w", a.info.Model, err)
	}
	return d, nil
}

// create makes the driver's device and finds its queues.
func (d *device) create() error {
	d.ports = make([]port, min(d.family.QueueCount, mostPorts))
	priorities := make([]float32, len(d.ports))
	info := vk.DeviceCreateInfo{
		QueueCreateInfoCount: 1,
		PQueueCreateInfos:    vk.DeviceQueueCreateInfo{QueueFamilyIndex: d.familyIndex, QueueCount: uint32(len(d.ports)), PQueuePriorities: &priorities[0]}.New(),
	}.New()
	d.enable(info)
	err := keepingSignals(func() error {
		return vk.CreateDevice.Try(d.physical, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&d.handle)))
	})
	if err != nil {
		return err
	}
	for i := range d.ports {
		vk.GetDeviceQueue.Call(d.handle, uintptr(d.familyIndex), uintptr(i), uintptr(unsafe.Pointer(&d.ports[i].handle)))
	}
	return nil
}

// prepare makes what all kernels and queues share, and finishes the target.
func (d *device) prepare() (err error) {
	d.setLayout, err = create(d, vk.CreateDescriptorSetLayout, vk.DescriptorSetLayoutCreateInfo{
		BindingCount: 1,
		PBindings:    &vk.DescriptorSetLayoutBinding{DescriptorType: vk.DescriptorTypeUniformBufferDynamic, DescriptorCount: 1, StageFlags: vk.ShaderStageComputeBit},
	}.New())
	if err != nil {
		return err
	}
	d.layout, err = create(d, vk.CreatePipelineLayout, vk.PipelineLayoutCreateInfo{
		SetLayoutCount: 1, PSetLayouts: &d.setLayout,
		PushConstantRangeCount: 1, PPushConstantRanges: &vk.PushConstantRange{StageFlags: vk.ShaderStageComputeBit, Size: uint32(unsafe.Sizeof(spirv.Dispatch{}))},
	}.New())
	if err != nil {
		return err
	}
	if d.zeros, err = d.allocate(forArguments, fillAlignment); err != nil {
		return err
	}
	clear(d.zeros.bytes())
	return d.probe()
}

// create calls a command that makes an object of d from a description.
func create[Info any](d *device, c *vk.Command, info *Info) (vk.Handle, error) {
	var object vk.Handle
	if err := c.Try(d.handle, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&object))); err != nil {
		return 0, d.check(err)
	}
	return object, nil
}

// destroy calls a command that gives an object back, which may be none.
func (d *device) destroy(c *vk.Command, object vk.Handle) { c.Call(d.handle, uintptr(object), 0) }

// keepingSignals calls into a driver that may start a compiler, which may replace the process's signal handlers.
func keepingSignals(f func() error) (err error) {
	kept := ffi.KeepSignals(func() { err = f() })
	return cmp.Or(kept, err)
}

// check returns the error of a command in the back end's terms, and notes if the device is lost.
func (d *device) check(err error) error {
	if e, ok := err.(*vk.Error); ok {
		switch e.Result {
		case vk.ErrorDeviceLost:
			return d.lose(err)
		case vk.ErrorOutOfDeviceMemory, vk.ErrorOutOfHostMemory, vk.ErrorTooManyObjects:
			return fmt.Errorf("%w (%w)", backend.ErrOutOfMemory, err)
		}
	}
	return err
}

// lose makes every later call fail, after an error that leaves queued work undone. It returns nil for nil.
func (d *device) lose(cause error) error {
	if cause == nil {
		return nil
	}
	err := fmt.Errorf("%s is lost, and must be opened again: %w", d.info.Name, cause)
	d.lost.CompareAndSwap(nil, &err)
	return d.loss()
}

// loss returns the reason why the device is lost, or nil.
func (d *device) loss() error {
	if err := d.lost.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *device) Info() *backend.Info { return &d.info }

// enter keeps the device open until leave. It does not nest.
func (d *device) enter() error {
	d.life.RLock()
	err := d.loss()
	if d.closed {
		err = errClosed
	}
	if err != nil {
		d.leave()
	}
	return err
}

func (d *device) leave() { d.life.RUnlock() }

// do calls f between enter and leave.
func (d *device) do(f func() error) error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	return f()
}

func (d *device) Close() error {
	d.life.Lock()
	defer d.life.Unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	err := d.check(vk.DeviceWaitIdle.Try(d.handle)) // which returns even if the device is lost
	d.mu.Lock()
	defer d.mu.Unlock()
	for g := range d.graphs {
		d.destroy(vk.DestroyCommandPool, g.pool)
	}
	for _, t := range d.timelines {
		t.destroy()
	}
	for k := range d.kernels {
		k.destroy()
	}
	for _, c := range d.byAddress {
		d.destroyChunk(c)
	}
	d.graphs, d.timelines, d.kernels, d.memory = nil, nil, nil, memory{}
	d.destroy(vk.DestroyPipelineLayout, d.layout)
	d.destroy(vk.DestroyDescriptorSetLayout, d.setLayout)
	vk.DestroyDevice.Call(d.handle, 0)
	return cmp.Or(d.loss(), err)
}

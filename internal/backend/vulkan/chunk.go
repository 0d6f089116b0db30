package vulkan

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
)

// A purpose says what memory is for.
type purpose uint8

const (
	forDevice    purpose = iota
	forHost              // both read and write it
	forArguments         // the host writes it, and kernels read it
	forPinning           // Go's own
)

const (
	local    = vk.MemoryPropertyDeviceLocalBit
	coherent = vk.MemoryPropertyHostVisibleBit | vk.MemoryPropertyHostCoherentBit
	cached   = vk.MemoryPropertyHostCachedBit
)

var purposes = [...]struct {
	properties []uint32 // of the memory, the best first
	chunkBytes int      // of a chunk that blocks share
}{
	forDevice:    {[]uint32{local}, 64 << 20},
	forHost:      {[]uint32{coherent | cached, coherent}, 16 << 20},
	forArguments: {[]uint32{coherent | local, coherent}, 4 << 20},
	forPinning:   {[]uint32{coherent}, 0},
}

// A chunk is a buffer with memory of its own.
type chunk struct {
	purpose purpose
	size    int
	buffer  vk.Handle
	parts   []vk.Handle    // its allocations: one, unless it is sparse
	address uintptr        // as kernels have it
	host    unsafe.Pointer // nil if it is for the device

	pool, set vk.Handle // the descriptor of one for arguments

	// Guarded by the device's mu.
	shared bool   // among small blocks
	free   []span // in order, and apart
}

type span struct{ start, end int }

// take removes n bytes from the first free span that has them.
func (c *chunk) take(n int) (offset int, ok bool) {
	for i, s := range c.free {
		if s.end-s.start < n {
			continue
		}
		if c.free[i].start += n; c.free[i].start == s.end {
			c.free = slices.Delete(c.free, i, i+1)
		}
		return s.start, true
	}
	return 0, false
}

// put frees a span, and joins it to its neighbours.
func (c *chunk) put(s span) {
	from, _ := slices.BinarySearchFunc(c.free, s.start, func(f span, start int) int { return f.start - start })
	to := from
	if to < len(c.free) && c.free[to].start == s.end {
		s.end = c.free[to].end
		to++
	}
	if from > 0 && c.free[from-1].end == s.start {
		from--
		s.start = c.free[from].start
	}
	c.free = slices.Replace(c.free, from, to, s)
}

func (c *chunk) isIdle() bool { return len(c.free) == 1 && c.free[0] == span{0, c.size} }

const hostAllocation = vk.ExternalMemoryHandleTypeHostAllocationBitExt

// newChunk gets a chunk from the driver. One for pinning is made of the memory at host.
func (d *device) newChunk(p purpose, size int, host unsafe.Pointer) (*chunk, error) {
	c := &chunk{purpose: p, size: size, host: host}
	err := d.makeBuffer(c)
	if err == nil && p == forArguments {
		err = d.describeArguments(c)
	}
	if err != nil {
		d.destroyChunk(c)
		return nil, err
	}
	c.address = vk.GetBufferDeviceAddress.Call(d.handle, uintptr(unsafe.Pointer(vk.BufferDeviceAddressInfo{Buffer: c.buffer}.New())))
	if isHosts := d.isSoftware() || c.address == uintptr(c.host); !isHosts && !keepFromHeap(c.address, size) {
		defer d.destroyChunk(c) // only then, so that the next gets other addresses
		return d.newChunk(p, size, host)
	}
	return c, nil
}

// largest returns the size of the largest chunk for a purpose.
func (d *device) largest(p purpose) int {
	if d.sparse && p == forDevice {
		return d.bufferBytes
	}
	return min(d.bufferBytes, d.allocationBytes)
}

func (d *device) makeBuffer(c *chunk) (err error) {
	if most := d.largest(c.purpose); c.size > most {
		return fmt.Errorf("%w: the driver allows %d bytes in one piece", backend.ErrOutOfMemory, most)
	}
	onHost := c.purpose == forHost || c.purpose == forDevice && d.isSoftware()
	if onHost && c.size > purposes[c.purpose].chunkBytes && c.size > sysinfo.Room() { // the system would kill a process rather than refuse
		return fmt.Errorf("%w on the host", backend.ErrOutOfMemory)
	}
	info := vk.BufferCreateInfo{
		Size:  uint64(c.size),
		Usage: vk.BufferUsageStorageBufferBit | vk.BufferUsageShaderDeviceAddressBit | vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit,
	}.New()
	switch {
	case c.purpose == forArguments:
		info.Usage |= vk.BufferUsageUniformBufferBit
	case c.purpose == forPinning:
		vk.Extend(info, vk.ExternalMemoryBufferCreateInfo{HandleTypes: hostAllocation}.New())
	case c.size > d.allocationBytes:
		info.Flags = vk.BufferCreateSparseBindingBit
	}
	if c.buffer, err = create(d, vk.CreateBuffer, info); err != nil {
		return err
	}
	var needs vk.MemoryRequirements
	vk.GetBufferMemoryRequirements.Call(d.handle, uintptr(c.buffer), uintptr(unsafe.Pointer(&needs)))
	if info.Flags != 0 {
		return d.bindSparse(c, needs)
	}
	return d.bind(c, needs)
}

// bind gives c's buffer one allocation, and maps it if the host is to use it.
func (d *device) bind(c *chunk, needs vk.MemoryRequirements) error {
	if c.purpose == forPinning {
		p := vk.MemoryHostPointerPropertiesEXT{}.New()
		if err := vk.GetMemoryHostPointerPropertiesEXT.Try(d.handle, hostAllocation, uintptr(c.host), uintptr(unsafe.Pointer(p))); err != nil {
			return d.check(err)
		}
		needs.MemoryTypeBits &= p.MemoryTypeBits
	}
	part, err := d.addPart(c, needs.Size, needs.MemoryTypeBits)
	if err == nil {
		err = vk.BindBufferMemory.Try(d.handle, uintptr(c.buffer), uintptr(part), 0)
	}
	if err == nil && c.purpose != forDevice && c.host == nil {
		err = vk.MapMemory.Try(d.handle, uintptr(part), 0, uintptr(c.size), 0, uintptr(unsafe.Pointer(&c.host)))
	}
	return d.check(err)
}

// bindSparse gives c's buffer as many allocations as it takes.
func (d *device) bindSparse(c *chunk, needs vk.MemoryRequirements) error {
	var binds []vk.SparseMemoryBind
	step := uint64(min(d.allocationBytes, leastLimits.allocationBytes)) / needs.Alignment * needs.Alignment
	for at := uint64(0); at < needs.Size; at += step {
		size := min(step, needs.Size-at)
		part, err := d.addPart(c, size, needs.MemoryTypeBits)
		if err != nil {
			return err
		}
		binds = append(binds, vk.SparseMemoryBind{ResourceOffset: at, Size: size, Memory: part})
	}
	fence, err := create(d, vk.CreateFence, vk.FenceCreateInfo{}.New())
	if err != nil {
		return err
	}
	defer d.destroy(vk.DestroyFence, fence)
	info := vk.BindSparseInfo{BufferBindCount: 1, PBufferBinds: &vk.SparseBufferMemoryBindInfo{Buffer: c.buffer, BindCount: uint32(len(binds)), PBinds: &binds[0]}}.New()
	port := &d.ports[len(d.ports)-1] // the least likely to have work ahead
	port.mu.Lock()
	err = vk.QueueBindSparse.Try(uintptr(port.handle), 1, uintptr(unsafe.Pointer(info)), uintptr(fence))
	port.mu.Unlock()
	if err == nil { // the wait ends even if the device is lost
		err = vk.WaitForFences.Try(d.handle, 1, uintptr(unsafe.Pointer(&fence)), 1, ^uintptr(0))
	}
	return d.check(err)
}

// addPart allocates memory for c, of the best of some types that has room.
func (d *device) addPart(c *chunk, size uint64, types uint32) (part vk.Handle, err error) {
	if d.allocated.Add(1) > int64(d.allocations) {
		d.allocated.Add(-1)
		return 0, fmt.Errorf("%w: the driver allows %d allocations", backend.ErrOutOfMemory, d.allocations)
	}
	info := vk.MemoryAllocateInfo{AllocationSize: size}.New()
	vk.Extend(info, vk.MemoryAllocateFlagsInfo{Flags: vk.MemoryAllocateDeviceAddressBit}.New())
	if c.purpose == forPinning {
		vk.Extend(info, vk.ImportMemoryHostPointerInfoEXT{HandleType: hostAllocation, PHostPointer: c.host}.New())
	}
	err = fmt.Errorf("%w: no heap of the right kind is as large", backend.ErrOutOfMemory)
	for _, wanted := range purposes[c.purpose].properties {
		var found bool
		if info.MemoryTypeIndex, found = d.memoryType(types, wanted, uint64(c.size)); !found {
			continue
		}
		if part, err = create(d, vk.AllocateMemory, info); err == nil {
			c.parts = append(c.parts, part)
			return part, nil
		}
	}
	d.allocated.Add(-1)
	return 0, err
}

// memoryType returns the first of some types that has some properties, in a heap of at least a size. Drivers list the faster first.
func (a *adapter) memoryType(types, wanted uint32, size uint64) (index uint32, found bool) {
	m := &a.memoryTypes
	for i, t := range m.MemoryTypes[:m.MemoryTypeCount] {
		if types>>i&1 != 0 && t.PropertyFlags&wanted == wanted && size <= m.MemoryHeaps[t.HeapIndex].Size {
			return uint32(i), true
		}
	}
	return 0, false
}

// describeArguments makes the descriptor through which a dispatch reads its arguments, at any offset in c.
func (d *device) describeArguments(c *chunk) (err error) {
	const kind = vk.DescriptorTypeUniformBufferDynamic
	c.pool, err = create(d, vk.CreateDescriptorPool,
		vk.DescriptorPoolCreateInfo{MaxSets: 1, PoolSizeCount: 1, PPoolSizes: &vk.DescriptorPoolSize{Type: kind, DescriptorCount: 1}}.New())
	if err != nil {
		return err
	}
	info := vk.DescriptorSetAllocateInfo{DescriptorPool: c.pool, DescriptorSetCount: 1, PSetLayouts: &d.setLayout}.New()
	if err := vk.AllocateDescriptorSets.Try(d.handle, uintptr(unsafe.Pointer(info)), uintptr(unsafe.Pointer(&c.set))); err != nil {
		return d.check(err)
	}
	write := vk.WriteDescriptorSet{DstSet: c.set, DescriptorCount: 1, DescriptorType: kind, PBufferInfo: &vk.DescriptorBufferInfo{Buffer: c.buffer, Range: maxArgBytes}}.New()
	vk.UpdateDescriptorSets.Call(d.handle, 1, uintptr(unsafe.Pointer(write)), 0, 0)
	return nil
}

// destroyChunk gives back a chunk that no work uses.
func (d *device) destroyChunk(c *chunk) {
	d.destroy(vk.DestroyDescriptorPool, c.pool)
	d.destroy(vk.DestroyBuffer, c.buffer)
	for _, part := range c.parts {
		d.destroy(vk.FreeMemory, part)
	}
	d.allocated.Add(-int64(len(c.parts)))
}

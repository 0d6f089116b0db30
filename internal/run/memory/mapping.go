package memory

import "unsafe"

// A Mapper is a [Pinner] whose kernels may find pinned memory at another address than the host does, as on WSL2.
type Mapper interface {
	// Mapped returns the kernels' address of p, which Pin or AllocPinned returned.
	Mapped(p unsafe.Pointer) uintptr
}

// Address returns where kernels find the memory of b.
func (b *Buffer) Address() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&b.address)) }

// Address returns where the kernels of a find p, which points into b. A nil block stands for any other memory.
func (b *Block) Address(a *Arena, p unsafe.Pointer) uintptr {
	if b == nil || b.Arena != a || p == nil {
		return uintptr(p)
	}
	return uintptr(p) + b.displacement
}

package ptxsim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
)

const (
	capacity  = 2 << 30 // bytes
	alignment = 256

	// junk fills memory that nothing has written. It makes a huge number of any type, and an address outside every space.
	junk = 0x6b
)

// memory is a device's global memory. It is the host's too, so it also serves as pinned memory.
type memory struct {
	blocks []*block // by address
	recent *block
	used   int

	marked         []*marks // by the launch that is running
	loaded, stored int64    // bytes, by all kernels
}

// A block is one allocation.
type block struct {
	address uint64
	bytes   []byte
	marks   []marks
}

// marks has a bit for each of 64 bytes that the running launch has written, and for each that it has assumed to be constant.
type marks struct{ written, constant uint64 }

func fillWithJunk(b []byte) {
	for done := copy(b, []byte{junk}); done < len(b); {
		done += copy(b[done:], b[:done])
	}
}

func addressOf(p unsafe.Pointer) uint64 { return uint64(uintptr(p)) }

func (m *memory) allocate(n int) (*block, error) {
	if n > capacity-m.used {
		return nil, fmt.Errorf("%w: %d bytes are wanted, and %d are free", backend.ErrOutOfMemory, n, capacity-m.used)
	}
	padded := make([]byte, n+2*alignment) // so that an access just outside a block is not inside another
	bytes := padded[-addressOf(unsafe.Pointer(&padded[0]))%alignment:][:n]
	fillWithJunk(bytes)
	b := &block{addressOf(unsafe.Pointer(&bytes[0])), bytes, make([]marks, n/64+1)}
	i, _ := m.search(b.address)
	m.blocks, m.used = slices.Insert(m.blocks, i, b), m.used+n
	return b, nil
}

func (m *memory) free(address uint64) {
	i, found := m.search(address)
	if !found {
		panic(fmt.Sprintf("ptxsim: %#x is freed, but is not allocated", address))
	}
	m.used -= len(m.blocks[i].bytes)
	m.blocks, m.recent = slices.Delete(m.blocks, i, i+1), nil
}

func (m *memory) search(address uint64) (int, bool) {
	return slices.BinarySearchFunc(m.blocks, address, func(b *block, address uint64) int { return cmp.Compare(b.address, address) })
}

func (b *block) holds(address, n uint64) bool {
	return b != nil && address-b.address < uint64(len(b.bytes)) && n <= uint64(len(b.bytes))-(address-b.address)
}

// find returns the block that has the n > 0 bytes at an address.
func (m *memory) find(address, n uint64) (*block, error) {
	if m.recent.holds(address, n) {
		return m.recent, nil
	}
	i, found := m.search(address)
	if !found {
		i--
	}
	if i < 0 || !m.blocks[i].holds(address, n) {
		return nil, fmt.Errorf("%d bytes at %#x are outside every allocation", n, address)
	}
	m.recent = m.blocks[i]
	return m.recent, nil
}

var errNotConstant = errors.New("the launch both writes these bytes and reads them with ld.global.nc")

// access returns the bytes of a kernel's aligned access, and counts them.
func (m *memory) access(address, n uint64, u use) ([]byte, error) {
	b, err := m.find(address, n)
	if err != nil {
		return nil, err
	}
	offset := address - b.address
	if u&reads != 0 {
		m.loaded += int64(n)
	}
	if u != reads {
		k, these := &b.marks[offset/64], (uint64(1)<<n-1)<<(offset%64)
		if *k == (marks{}) {
			m.marked = append(m.marked, k)
		}
		if u&writes != 0 {
			k.written |= these
			m.stored += int64(n)
		} else {
			k.constant |= these
		}
		if k.written&k.constant != 0 {
			return nil, errNotConstant
		}
	}
	return b.bytes[offset : offset+n], nil
}

// endLaunch forgets what a launch has written and assumed.
func (m *memory) endLaunch() {
	for _, k := range m.marked {
		*k = marks{}
	}
	clear(m.marked)
	m.marked = m.marked[:0]
}

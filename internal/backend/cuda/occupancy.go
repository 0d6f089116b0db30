package cuda

import (
	"cmp"
	"fmt"
	"sync"
	"unsafe"
)

// largestCluster is the most groups that any GPU runs as a cluster. What a kernel gets is for the driver to say: it
// depends on the model, on its partition under MIG, and on how many of the kernel's groups a multiprocessor holds.
const largestCluster = 16

// A shape is that of a group: its threads, and its bytes of dynamic shared memory.
type shape struct{ threads, shared int }

// A memo keeps the driver's answers to one question about a kernel, so that a launch need not ask again.
type memo struct {
	mu      sync.Mutex
	answers map[shape]int
}

// maxShapes bounds the answers of a memo.
const maxShapes = 64

func (m *memo) answer(s shape, ask func(shape) (int, error)) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n, ok := m.answers[s]; ok {
		return n, nil
	}
	n, err := ask(s)
	if err != nil {
		return 0, err
	}
	if m.answers == nil || len(m.answers) >= maxShapes {
		m.answers = map[shape]int{}
	}
	m.answers[s] = n
	return n, nil
}

// Resident is 0 for a shape that is too large to launch.
func (k *kernel) Resident(threads, shared int) (int, error) {
	if threads < 1 || shared < 0 {
		return 0, fmt.Errorf("a group of %d threads and %d bytes of shared memory", threads, shared)
	}
	return k.resident.answer(shape{threads, shared}, k.askResident)
}

func (k *kernel) askResident(s shape) (int, error) {
	var groups int32
	err := k.device.do(func() error {
		if s.threads > k.maxThreads || s.shared > k.maxShared() {
			return nil
		}
		if err := k.allow(s.shared); err != nil {
			return err
		}
		return cuOccupancy.call(uintptr(unsafe.Pointer(&groups)), k.function, uintptr(s.threads), uintptr(s.shared))
	})
	return int(groups), err
}

func (k *kernel) Registers() (count, localBytes int, err error) {
	var registers, local int32
	err = k.device.do(func() error {
		return cmp.Or(
			cuFuncGetAttribute.call(uintptr(unsafe.Pointer(&registers)), funcRegisters, k.function),
			cuFuncGetAttribute.call(uintptr(unsafe.Pointer(&local)), funcLocalBytes, k.function))
	})
	return int(registers), int(local), err
}

// maxCluster returns the most groups of a shape that a cluster can have. The caller has entered the device,
// and has allowed the shared memory.
func (k *kernel) maxCluster(s shape) (int, error) {
	if !k.device.info.Target.Clusters {
		return 1, nil
	}
	return k.clusters.answer(s, k.askMaxCluster)
}

func (k *kernel) askMaxCluster(s shape) (int, error) {
	// Where the driver refuses this, it answers with a size that every GPU has, which is then the limit.
	cuFuncSetAttribute.call(k.function, funcNonPortableCluster, 1)
	var groups int32
	config := &launchConfig{grid: [3]uint32{largestCluster, 1, 1}, block: [3]uint32{uint32(s.threads), 1, 1}, shared: uint32(s.shared)}
	err := cuMaxClusterSize.call(uintptr(unsafe.Pointer(&groups)), k.function, uintptr(unsafe.Pointer(config)))
	return min(max(int(groups), 1), largestCluster), err
}

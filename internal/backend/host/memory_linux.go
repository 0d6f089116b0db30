package host

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHuge asks for huge pages behind all of b: small ones at its ends would make MPI's copy of 8 MiB a third slower.
// It shares those ends with other parts of Go's heap, so they may already be in use, and are then merged.
// A system that cannot do either refuses, which changes nothing.
func adviseHuge(b []byte) {
	const page = 2 << 20
	start := uintptr(unsafe.Pointer(&b[0]))
	first, last := start&^(page-1), (start+uintptr(len(b))-1)&^(page-1)
	unix.Syscall(unix.SYS_MADVISE, first, last+page-first, unix.MADV_HUGEPAGE)
	for _, end := range [...]uintptr{first, last} {
		unix.Syscall(unix.SYS_MADVISE, end, page, unix.MADV_COLLAPSE)
	}
}

// canMap tries the mapping that Go would need for n bytes, which ulimit and strict overcommit can refuse.
func canMap(n int) error {
	const slack = 128 << 20 // the heap grows in aligned arenas of 64 MiB
	b, err := unix.Mmap(-1, 0, n+slack, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return err
	}
	return unix.Munmap(b)
}

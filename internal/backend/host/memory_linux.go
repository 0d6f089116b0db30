package host

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHuge asks for huge pages behind b. A system without them refuses, which changes nothing.
func adviseHuge(b []byte) {
	page := uintptr(os.Getpagesize())
	b = b[-uintptr(unsafe.Pointer(&b[0]))%page:]
	unix.Madvise(b[:uintptr(len(b))/page*page], unix.MADV_HUGEPAGE)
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

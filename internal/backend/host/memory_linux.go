package host

import "golang.org/x/sys/unix"

// adviseHuge asks for huge pages behind b, which starts one. A system without them refuses, which changes nothing.
func adviseHuge(b []byte) { unix.Madvise(b[:len(b)/hugePage*hugePage], unix.MADV_HUGEPAGE) }

// canMap tries the mapping that Go would need for n bytes, which ulimit and strict overcommit can refuse.
func canMap(n int) error {
	const slack = 128 << 20 // the heap grows in aligned arenas of 64 MiB
	b, err := unix.Mmap(-1, 0, n+slack, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return err
	}
	return unix.Munmap(b)
}

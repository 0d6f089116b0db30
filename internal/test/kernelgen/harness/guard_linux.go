package harness

import (
	"os"
	"syscall"
	"unsafe"
)

// guarded returns bytes that end where a page that cannot be touched starts, or else start where one ends.
func guarded(bytes int, atEnd bool) (memory unsafe.Pointer, release func()) {
	page := os.Getpagesize()
	usable := (bytes/page + 1) * page
	all := must(syscall.Mmap(-1, 0, usable+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	check(syscall.Mprotect(all[page:page+usable], syscall.PROT_READ|syscall.PROT_WRITE))
	return unsafe.Pointer(&all[page+Bit(atEnd)*(usable-bytes)]), func() { check(syscall.Munmap(all)) }
}

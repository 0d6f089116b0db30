//go:build !linux

package harness

import "unsafe"

// guarded returns bytes of Go's heap, since only Linux has the pages that guard them.
func guarded(bytes int, _ bool) (memory unsafe.Pointer, release func()) {
	return unsafe.Pointer(&make([]uint64, bytes/8+1)[0]), func() {}
}

//go:build (amd64 || arm64) && !grain_nodl

package ffi

import (
	"os"

	"golang.org/x/sys/unix"
)

// loadFromMemory needs no folder, and so works where every writable one is mounted noexec.
func loadFromMemory(image []byte, serial uint64) (Library, error) {
	fd, err := unix.MemfdCreate("grain-kernel", unix.MFD_CLOEXEC)
	if err != nil {
		return 0, os.NewSyscallError("memfd_create", err)
	}
	f := os.NewFile(uintptr(fd), "grain-kernel")
	defer f.Close()
	if _, err := f.Write(image); err != nil {
		return 0, err
	}
	return openDescriptor(f, serial)
}

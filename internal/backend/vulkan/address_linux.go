package vulkan

import "golang.org/x/sys/unix"

// reserve takes some of the host's addresses, with no memory behind them, if they are all free.
func reserve(address, size uintptr) bool {
	got, _, err := unix.Syscall6(unix.SYS_MMAP, address, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE, ^uintptr(0), 0)
	if err == 0 && got != address {
		unix.Syscall(unix.SYS_MUNMAP, got, size, 0)
	}
	return err == 0 && got == address
}

package vulkan

import "golang.org/x/sys/windows"

// reserve takes some of the host's addresses, with no memory behind them, if they are all free.
func reserve(address, size uintptr) bool {
	_, err := windows.VirtualAlloc(address, size, windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	return err == nil
}

package sysinfo

import (
	"cmp"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func describe(c *CPU) { c.Model = cmp.Or(os.Getenv("PROCESSOR_IDENTIFIER"), c.Model) }

var globalMemoryStatusEx = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// systemMemory reports what can still be committed. That accounts for all of Go's pages, touched or not.
func systemMemory() (available, resident int) {
	var status struct { // MEMORYSTATUSEX
		length, _   uint32
		_           [3]uint64
		availCommit uint64
		_           [3]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, _ := globalMemoryStatusEx.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return unlimited, 0
	}
	return int(status.availCommit), unlimited
}

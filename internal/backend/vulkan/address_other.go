//go:build !linux && !windows

package vulkan

// reserve takes no addresses on a system for which there is no driver.
func reserve(address, size uintptr) bool { return false }

package sysinfo

import "golang.org/x/sys/unix"

func describe(c *CPU) {
	if model, err := unix.Sysctl("machdep.cpu.brand_string"); err == nil {
		c.Model = model
	}
	for _, level := range []string{"hw.l2cachesize", "hw.l3cachesize"} {
		if n, err := unix.SysctlUint64(level); err == nil && n > 0 {
			c.CacheBytes = int(n)
		}
	}
}

// systemMemory offers all of the machine's memory, since macOS compresses and swaps other programs out of it.
func systemMemory() (available, resident int) {
	n, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return unlimited, 0
	}
	return int(n), 0
}

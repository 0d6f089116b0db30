//go:build !darwin && !windows

package sysinfo

import "os"

func describe(c *CPU) { procFS{os.DirFS("/")}.describe(c) }

func systemMemory() (available, resident int) { return procFS{os.DirFS("/")}.memory() }

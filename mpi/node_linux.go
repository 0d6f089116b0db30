package mpi

import "golang.org/x/sys/unix"

// allowedCores returns the affinity mask, or every core if the machine has more than a mask holds.
func allowedCores() (s coreSet) {
	var mask unix.CPUSet
	err := unix.SchedGetaffinity(0, &mask)
	for core := range 64 * len(s) {
		if err != nil || mask.IsSet(core) {
			s[core/64] |= 1 << (core % 64)
		}
	}
	return s
}

package native

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// allowedCores returns the cores that the calling thread may run on, or nil if the system does not tell.
func allowedCores() (cores []int) {
	var set unix.CPUSet
	if unix.SchedGetaffinity(0, &set) != nil {
		return nil
	}
	for core, n := 0, set.Count(); len(cores) < n; core++ {
		if set.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}

// bindThread keeps the calling thread to one core. A system that refuses leaves it free, which changes only its speed.
func bindThread(core int) {
	var set unix.CPUSet
	set.Set(core)
	unix.SchedSetaffinity(0, &set)
}

// onMainThread reports whether the calling thread is the one whose cores other tools take for those of the process.
func onMainThread() bool { return unix.Gettid() == unix.Getpid() }

// currentCore runs outside Go.
//
//go:nosplit
//go:norace
func currentCore() int {
	var core uint32
	syscall.RawSyscall6(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0, 0, 0, 0)
	return int(core)
}

//go:build !linux

package native

// Only Linux has perf. Only there are workers bound to cores, and do they notice a profile that starts after them.

func tellPerf(uintptr, int, string) bool { return false }
func retire(code []byte) error           { return unmap(code) }

func allowedCores() []int { return nil }
func bindThread(int)      {}
func onMainThread() bool  { return false }

//go:nosplit
//go:norace
func currentCore() int { return 0 }

//go:nosplit
//go:norace
func profiling() bool { return false }

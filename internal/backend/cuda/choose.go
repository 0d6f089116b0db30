package cuda

import (
	"errors"
	"unsafe"
)

// Count returns the number of GPUs that the driver sees. It makes no context on any.
func Count() (int, error) {
	if _, err := loadDriver(); err != nil {
		return 0, err
	}
	var n int32
	err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&n)))
	return int(n), err
}

// Choose returns the index of the GPU for a process whose turn that is, among those that are new enough.
// It makes no context on any. If there is none, its error gives the reason for each.
func Choose(turn int) (int, error) {
	count, err := Count()
	if err != nil {
		return 0, err
	}
	var usable []int
	var reasons []error
	for index := 0; index < max(count, 1) && len(usable) <= turn; index++ {
		if _, err := find(index); err != nil {
			reasons = append(reasons, err)
		} else {
			usable = append(usable, index)
		}
	}
	if len(usable) == 0 {
		return 0, errors.Join(reasons...)
	}
	return usable[turn%len(usable)], nil
}

package observe

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// lockedByAnother takes the lock of f until it is closed, or reports that another process has it.
// Windows keeps readers from locked bytes, so the lock is on one far past the end.
func lockedByAnother(f *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32}) == windows.ERROR_LOCK_VIOLATION
}

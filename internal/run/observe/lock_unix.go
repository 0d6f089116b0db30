//go:build unix

package observe

import (
	"os"

	"golang.org/x/sys/unix"
)

// lockedByAnother takes the lock of f until it is closed, or reports that another process has it.
// On a file system without locks, none has.
func lockedByAnother(f *os.File) bool {
	return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == unix.EWOULDBLOCK
}

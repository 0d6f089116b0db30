package testenv

import (
	"testing"

	"golang.org/x/sys/unix"
)

// DenyExecutableMemory makes the process give up, for good, the right to make memory executable, as systemd's
// MemoryDenyWriteExecute has a service do.
func DenyExecutableMemory(t testing.TB) {
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skipf("Linux before 6.3 has no such setting: %v", err)
	}
}

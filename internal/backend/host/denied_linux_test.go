package host

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

// The child gives up the right to make memory executable, as systemd's MemoryDenyWriteExecute has a service do.
func TestExecutableMemoryDenied(t *testing.T) {
	if os.Getenv("GRAIN_TEST_CHILD") == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		child.Env = append(os.Environ(), "GRAIN_TEST_CHILD=1")
		if out, err := child.CombinedOutput(); child.Process == nil || bytes.Contains(out, []byte("SKIP")) {
			t.Skipf("%v\n%s", err, out)
		} else if err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skipf("Linux before 6.3 has no such setting: %v", err)
	}
	t.Setenv("GRAIN_GENERATOR", "own")
	d, err := Open("threads", 3, true)
	must(t, err)
	wantUncompiled(t, d, "denies executable memory")
}

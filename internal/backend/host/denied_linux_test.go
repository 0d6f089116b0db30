package host

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
)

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
	testenv.DenyExecutableMemory(t)
	d, err := Open("threads", 3, true)
	must(t, err)
	wantUncompiled(t, d, "denies executable memory")
}

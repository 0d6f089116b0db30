package native

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// perfMap is the file in which perf looks up the addresses of a process that belong to no library. It outlasts the process.
var perfMap = sync.OnceValues(func() (*os.File, error) {
	name := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	unix.Unlink(name) // that of an earlier process with this number
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
})

// tellPerf gives perf the name of some code, and reports whether it could. If not, only the name is lost.
func tellPerf(at uintptr, size int, name string) bool {
	f, err := perfMap()
	if err == nil {
		_, err = fmt.Fprintf(f, "%x %x %s\n", at, size, name)
	}
	return err == nil
}

// retire gives back the pages of some code, and keeps their addresses from being used again.
func retire(code []byte) error {
	return errors.Join(
		os.NewSyscallError("mprotect", unix.Mprotect(code, unix.PROT_NONE)),
		os.NewSyscallError("madvise", unix.Madvise(code, unix.MADV_DONTNEED)),
	)
}

package toolexec

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"
)

func TestOnlyFaultsOfTheSourceAreCached(t *testing.T) {
	for err, want := range map[error]bool{
		fmt.Errorf("writing the unit: %w", &fs.PathError{Op: "write", Path: "unit.go", Err: syscall.ENOSPC}): true,
		&fs.PathError{Op: "open", Path: "a.go", Err: syscall.EMFILE}:                                         true,
		errors.New("unknown format of an object"):                                                            false,
	} {
		if got := mayPass(err); got != want {
			t.Errorf("%v: may pass is %t, want %t", err, got, want)
		}
	}
}

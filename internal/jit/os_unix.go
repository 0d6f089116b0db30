//go:build unix

package jit

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// openAtOnce keeps a named pipe in an entry's place from blocking its reader.
const openAtOnce = syscall.O_NONBLOCK

// private returns an error unless only this user and root can write the file.
func private(info fs.FileInfo) error {
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() && owner != 0 {
		return fmt.Errorf("it belongs to another user (uid %d)", owner)
	}
	if mode := info.Mode().Perm(); mode&0o022 != 0 {
		return fmt.Errorf("other users can write it (mode %#o)", mode)
	}
	return nil
}

// cancelAsGroup makes cancelling cmd end its children too: a compiler driver does its work in them.
func cancelAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

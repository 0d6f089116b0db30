//go:build unix

package jit

import (
	"fmt"
	"io/fs"
	"os"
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

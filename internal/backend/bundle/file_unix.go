//go:build unix

package bundle

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// openAtOnce keeps a named pipe in a bundle's place from blocking its reader.
const openAtOnce = syscall.O_NONBLOCK

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// trusted returns an error if someone who could not change program can write the file.
func trusted(info fs.FileInfo, program string) error {
	if uid := owner(info); uid != os.Geteuid() && uid != 0 {
		if p, err := os.Stat(program); err != nil || owner(p) != uid {
			return fmt.Errorf("it belongs to another user (uid %d), who does not own the program", uid)
		}
	}
	if mode := info.Mode().Perm(); mode&0o022 != 0 {
		return fmt.Errorf("other users can write it (mode %#o): use chmod go-w", mode)
	}
	return nil
}

//go:build unix

package toolexec

import (
	"os/exec"
	"syscall"
)

// Become runs a command in place of this process, which gives it our signals and our parent its exit status.
func Become(args, env []string) error {
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, args, env)
}

//go:build unix

package jit

import (
	"cmp"
	"os/exec"
	"syscall"
)

// A processGroup holds a compiler and its children, in which a compiler's driver does its work.
//
// A program that gets SIGKILL can end nothing itself, and Linux's signal at a parent's death reaches only the first child.
// So the group's leader is a watchdog, which reads a pipe that only the program can write, and acts when that closes.
type processGroup struct {
	watchdog *exec.Cmd // nil on a system that has no shell
}

// The watchdog asks the group to end before it removes the folder, so that nothing is written there afterwards.
// The last signal is for a process that has ignored the first.
const watchdogScript = `trap '' HUP TERM; read line; kill -s TERM 0; command -p rm -rf -- "$1"; kill -s KILL 0`

// newProcessGroup returns a group that is ended, and whose folder is removed, if the program ends before release.
func newProcessGroup(dir string) processGroup {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "grain-watchdog", dir)
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil { // the command keeps the pipe open until Wait
		return processGroup{}
	}
	return processGroup{watchdog}
}

// add makes cmd start in g, and makes cancelling it end all of g.
func (g processGroup) add(cmd *exec.Cmd) {
	leader := 0 // the command itself
	if g.watchdog != nil {
		leader = g.watchdog.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader}
	cmd.Cancel = func() error { return syscall.Kill(-cmp.Or(leader, cmd.Process.Pid), syscall.SIGKILL) }
}

// release ends the watchdog alone. A wrapper such as sccache may have started a server that is meant to stay.
func (g processGroup) release() {
	if g.watchdog != nil {
		g.watchdog.Process.Kill()
		g.watchdog.Wait()
	}
}

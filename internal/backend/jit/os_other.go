//go:build !unix

package jit

import (
	"io/fs"
	"os/exec"
)

const openAtOnce = 0

// private accepts any file, since these systems load no compiled code.
func private(fs.FileInfo) error { return nil }

// A processGroup does nothing, since these systems start no compiler.
type processGroup struct{}

func newProcessGroup(string) processGroup { return processGroup{} }
func (processGroup) add(*exec.Cmd)        {}
func (processGroup) release()             {}

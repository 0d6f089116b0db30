//go:build !unix

package jit

import (
	"io/fs"
	"os/exec"
)

const openAtOnce = 0

// private accepts any file, since these systems load no compiled code.
func private(fs.FileInfo) error { return nil }

func cancelAsGroup(*exec.Cmd) {}

package jit

import (
	"os/exec"
	"path/filepath"
	"runtime"
)

// FindWrapper finds a program such as mpicc, which runs a C compiler with a library's headers and flags.
// It does not run it. What it builds is not tuned, so the unlike nodes of a cluster can share it.
func FindWrapper(name string) (*CC, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	identity, err := identify(path)
	if err != nil {
		return nil, err
	}
	return &CC{
		name: name, path: path, timeLimit: timeLimit,
		flags:    []string{"-std=gnu11", "-O2", "-fPIC", "-shared"},
		machine:  runtime.GOOS + "/" + runtime.GOARCH,
		identity: identity + path + crayChoices(), // one file may be several wrappers, by the name that it is called by
	}, nil
}

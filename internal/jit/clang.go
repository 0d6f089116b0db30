package jit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// The versions of clang whose offloading is looked for by name, newest first.
const newestClang, oldestClang = 23, 19

// OffloadPrefix starts a bundle's name for the target of an [Offloader].
const OffloadPrefix = "omp:"

// ErrNoClang is wrapped by the error of [FindClang].
var ErrNoClang = errors.New("clang is not on the PATH")

// An Offloader is a clang that builds OpenMP target regions for one kind of device.
type Offloader struct {
	cc     CC
	target string
}

// FindClang finds the named compiler or, for "", the newest clang on the PATH. It does not run it.
func FindClang(name string) (path string, err error) {
	if name != "" {
		if path, err = exec.LookPath(name); err != nil {
			return "", fmt.Errorf("%w: %w", ErrNoClang, err)
		}
		return path, nil
	}
	for version := newestClang; version >= oldestClang; version-- {
		if path, err := exec.LookPath(fmt.Sprint("clang-", version)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath("clang"); err == nil {
		return path, nil
	}
	return "", ErrNoClang
}

// NewOffloader returns the clang at path, with the flags that select a target.
// What it builds finds the OpenMP libraries that were installed beside it.
func NewOffloader(path, target string, flags []string) (*Offloader, error) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	identity, err := identify(path)
	if err != nil {
		return nil, err
	}
	libraries := filepath.Join(filepath.Dir(real), "..", "lib")
	flags = slices.Concat([]string{
		"-std=gnu11", "-O2", "-fPIC", "-shared", "-fopenmp", "-w", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing",
		"-L" + libraries, "-Wl,-rpath," + libraries,
	}, flags)
	return &Offloader{CC{name: filepath.Base(path), path: path, flags: flags, identity: identity, timeLimit: timeLimit}, target}, nil
}

// String returns the compiler's name.
func (o *Offloader) String() string { return o.cc.name }

// Compile returns the bytes of a shared library built from source.
func (o *Offloader) Compile(cache *Cache, source string, extra ...string) ([]byte, error) {
	args := slices.Concat(o.cc.flags, extra)
	return cache.Build(Recipe{Source: source, Machine: OffloadPrefix + o.target, Compiler: o.cc.identity, Flags: args}, func() ([]byte, error) {
		code, err := o.run(source, args)
		if err != nil {
			return nil, fmt.Errorf("the OpenMP compiler %q %w", o.cc.name, err)
		}
		return code, nil
	})
}

// run gives clang a file, since it reads the source once for the host and once for the device.
func (o *Offloader) run(source string, args []string) ([]byte, error) {
	f, err := os.CreateTemp("", "grain-*.c")
	if err == nil {
		defer os.Remove(f.Name())
		_, err = f.WriteString(source)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("has no file to read: %w", err)
	}
	return o.cc.run("", append(slices.Clip(args), f.Name()))
}

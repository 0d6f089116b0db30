package jit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/backend/bundle"
)

// The versions of clang whose offloading is looked for by name, newest first.
const newestClang, oldestClang = 23, 19

// ErrNoClang is wrapped by the error of [FindClangs].
var ErrNoClang = errors.New("clang is not on the PATH")

// An Offloader is a clang that builds OpenMP target regions for one kind of device.
type Offloader struct {
	cc     CC
	target string
}

// FindClangs finds the named compiler or, for "", each clang on the PATH, the newest first. It runs none.
// It is an error if there is none.
func FindClangs(name string) (paths []string, err error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoClang, err)
		}
		return []string{path}, nil
	}
	var names []string
	for version := newestClang; version >= oldestClang; version-- {
		names = append(names, fmt.Sprint("clang-", version))
	}
	for _, name := range append(names, "clang") {
		if path, err := exec.LookPath(name); err == nil {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, ErrNoClang
	}
	return paths, nil
}

// FindClang returns the first of [FindClangs].
func FindClang(name string) (string, error) {
	paths, err := FindClangs(name)
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

// ClangLibraries returns the folder of the libraries that were installed with the clang at path.
func ClangLibraries(path string) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	return filepath.Join(filepath.Dir(real), "..", "lib"), err
}

// NewOffloader returns the clang at path, with the flags that select a target.
// What it builds finds the OpenMP libraries that were installed beside it.
func NewOffloader(path, target string, flags []string) (*Offloader, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	libraries, err := ClangLibraries(path)
	if err != nil {
		return nil, err
	}
	identity, err := identify(path)
	if err != nil {
		return nil, err
	}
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
	return cache.Build(Recipe{Source: source, Machine: bundle.OffloadPrefix + o.target, Compiler: o.cc.identity, Flags: args}, func() ([]byte, error) {
		code, err := o.run(source, args)
		if err != nil {
			return nil, fmt.Errorf("the OpenMP compiler %q %w", o.cc.name, err)
		}
		return code, nil
	})
}

// run gives clang a file, since it reads the source once for the host and once for the device.
func (o *Offloader) run(source string, args []string) ([]byte, error) {
	j, err := startJob()
	if err != nil {
		return nil, err
	}
	defer j.end()
	file := filepath.Join(j.dir, filepath.Base(j.dir)+".c")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		return nil, fmt.Errorf("has no file to read: %w", err)
	}
	args = append(slices.Clip(args), file)
	if strings.HasPrefix(o.target, "sm_") {
		return o.runForNVIDIA(j, args)
	}
	return j.build(&o.cc, "", args)
}

// runForNVIDIA has the linker leave its PTX in a folder, to see whether that can be assembled as usual.
func (o *Offloader) runForNVIDIA(j *job, args []string) ([]byte, error) {
	cc := o.cc
	cc.dir = filepath.Join(j.dir, "saved")
	if err := os.Mkdir(cc.dir, 0o700); err != nil {
		return nil, fmt.Errorf("has no folder to work in: %w", err)
	}
	code, err := j.build(&cc, "", append(slices.Clip(args), "-Wl,--save-temps"))
	if err != nil {
		return nil, err
	}
	files, err := fs.Glob(os.DirFS(cc.dir), "*.s")
	if err != nil || len(files) == 0 {
		return nil, errors.New("left no PTX with --save-temps, which is needed to avoid a fault of NVIDIA's assembler")
	}
	for _, name := range files {
		ptx, err := os.ReadFile(filepath.Join(cc.dir, name))
		if err != nil {
			return nil, fmt.Errorf("left PTX that cannot be read: %w", err)
		}
		if misassembled(ptx) {
			return j.build(&cc, "", append(args, "-Xcuda-ptxas", unoptimised))
		}
	}
	return code, nil
}

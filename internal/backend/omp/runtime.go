package omp

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/grainhpc/grain/internal/backend/jit"
)

// The files of OpenMP's run time, as patterns in a clang's folder of libraries. They are packaged apart from the compiler,
// or not at all: Debian 12's clang 22 has none for GPUs.
var (
	hostRuntime   = []string{"libomptarget.so", "*-linux-gnu/libomptarget.so"}
	amdRuntime    = []string{commonArchive, amdArchive}
	nvidiaRuntime = []string{commonArchive, nvidiaArchive}
)

// Clang 19 and 20 have one archive for all GPUs, and later versions have one for each make.
const (
	commonArchive = "libomptarget.devicertl.a"
	amdArchive    = "amdgcn-amd-amdhsa/libompdevice.a"
	nvidiaArchive = "nvptx64-nvidia-cuda/libompdevice.a"
)

// has reports whether a file that matches one of the patterns was installed with the clang at that path.
func has(clang string, patterns ...string) bool {
	dir, err := jit.ClangLibraries(clang)
	return err == nil && slices.ContainsFunc(patterns, func(pattern string) bool {
		files, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(files) > 0
	})
}

// offloads reports whether a clang has the host's part of the run time, and the program that embeds a device's code.
// That has two names, and Debian's clang 22 keeps it in a package that the compiler does not require.
func offloads(clang string) bool {
	dir, err := jit.ClangLibraries(clang)
	return err == nil && has(clang, hostRuntime...) && slices.ContainsFunc([]string{"clang-offload-packager", "llvm-offload-binary"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, "..", "bin", name))
		return err == nil
	})
}

// choose returns the first of the clangs that can offload to f. If none seems to, it returns the first,
// which may keep that elsewhere.
func (f *family) choose(clangs []string) string {
	i := slices.IndexFunc(clangs, func(clang string) bool { return offloads(clang) && !f.lackedBy(clang) })
	return clangs[max(i, 0)]
}

// lackedBy reports whether a clang has the host's part of the run time in the usual place, but not the part for f.
func (f *family) lackedBy(clang string) bool {
	return f.runtime != nil && has(clang, hostRuntime...) && !has(clang, f.runtime...)
}

package jit

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/ffi"
)

// The major versions of NVRTC that are supported.
const (
	OldestNVRTC = 12
	NewestNVRTC = 13
)

// FindNVRTC finds NVRTC of a major version up to newest. It does not load it.
func FindNVRTC(newest int) (*NVRTC, error) {
	if err := ffi.Supported(); err != nil {
		return nil, err
	}
	return findNVRTC(nvrtcDirs(), newest)
}

func findNVRTC(dirs []string, newest int) (*NVRTC, error) {
	var names []string
	for major := min(newest, NewestNVRTC); major >= OldestNVRTC; major-- {
		names = append(names, fmt.Sprintf("libnvrtc.so.%d", major))
	}
	for _, dir := range dirs {
		for _, name := range names {
			path := filepath.Join(dir, name)
			if identity, err := identify(path); err == nil {
				return &NVRTC{path: path, identity: identity}, nil
			}
		}
	}
	return nil, fmt.Errorf("no NVRTC: %s is not on the loader's path, nor under $CUDA_HOME, $CUDA_PATH, /usr/local/cuda "+
		"or $CONDA_PREFIX; install the CUDA toolkit, or conda-forge's cuda-nvrtc", strings.Join(names, " or "))
}

// nvrtcDirs lists the folders that may hold NVRTC, in order. The loader cannot be asked without loading it.
func nvrtcDirs() []string {
	dirs := filepath.SplitList(os.Getenv("LD_LIBRARY_PATH"))
	// The loader's cache ends in a table of C strings, among them the path of each library.
	cache, _ := os.ReadFile("/etc/ld.so.cache")
	for s := range strings.SplitSeq(string(cache), "\x00") {
		if strings.HasPrefix(s, "/") && strings.Contains(s, "/libnvrtc.so.") {
			dirs = append(dirs, filepath.Dir(s))
		}
	}
	target := map[string]string{"amd64": "x86_64-linux", "arm64": "sbsa-linux"}[runtime.GOARCH]
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), "/usr/local/cuda", os.Getenv("CONDA_PREFIX"), "/usr"} {
		if root != "" {
			dirs = append(dirs, filepath.Join(root, "lib64"), filepath.Join(root, "lib"), filepath.Join(root, "targets", target, "lib"))
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
	for i, dir := range dirs {
		if abs, err := filepath.Abs(dir); err == nil {
			dirs[i] = abs
		}
	}
	return dirs
}

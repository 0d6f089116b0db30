package jit

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// The major versions of NVRTC that are supported.
const (
	OldestNVRTC = 12
	NewestNVRTC = 13
)

// FindNVRTCs finds each NVRTC of a major version up to newest, in the order of their folders. It loads none.
// It is an error if there is none.
func FindNVRTCs(newest int) ([]*NVRTC, error) {
	if err := ffi.Supported(); err != nil {
		return nil, err
	}
	return findNVRTCs(nvrtcDirs(), newest)
}

// FindNVRTC returns the first of [FindNVRTCs].
func FindNVRTC(newest int) (*NVRTC, error) {
	all, err := FindNVRTCs(newest)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

func findNVRTCs(dirs []string, newest int) (all []*NVRTC, err error) {
	var names []string
	for major := min(newest, NewestNVRTC); major >= OldestNVRTC; major-- {
		names = append(names, fmt.Sprintf("libnvrtc.so.%d", major))
	}
	for _, dir := range dirs {
		for _, name := range names {
			path := filepath.Join(dir, name)
			identity, err := identify(path)
			if err == nil && !slices.ContainsFunc(all, func(n *NVRTC) bool { return n.identity == identity }) {
				all = append(all, &NVRTC{path: path, identity: identity})
			}
		}
	}
	if len(all) > 0 {
		return all, nil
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

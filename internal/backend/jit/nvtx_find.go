package jit

import (
	"errors"
	"os"
	"path/filepath"
)

// FindNVTX returns the path of NVIDIA's library for marking ranges, which is installed where NVRTC is.
func FindNVTX() (string, error) {
	for _, dir := range nvrtcDirs() {
		for _, name := range []string{"libnvtx3interop.so.1", "libnvToolsExt.so.1"} { // from CUDA 12.9, and before
			path := filepath.Join(dir, name)
			if _, err := os.Stat(path); err == nil {
				return path, nil
			}
		}
	}
	return "", errors.New("neither libnvtx3interop.so.1 nor libnvToolsExt.so.1 is where NVRTC is looked for: " +
		"install the CUDA toolkit, or conda-forge's cuda-nvtx")
}

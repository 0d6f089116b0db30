//go:build !((linux || darwin) && (amd64 || arm64)) || grain_nodl

package ffi

import (
	"errors"
	"fmt"
	"runtime"
)

// Supported returns the reason why this program cannot load code that a C compiler has built, or nil if it can.
// On Windows it cannot, though it can [Open] a driver.
func Supported() error {
	if (runtime.GOOS == "linux" || runtime.GOOS == "darwin") && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64") {
		return errors.New("the program was built with the tag grain_nodl, and cannot load compiled code")
	}
	return fmt.Errorf("compiled code cannot be loaded on %s/%s", runtime.GOOS, runtime.GOARCH)
}

// Load fails as [Supported] does.
func Load(image []byte) (Library, error) { return 0, Supported() }

// StackBytes returns 0.
func StackBytes() int { return 0 }

//go:build !((linux || darwin) && (amd64 || arm64)) || grain_nodl

package ffi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

// Supported returns the reason why this program cannot load libraries, or nil if it can.
func Supported() error {
	if (runtime.GOOS == "linux" || runtime.GOOS == "darwin") && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64") {
		return errors.New("the program was built with the tag grain_nodl, and cannot load compiled code")
	}
	return fmt.Errorf("compiled code cannot be loaded on %s/%s", runtime.GOOS, runtime.GOARCH)
}

// Open fails as [Supported] does.
func Open(path string) (Library, error) { return 0, Supported() }

// Load fails as [Supported] does.
func Load(image []byte) (Library, error) { return 0, Supported() }

// LoadFile fails as [Supported] does.
func LoadFile(f *os.File) (Library, error) { return 0, Supported() }

// Func fails as [Supported] does.
func (l Library) Func(name string) (Func, error) { return 0, Supported() }

// Close fails as [Supported] does.
func (l Library) Close() error { return Supported() }

// Call panics: no Func can have been found.
func (f Func) Call(args ...uintptr) uintptr { panic(Supported()) }

func (fr *Frame) call() { fr.f.Call() }

// StackBytes returns 0.
func StackBytes() int { return 0 }

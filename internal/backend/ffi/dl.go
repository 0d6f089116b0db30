//go:build (linux || darwin) && (amd64 || arm64) && !grain_nodl

package ffi

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Supported returns the reason why this program cannot load libraries, or nil if it can.
func Supported() error { return nil }

// Open loads the library at path, or finds a bare name as the system's loader does.
func Open(path string) (Library, error) {
	runtime.LockOSThread() // dlerror reports on the calling thread
	defer runtime.UnlockOSThread()
	h, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return Library(h), err
}

// loads numbers the images. The loader takes a path that it has seen for the library that it had then,
// so no two images may ever be loaded under one name.
var loads atomic.Uint64

// Load loads a library from the bytes of its file.
func Load(image []byte) (Library, error) {
	serial := loads.Add(1)
	lib, inMemory := loadFromMemory(image, serial)
	if inMemory == nil {
		return lib, nil
	}
	lib, err := loadFromFile(image, serial)
	if err != nil {
		return 0, fmt.Errorf("loading compiled code: %w (from memory: %v)", err, inMemory)
	}
	return lib, nil
}

func openDescriptor(f *os.File, serial uint64) (Library, error) {
	// Descriptors are reused. Spelling the serial number in steps that lead nowhere makes the name unique.
	path := "/proc/self/fd/"
	for ; serial != 0; serial >>= 1 {
		path += [2]string{"/", "./"}[serial&1]
	}
	return Open(fmt.Sprint(path, f.Fd()))
}

func loadFromFile(image []byte, serial uint64) (Library, error) {
	dir, err := os.MkdirTemp("", "grain-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, fmt.Sprintf("kernel%d.so", serial))
	if err := os.WriteFile(path, image, 0o700); err != nil {
		return 0, err
	}
	return Open(path)
}

// Func finds a function by name.
func (l Library) Func(name string) (Func, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	f, err := purego.Dlsym(uintptr(l), name)
	return Func(f), err
}

// Close unloads l. None of its code may be running.
func (l Library) Close() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlclose(uintptr(l))
}

// Call calls f. A pointer converted to uintptr in the argument list stays valid until it returns.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr {
	r, _, _ := purego.SyscallN(uintptr(f), args...)
	return r
}

// StackBytes returns the size of the smallest stack that a call may run on, or 0 if that is unknown.
func StackBytes() int {
	var main unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &main) != nil {
		return 0
	}
	size := min(main.Cur, 1<<30)
	if runtime.GOOS == "darwin" { // Go's threads copy the main thread's size
		return int(size)
	}
	// Elsewhere they get the C library's default, which is as little as 128 KiB with musl.
	process := Library(purego.RTLD_DEFAULT)
	attrInit, err1 := process.Func("pthread_attr_init")
	attrSize, err2 := process.Func("pthread_attr_getstacksize")
	if err1 != nil || err2 != nil {
		return 0
	}
	var attr [16]uint64
	var others uint64
	attrInit.Call(uintptr(unsafe.Pointer(&attr)))
	attrSize.Call(uintptr(unsafe.Pointer(&attr)), uintptr(unsafe.Pointer(&others)))
	return int(min(size, others))
}

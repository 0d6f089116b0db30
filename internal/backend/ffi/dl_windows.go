//go:build (amd64 || arm64) && !grain_nodl

package ffi

import (
	"fmt"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// Open loads the library at an absolute path. It looks for a bare name only in the system's own folder, which is where drivers are:
// the usual search would also take a file that someone had left in the current folder.
func Open(path string) (Library, error) {
	search := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if filepath.IsAbs(path) {
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	h, err := windows.LoadLibraryEx(path, 0, search)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return Library(h), nil
}

// Func finds a function by name.
func (l Library) Func(name string) (Func, error) {
	f, err := windows.GetProcAddress(windows.Handle(l), name)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return Func(f), nil
}

// Close unloads l. None of its code may be running.
func (l Library) Close() error { return windows.FreeLibrary(windows.Handle(l)) }

// Call calls f. A pointer converted to uintptr in the argument list stays valid until it returns.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr {
	r, _, _ := syscall.SyscallN(uintptr(f), args...)
	return r
}

// call passes all the frame's arguments. The caller removes them, so a function may take fewer.
func (fr *Frame) call() { fr.result, _, _ = syscall.SyscallN(uintptr(fr.f), fr.args[:]...) }

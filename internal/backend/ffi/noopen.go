//go:build !((linux || darwin || windows) && (amd64 || arm64)) || grain_nodl

package ffi

// Open fails as [Supported] does.
func Open(path string) (Library, error) { return 0, Supported() }

// Func fails as [Supported] does.
func (l Library) Func(name string) (Func, error) { return 0, Supported() }

// Close fails as [Supported] does.
func (l Library) Close() error { return Supported() }

// Call panics: no Func can have been found.
func (f Func) Call(args ...uintptr) uintptr { panic(Supported()) }

func (fr *Frame) call() { fr.f.Call() }

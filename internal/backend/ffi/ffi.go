// Package ffi loads shared libraries and calls their functions, without cgo.
//
// Arguments and results are integers and pointers. C may use a Go pointer until the call returns, and must not
// store one in Go memory. With the build tag grain_nodl nothing can be loaded, and the program links statically.
package ffi

import "unsafe"

// A Library is a loaded shared library.
type Library uintptr

// A Func is a C function. It is valid until its library is closed.
type Func uintptr

// A Frame makes calls that allocate nothing. One goroutine uses it at a time.
type Frame struct {
	f      Func
	args   [8]uintptr
	result uintptr
}

// Call calls f with at most eight arguments. Unlike [Func.Call] it does nothing for pointers among them:
// the caller passes each to [Escape] afterwards.
func (fr *Frame) Call(f Func, args ...uintptr) uintptr {
	fr.f = f
	copy(fr.args[:len(args)], args)
	fr.call()
	return fr.result
}

// CString returns a copy of s that ends in a zero byte.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString returns a copy of the C string at p, which may be nil.
func GoString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// Escape puts what p points to in the heap, where it does not move, and keeps it alive until this point.
func Escape(p unsafe.Pointer) {
	if sink.never {
		sink.p = p
	}
}

var sink struct {
	never bool
	p     unsafe.Pointer
}

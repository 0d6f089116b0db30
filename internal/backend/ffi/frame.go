//go:build (linux || darwin) && (amd64 || arm64) && !grain_nodl

package ffi

import "unsafe"

// The runtime keeps this name for purego and its like. It calls the C function fn with arg, on the thread's own stack.
//
//go:linkname cgocall runtime.cgocall
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// trampoline is the address of a C function, in assembly, that makes the call in a Frame and leaves the result there.
// Purego's own fills a block for 40 arguments, and so takes twice as long.
var trampoline uintptr

func (fr *Frame) call() { cgocall(trampoline, unsafe.Pointer(fr)) }

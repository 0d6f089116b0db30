//go:build !(((linux || darwin) && (amd64 || arm64)) || (windows && amd64))

package native

import "unsafe"

// On this system [SelfTest] fails. No thread can be made and no code mapped, so nothing reaches the functions that panic.
const supported = false

type thread struct{ list list }

func newThread() (*thread, error)    { return nil, ErrUnavailable }
func mapCode(string) ([]byte, error) { return nil, ErrUnavailable }

var yieldEntry uintptr

func (*thread) free() error                       { panic(ErrUnavailable) }
func (*thread) call(*Kernel, uintptr, int, int)   { panic(ErrUnavailable) }
func (*thread) yield()                            { panic(ErrUnavailable) }
func (*thread) sleep(*uint32, uint32)             { panic(ErrUnavailable) }
func (*thread) wake(*uint32)                      { panic(ErrUnavailable) }
func unmap([]byte) error                          { panic(ErrUnavailable) }
func now() int64                                  { panic(ErrUnavailable) }
func load(*uint32) uint32                         { panic(ErrUnavailable) }
func store(*uint32, uint32)                       { panic(ErrUnavailable) }
func swap(*uint32, uint32) uint32                 { panic(ErrUnavailable) }
func compareAndSwap(*uint32, uint32, uint32) bool { panic(ErrUnavailable) }
func fence()                                      { panic(ErrUnavailable) }
func pause()                                      { panic(ErrUnavailable) }
func goroutine() unsafe.Pointer                   { panic(ErrUnavailable) }
func (*thread) leaveGo(task, stay)                { panic(ErrUnavailable) }
func (*thread) goroutine() unsafe.Pointer         { panic(ErrUnavailable) }

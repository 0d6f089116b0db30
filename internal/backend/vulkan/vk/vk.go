// Package vk has the part of Vulkan's interface that the back end uses, for machines of 64 bits.
//
// Its structures, constants and commands are generated from Khronos's registry, under their own names without the prefix:
// VK_QUEUE_COMPUTE_BIT is QueueComputeBit. To add one, use it in the back end and run go generate, with $VULKAN_SDK set.
package vk

//go:generate go run ./generate $VULKAN_SDK/share/vulkan/registry/vk.xml ..

import (
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/ffi"
)

// A Handle stands for an object of any type. Zero is none.
type Handle uintptr

// A Bool is 0 or 1.
type Bool uint32

// A Command is a function of the loader, which passes each call to the driver of its first argument.
type Command struct {
	ffi.Func
	Name string
}

// Load finds the commands of an instance, or with none those that make one. Any that is missing stays zero.
func Load(getInstanceProcAddr ffi.Func, instance Handle) {
	for _, c := range commands {
		if c.Func == 0 {
			c.Func = ffi.Func(getInstanceProcAddr.Call(uintptr(instance), uintptr(unsafe.Pointer(ffi.CString(c.Name)))))
		}
	}
}

// Try calls a command that returns a result.
//
//go:uintptrescapes
func (c *Command) Try(args ...uintptr) error { return c.check(c.Call(args...)) }

// TryIn is Try without allocation, on the terms of [ffi.Frame.Call].
func (c *Command) TryIn(frame *ffi.Frame, args ...uintptr) error {
	return c.check(frame.Call(c.Func, args...))
}

func (c *Command) check(result uintptr) error {
	if int32(result) >= 0 {
		return nil
	}
	return &Error{c.Name, int32(result)}
}

// An Error is the negative result of a command.
type Error struct {
	Command string
	Result  int32
}

func (e *Error) Error() string {
	if name, known := errorNames[e.Result]; known {
		return e.Command + ": " + name
	}
	return fmt.Sprintf("%s: Vulkan error %d", e.Command, e.Result)
}

// header is how every structure of a chain starts.
type header struct {
	sType uint32
	next  unsafe.Pointer
}

// An Extensible is a structure that can be in a chain.
type Extensible interface{ header() *header }

// Extend adds a structure to the chain of base, and returns it.
func Extend[E Extensible](base Extensible, extension E) E {
	b, e := base.header(), extension.header()
	e.next, b.next = b.next, unsafe.Pointer(e)
	return extension
}

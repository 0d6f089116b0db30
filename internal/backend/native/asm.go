//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package native

import "unsafe"

const supported = true

// yieldEntry is the address of the routine that kernels call to give up their core.
var yieldEntry uintptr

// Package sync/atomic will not do outside Go, since in a build for the race detector it calls into that.
// It also has no store that does not wait for its cache line.

// load has the order of an acquire.
//
//go:noescape
func load(p *uint32) uint32

// store has the order of a release.
//
//go:noescape
func store(p *uint32, v uint32)

//go:noescape
func swap(p *uint32, v uint32) (old uint32)

//go:noescape
func compareAndSwap(p *uint32, old, v uint32) bool

// fence orders the stores before it with the loads after it.
func fence()

// pause tells the processor that this is a spin loop.
func pause()

// goroutine returns the runtime's struct for the running goroutine.
func goroutine() unsafe.Pointer

// Package faults tests grain when things go wrong around it: memory runs out, the compiler or the cache is broken,
// signals arrive, goroutines crowd in, or a kernel is past the limits. Each must end in the right result or a clear error.
//
// The packages below test their own parts in more detail. These tests go through the public API.
package faults

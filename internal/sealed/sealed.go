// Package sealed lets a public type hold a value that this module's other packages can reach, and its users cannot.
//
// The public type embeds a [Value] under an unexported name:
//
//	type stack = sealed.Value[levels.Stack]
//	type Hierarchy struct{ stack }
//
// It so gains only unexported methods, which no other package than this can call, and only this module can import this.
// The value keeps its static type throughout, and all of it works in kernels.
package sealed

// A Value holds a T.
type Value[T any] struct{ v T }

// Seal returns v as a Value.
func Seal[T any](v T) Value[T] { return Value[T]{v} }

// Inside is [Address] for the package of the public type, which can name the embedded field. Unlike Address, it does not make s escape.
func Inside[T any](s *Value[T]) *T { return &s.v }

func (s Value[T]) open() T      { return s.v }
func (s *Value[T]) address() *T { return &s.v }

// Open returns the value that holder embeds.
func Open[T any, H interface{ open() T }](holder H) T { return holder.open() }

// Address returns the address of the value that *holder embeds.
func Address[T any, H interface{ address() *T }](holder H) *T { return holder.address() }

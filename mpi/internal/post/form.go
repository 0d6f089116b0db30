package post

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io"
	"reflect"
	"slices"
	"sync"

	"github.com/grainhpc/grain/internal/kernel/strided"
)

// A Form says what a message holds. It has no pointers, and travels in the envelope.
type Form struct {
	Call  Call
	Elem  Elem
	Shape [strided.MaxRank]int
	Rank  uint8
	Left  bool // the first index is the fastest; a receiver takes either order
}

// A Call is the collective operation that a message is part of. It is zero for any other message.
type Call struct {
	Name      Name
	Number    int64  // among the communicator's calls
	Arguments uint64 // a digest of those that all ranks must agree on
}

// A Name is the start of a string, for errors.
type Name [24]byte

// NameOf returns as much of s as fits.
func NameOf(s string) (n Name) {
	copy(n[:], s)
	return n
}

func (n Name) String() string { return string(bytes.TrimRight(n[:], "\x00")) }

// An Elem identifies a type in any process.
type Elem struct {
	Digest uint64
	Name   Name
}

var elems sync.Map // of reflect.Type to Elem

// ElemOf returns the Elem of t, which depends on its name and on its layout.
func ElemOf(t reflect.Type) Elem {
	if e, ok := elems.Load(t); ok {
		return e.(Elem)
	}
	h := fnv.New64a()
	spell(h, t)
	e := Elem{h.Sum64(), NameOf(t.String())}
	elems.Store(t, e)
	return e
}

func spell(w io.Writer, t reflect.Type) {
	fmt.Fprintln(w, t.PkgPath(), t, t.Kind(), t.Size())
	switch t.Kind() {
	case reflect.Array:
		spell(w, t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			fmt.Fprintln(w, f.Name)
			spell(w, f.Type)
		}
	}
}

// Extents returns the shape, as long as the rank.
func (f *Form) Extents() []int { return f.Shape[:f.Rank] }

// accepts returns an error unless a receiver that wants f can take got.
func (f *Form) accepts(got *Form) error {
	switch {
	case f.Call.Name != got.Call.Name || f.Call.Number != got.Call.Number:
		return fmt.Errorf("its collective call %d is %v, and this rank's call %d is %v", got.Call.Number, got.Call.Name, f.Call.Number, f.Call.Name)
	case f.Elem != got.Elem:
		return fmt.Errorf("it sent elements of type %v, and this rank wants %v", got.Elem.Name, f.Elem.Name)
	case f.Call != got.Call:
		return fmt.Errorf("it called %v with other arguments than this rank", f.Call.Name)
	case f.Shape != got.Shape && !SameShape(f.Extents(), got.Extents()):
		return fmt.Errorf("it sent a view of shape %v, and this rank wants %v", got.Extents(), f.Extents())
	}
	return nil
}

// SameShape reports whether two shapes are both empty, or equal but for extents of 1.
func SameShape(a, b []int) bool {
	squeezed := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	return slices.Contains(a, 0) && slices.Contains(b, 0) || slices.Equal(squeezed(a), squeezed(b))
}

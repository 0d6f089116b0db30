package machine

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// This file is the instructions that take a value of any type without pointers apart into its scalars:
// its numbers and bools, in the order of their addresses, with a complex number as two. Blank fields have none.

// Hash returns h mixed with the scalars of v. Values that are == give one result, which is the same on every target.
//
//grain:intrinsic
func Hash[T comparable](h uint64, v T) uint64 {
	for _, s := range scalarsOf(reflect.TypeFor[T]()) {
		bits := s.load(unsafe.Add(unsafe.Pointer(&v), s.offset))
		if s.float && bits == 1<<(8*s.size-1) { // -0
			bits = 0
		}
		h = Mix(h, bits)
	}
	return h
}

// Mix returns h mixed with one word. It is the finaliser of SplitMix64 (Steele, Lea and Flood), with Stafford's constants:
// a bijection in which every bit depends on every other. The compiler calls it by name.
func Mix(h, word uint64) uint64 {
	h ^= word
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// HashEach is [Hash] of an array that is too long for straight-line code. The compiler calls it by name.
func HashEach[T comparable](h uint64, elements []T) uint64 {
	for i := range elements {
		h = Hash(h, elements[i])
	}
	return h
}

// LoadRow returns row i of a table of T that is stored by columns of the given height.
// The column of the scalar at offset k in a T starts k × height bytes after table.
//
//grain:intrinsic
func LoadRow[T any](table *byte, height, i int) (v T) {
	for _, s := range scalarsOf(reflect.TypeFor[T]()) {
		s.move(unsafe.Add(unsafe.Pointer(&v), s.offset), s.cell(table, height, i))
	}
	return v
}

// StoreRow assigns v to a row of a table like [LoadRow]'s. Compiled, it leaves alone the cells that are seen to hold their values already.
//
//grain:intrinsic
func StoreRow[T any](table *byte, height, i int, v T) {
	for _, s := range scalarsOf(reflect.TypeFor[T]()) {
		s.move(s.cell(table, height, i), unsafe.Add(unsafe.Pointer(&v), s.offset))
	}
}

// Worker returns the number of the host's worker that runs the caller, which is below the space's concurrency.
// No other code of the launch with that number runs at the same time, not even another lane. It needs Compiled() && !OnDevice().
//
//grain:intrinsic
func Worker() int { panic("grain: plain Go does not number its workers") }

// A scalar is one of those in a type.
type scalar struct {
	offset, size int
	float        bool
}

func (s scalar) cell(table *byte, height, i int) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(table), s.offset*height+i*s.size)
}

func (s scalar) move(to, from unsafe.Pointer) {
	copy(unsafe.Slice((*byte)(to), s.size), unsafe.Slice((*byte)(from), s.size))
}

// load returns the bits at p, extended with zeros.
func (s scalar) load(p unsafe.Pointer) uint64 {
	switch s.size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

var scalarLists sync.Map // from reflect.Type to []scalar

func scalarsOf(t reflect.Type) []scalar {
	list, ok := scalarLists.Load(t)
	if !ok {
		list, _ = scalarLists.LoadOrStore(t, appendScalars(nil, t, 0))
	}
	return list.([]scalar)
}

func appendScalars(list []scalar, t reflect.Type, offset int) []scalar {
	size := int(t.Size())
	switch kind := t.Kind(); {
	case size == 0:
	case kind == reflect.Array:
		for i := range t.Len() {
			list = appendScalars(list, t.Elem(), offset+i*size/t.Len())
		}
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" {
				list = appendScalars(list, f.Type, offset+int(f.Offset))
			}
		}
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		list = append(list, scalar{offset, size / 2, true}, scalar{offset + size/2, size / 2, true})
	default:
		list = append(list, scalar{offset, size, kind == reflect.Float32 || kind == reflect.Float64})
	}
	return list
}

// HasScalar reports whether a T has a scalar of the given size at an offset.
func HasScalar[T any](offset, size int) bool {
	return slices.ContainsFunc(scalarsOf(reflect.TypeFor[T]()), func(s scalar) bool { return s.offset == offset && s.size == size })
}

// FloatSize returns the size of the narrowest float among the scalars of a T, or 0 if there is none. It is not for kernels.
func FloatSize[T any]() (size int) {
	for _, s := range scalarsOf(reflect.TypeFor[T]()) {
		if s.float && (size == 0 || s.size < size) {
			size = s.size
		}
	}
	return size
}

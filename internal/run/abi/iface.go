package abi

import (
	"reflect"
	"unsafe"
)

// From the runtime's internal/abi.
const (
	itabTypeOffset  = wordSize // ITab.Type
	typeFlagsOffset = 20       // Type.TFlag
	directFlag      = 1 << 5   // TFlagDirectIface
)

// InterfaceType returns the dynamic type of an interface value, given its first word, and whether the
// interface type has no methods. The type is nil for a nil interface. If direct is set, the second
// word is the value itself; otherwise it points to the value.
func InterfaceType(word unsafe.Pointer, empty bool) (t reflect.Type, direct bool) {
	if word == nil {
		return nil, false
	}
	if !empty {
		word = *(*unsafe.Pointer)(unsafe.Add(word, itabTypeOffset))
	}
	return typeAt(uintptr(word)), *(*uint8)(unsafe.Add(word, typeFlagsOffset))&directFlag != 0
}

// typeAt returns the type whose descriptor is at an address. Descriptors never move, and are never freed.
func typeAt(descriptor uintptr) reflect.Type {
	var x any
	*(*uintptr)(unsafe.Pointer(&x)) = descriptor
	return reflect.TypeOf(x)
}

package machine

import (
	"reflect"
	"unsafe"
)

// A Word is a type that the hardware updates atomically.
type Word interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// An AtomicOp says how [Fetch] combines.
type AtomicOp int

// Min and Max are Go's, which pass NaN on. And, Or and Xor are for integers.
const (
	Add AtomicOp = iota
	Min
	Max
	And
	Or
	Xor
	Swap
)

// Fetch replaces *p by its combination with v, atomically and with relaxed order, and returns the old value.
// The op is a constant. T is a [Word]; it is not constrained so that code for any type can call this under a test of [IsWord].
//
//grain:intrinsic
func Fetch[T any](op AtomicOp, p *T, v T) (old T) {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Float32:
		return fetchAs(op, p, v, combine[float32])
	case reflect.Float64:
		return fetchAs(op, p, v, combine[float64])
	case reflect.Int32:
		return fetchAs(op, p, v, combineInteger[int32])
	case reflect.Uint32:
		return fetchAs(op, p, v, combineInteger[uint32])
	case reflect.Int, reflect.Int64:
		return fetchAs(op, p, v, combineInteger[int64])
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return fetchAs(op, p, v, combineInteger[uint64])
	}
	panic(notWord)
}

// CompareAndSwap stores new if *p has the bits of old, with relaxed order, and returns what *p held. T is a [Word].
//
//grain:intrinsic
func CompareAndSwap[T any](p *T, old, new T) (found T) {
	for !swapBits(p, bitsOf(old), bitsOf(new)) {
		if bits := loadBits(p); bits != bitsOf(old) {
			return fromBits[T](bits)
		}
	}
	return old
}

// An Order is the constant memory order of an atomic load or store.
type Order int

// Acquire is for loads, Release for stores.
const (
	Relaxed Order = iota
	Acquire
	Release
)

// Load reads *p atomically. T is a [Word].
//
//grain:intrinsic
func Load[T any](p *T, order Order) T { return fromBits[T](loadBits(p)) }

// Store writes *p atomically. T is a [Word].
//
//grain:intrinsic
func Store[T any](p *T, v T, order Order) { storeBits(p, bitsOf(v)) }

// A Pair is 16 bytes, aligned to 16, that CUDA moves in one access.
// One thread writes it, and A is below 2³² and differs in each write.
type Pair struct{ A, B uint64 }

// LoadPair is a relaxed atomic load of both words. It needs warps, and the feature Progress.
//
//grain:intrinsic
func LoadPair(p *Pair) Pair { panic(hostOnly) }

// StorePair is a relaxed atomic store of both words. It needs the same.
//
//grain:intrinsic
func StorePair(p *Pair, v Pair) { panic(hostOnly) }

// Fence orders the caller's memory accesses for every thread of the device.
//
//grain:intrinsic
func Fence() {} // Go's atomics are sequentially consistent, so in plain Go they order everything already

// IsWord is the constant that says whether T is a [Word].
//
//grain:intrinsic
func IsWord[T any]() bool {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint, reflect.Uint32, reflect.Uint64, reflect.Uintptr,
		reflect.Float32, reflect.Float64:
		return true
	}
	return false
}

// LockCount is the length of the table of [Locks].
const LockCount = 1 << 12

// Locks returns the device's table of uint32 spin locks. They start at zero, are odd while held,
// and are never held across anything that can fail, so nothing needs to reset them.
//
//grain:intrinsic
func Locks() Address { return Address{P: unsafe.Pointer(&locks)} }

var locks [LockCount]uint32

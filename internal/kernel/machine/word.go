package machine

import (
	"sync/atomic"
	"unsafe"
)

// This file is the plain Go behind the atomic instructions. It handles a word of either size as its bits in a uint64.

const notWord = "grain: an atomic instruction on a type that is not a word"

func narrow[T any]() bool {
	var x T
	return unsafe.Sizeof(x) == 4
}

func bitsOf[T any](x T) uint64 {
	if narrow[T]() {
		return uint64(*(*uint32)(unsafe.Pointer(&x)))
	}
	return *(*uint64)(unsafe.Pointer(&x))
}

func fromBits[T any](bits uint64) T {
	if narrow[T]() {
		low := uint32(bits)
		return *(*T)(unsafe.Pointer(&low))
	}
	return *(*T)(unsafe.Pointer(&bits))
}

func loadBits[T any](p *T) uint64 {
	if narrow[T]() {
		return uint64(atomic.LoadUint32((*uint32)(unsafe.Pointer(p))))
	}
	return atomic.LoadUint64((*uint64)(unsafe.Pointer(p)))
}

func storeBits[T any](p *T, bits uint64) {
	if narrow[T]() {
		atomic.StoreUint32((*uint32)(unsafe.Pointer(p)), uint32(bits))
	} else {
		atomic.StoreUint64((*uint64)(unsafe.Pointer(p)), bits)
	}
}

func swapBits[T any](p *T, old, new uint64) bool {
	if narrow[T]() {
		return atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(p)), uint32(old), uint32(new))
	}
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer(p)), old, new)
}

// fetchAs is [Fetch] for a T that is laid out as W.
func fetchAs[T any, W Word](op AtomicOp, p *T, v T, combine func(op AtomicOp, a, b W) W) T {
	operand := fromBits[W](bitsOf(v))
	for {
		old := loadBits(p)
		if swapBits(p, old, bitsOf(combine(op, fromBits[W](old), operand))) {
			return fromBits[T](old)
		}
	}
}

func combine[W Word](op AtomicOp, a, b W) W {
	switch op {
	case Add:
		return a + b
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Swap:
		return b
	}
	panic("grain: a bitwise atomic instruction on a float")
}

func combineInteger[W int32 | uint32 | int64 | uint64](op AtomicOp, a, b W) W {
	switch op {
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	}
	return combine(op, a, b)
}

package sorting

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/grainhpc/grain/hint"
)

// A coding says how the bits of a key are ordered. K is a number, since a view cannot hold strings.
type coding[K any] struct {
	sign     uint64 // the key's top bit, or 0 if it is unsigned
	mantissa uint64 // the bits of a float's fraction, or 0 for an integer
}

func codingOf[K any]() coding[K] {
	switch reflect.TypeFor[K]().Kind() {
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return coding[K]{sign: 1 << uint(8*sizeOf[K]()-1)}
	case reflect.Float32:
		return coding[K]{1 << 31, 1<<23 - 1}
	case reflect.Float64:
		return coding[K]{1 << 63, 1<<52 - 1}
	}
	return coding[K]{}
}

// image returns an unsigned integer, no wider than key, that is ordered as cmp.Compare orders keys. Those that compare equal
// have one image: both zeros, and all NaNs. So there is no way back from it, and the sorts move the keys themselves.
func (c coding[K]) image(key K) uint64 {
	sign, mantissa := hint.Const(c.sign), hint.Const(c.mantissa)
	switch p := unsafe.Pointer(&key); sizeOf[K]() {
	case 1:
		return uint64(*(*uint8)(p) ^ uint8(sign))
	case 2:
		return uint64(*(*uint16)(p) ^ uint16(sign))
	case 4:
		return uint64(imageOf(*(*uint32)(p), uint32(sign), uint32(mantissa)))
	default:
		return imageOf(*(*uint64)(p), sign, mantissa)
	}
}

func imageOf[U uint32 | uint64](bits, sign, mantissa U) U {
	if mantissa == 0 {
		return bits ^ sign
	}
	if bits&sign != 0 {
		bits = sign - bits // minus the magnitude
	}
	// This takes +Inf to the greatest image, so the NaNs beyond it wrap round to join those below −Inf.
	return max(bits+sign+mantissa, 2*mantissa)
}

// last returns the key whose image is the greatest that its size allows.
func (c coding[K]) last() (key K) {
	bits := ^(hint.Const(c.sign) | hint.Const(c.mantissa))
	switch p := unsafe.Pointer(&key); sizeOf[K]() {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
	return key
}

// radixSort sorts keys as cmp.Compare orders them.
func radixSort[K cmp.Ordered, V any](s Sorter, data pairs[K, V]) error {
	// The host's radix sort chooses its launches by the keys that it finds, which a recording cannot. Both sorts are stable, and so agree.
	// A device's needs a thread for each value of a digit.
	if s.device && (data.len() <= s.fewKeys || s.has.TeamThreads < radix) || !s.device && s.space.IsRecorder() {
		return mergeSort(s, data, ascending[K]())
	}
	return withSpare(s, data.len(), func(spare pairs[K, V]) error {
		if s.device {
			return onesweep(s, codingOf[K](), data, spare)
		}
		return hostRadix[K, V]{codingOf[K](), data, spare}.sort(s)
	})
}

package sorting

import (
	"cmp"
	"reflect"

	"github.com/grainhpc/grain/internal/machine"
)

// A word holds the bits of a key. Radix sorts see nothing else, so all key types of one size share their code.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

// A coding says how the bits of a key are ordered.
type coding[U word] struct {
	sign     U // the top bit, or 0 for an unsigned key
	mantissa U // the bits of a float's fraction, or 0 for an integer
}

func codingOf[U word](kind reflect.Kind) (c coding[U]) {
	top := ^(^U(0) >> 1)
	exponent32, exponent64 := 8, 11 // bits
	switch kind {
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		c.sign = top
	case reflect.Float32:
		c.sign, c.mantissa = top, ^U(0)>>(1+exponent32)
	case reflect.Float64:
		c.sign, c.mantissa = top, ^U(0)>>(1+exponent64)
	}
	return c
}

// image returns an unsigned integer that is ordered as cmp.Compare orders key. Keys that compare equal have one image:
// both zeros, and all NaNs. So there is no way back from it, and the sorts move the keys themselves.
func (c coding[U]) image(key U) U {
	sign, mantissa := machine.Const(c.sign), machine.Const(c.mantissa)
	if mantissa == 0 {
		return key ^ sign
	}
	if key&sign != 0 {
		key = sign - key // minus the magnitude
	}
	// This takes +Inf to the greatest image, so the NaNs beyond it wrap round to join those below −Inf.
	return max(key+sign+mantissa, 2*mantissa)
}

// last returns the key whose image has every bit set.
func (c coding[U]) last() U { return ^(machine.Const(c.sign) | machine.Const(c.mantissa)) }

func (c coding[U]) order() order[U] { return func(a, b U) bool { return c.image(a) < c.image(b) } }

// byValue sorts keys as cmp.Compare orders them. They are numbers, since a view cannot hold strings.
func byValue[K cmp.Ordered, V any](s Sorter, data pairs[K, V]) error {
	switch sizeOf[K]() {
	case 1:
		return radixSort[uint8](s, data)
	case 2:
		return radixSort[uint16](s, data)
	case 4:
		return radixSort[uint32](s, data)
	}
	return radixSort[uint64](s, data)
}

func radixSort[U word, K, V any](s Sorter, typed pairs[K, V]) error {
	c := codingOf[U](reflect.TypeFor[K]().Kind())
	data := pairs[U, V]{columnOf[U](typed.keys.a.Window()), typed.values}
	if s.device && data.len() <= s.fewKeys {
		return mergeSort(s, data, c.order())
	}
	return withSpare(s, data.len(), func(spare pairs[U, V]) error {
		if s.device {
			return onesweep(s, c, data, spare)
		}
		return hostRadix[U, V]{c, data, spare}.sort(s, false)
	})
}

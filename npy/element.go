package npy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// An element is a Go type as NumPy describes it.
type element struct {
	typ   reflect.Type
	item  reflect.Type // typ without the arrays around it
	dtype string       // of item, as a header spells it: '<f8', or a list of fields
	shape []int        // the lengths of those arrays
}

func elementOf(t reflect.Type) (e element, err error) {
	for e.typ = t; t.Kind() == reflect.Array; t = t.Elem() {
		e.shape = append(e.shape, t.Len())
	}
	e.item = t
	var code byte
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		code = 'b'
	case reflect.Int <= kind && kind <= reflect.Int64:
		code = 'i'
	case reflect.Uint <= kind && kind <= reflect.Uintptr:
		code = 'u'
	case kind == reflect.Float32 || kind == reflect.Float64:
		code = 'f'
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		code = 'c'
	case kind == reflect.Struct:
		e.dtype, err = fieldsOf(t)
		return e, err
	default:
		return e, fmt.Errorf("NumPy has no type for %v", t)
	}
	order, _ := byteOrders()
	if t.Size() == 1 {
		order = '|'
	}
	e.dtype = fmt.Sprintf("'%c%c%d'", order, code, t.Size())
	return e, nil
}

// fieldsOf spells padding, and fields named _, as NumPy does: as void fields with no name.
func fieldsOf(t reflect.Type) (string, error) {
	var fields []string
	var end uintptr
	padTo := func(offset uintptr) {
		if offset > end {
			fields = append(fields, fmt.Sprintf("('', '|V%d')", offset-end))
		}
	}
	for f := range t.Fields() {
		if f.Name == "_" {
			continue
		}
		e, err := elementOf(f.Type)
		if err != nil {
			return "", err
		}
		if e.shape != nil {
			e.dtype += ", " + tuple(e.shape)
		}
		padTo(f.Offset)
		fields, end = append(fields, fmt.Sprintf("('%s', %s)", f.Name, e.dtype)), f.Offset+f.Type.Size()
	}
	padTo(t.Size())
	return "[" + strings.Join(fields, ", ") + "]", nil
}

func byteOrders() (native, foreign byte) {
	if cpu.IsBigEndian {
		return '>', '<'
	}
	return '<', '>'
}

// match returns an error unless a file's dtype is that of e. It reports whether the bytes are in the other order.
func (e element) match(dtype string) (swapped bool, err error) {
	_, foreign := byteOrders()
	if e.item.Kind() != reflect.Struct {
		if len(dtype) > 2 && strings.IndexByte("<>=|", dtype[1]) >= 0 && dtype[2:] == e.dtype[2:] {
			return dtype[1] == foreign, nil
		}
	} else if strings.Contains(dtype, "'"+string(foreign)) {
		return false, fmt.Errorf("the dtype %.200s has fields in the other byte order (%c), which is read only for plain numbers", dtype, foreign)
	} else if sameFields(dtype, e.dtype) {
		return false, nil
	}
	return false, fmt.Errorf("the dtype is %.200s, but %v needs %s", dtype, e.typ, e.dtype)
}

// sameFields ignores the case of names, since Go's are mostly capitals. That of a type's code matters: 'U1' is text.
func sameFields(a, b string) bool {
	return slices.EqualFunc(strings.Split(a, "'"), strings.Split(b, "'"), func(x, y string) bool {
		return x == y || strings.EqualFold(x, y) && !strings.ContainsAny(y, "<>|")
	})
}

// decode makes Go values of the items that a file holds.
func (e element) decode(data []byte, swapped bool) {
	size := int(e.item.Size())
	if swapped {
		if kind := e.item.Kind(); kind == reflect.Complex64 || kind == reflect.Complex128 {
			size /= 2
		}
		for number := range slices.Chunk(data, size) {
			slices.Reverse(number)
		}
	}
	// NumPy takes any byte but 0 as true. Go's bool must be 0 or 1.
	if len(data) > 0 {
		eachBool(e.item, 0, func(offset int) {
			for i := offset; i < len(data); i += size {
				data[i] = min(data[i], 1)
			}
		})
	}
}

// eachBool calls f with the offset of each bool in a t that is at the given offset.
func eachBool(t reflect.Type, offset int, f func(offset int)) {
	switch t.Kind() {
	case reflect.Bool:
		f(offset)
	case reflect.Array:
		for i := range t.Len() {
			eachBool(t.Elem(), offset+i*int(t.Elem().Size()), f)
		}
	case reflect.Struct:
		for field := range t.Fields() {
			eachBool(field.Type, offset+int(field.Offset), f)
		}
	}
}

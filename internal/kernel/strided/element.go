package strided

import (
	"fmt"
	"reflect"
)

// CheckElement returns an error unless t can be the type of a view's elements.
func CheckElement(t reflect.Type) error {
	if HasPointers(t) {
		return fmt.Errorf("the element type %v holds pointers", t)
	}
	return nil
}

// HasPointers reports whether a value of type t holds any.
func HasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && HasPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if HasPointers(f.Type) {
				return true
			}
		}
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map, reflect.Pointer, reflect.Slice, reflect.String, reflect.UnsafePointer:
		return true
	}
	return false
}

package abi

import (
	"iter"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// An entry says what the runtime does not know of a symbol. Package toolexec puts a table of them in each object file.
// Where the linker has dropped a symbol, its address is zero or that of a function of the runtime.
type entry struct {
	symbol uintptr
	object uintptr // the type of a function's closure objects, or else
	note   *byte   // the name of a dictionary or a local type, or a mark that a function's own code has
}

// entries returns a node's table, which is a pointer to the end of the entries and then those.
// It is larger than the variable that the compiler thinks it is.
//
//go:nocheckptr
func (n *node) entries() []entry {
	if n.table == nil {
		return nil
	}
	head := reflect.ValueOf(n.table).UnsafePointer()
	first := unsafe.Add(head, unsafe.Sizeof(head))
	return unsafe.Slice((*entry)(first), (*(*uintptr)(head)-uintptr(first))/unsafe.Sizeof(entry{}))
}

//go:nocheckptr
func (e *entry) text() string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(e.note), n)) != 0 {
		n++
	}
	return unsafe.String(e.note, n)
}

// entriesOf yields those of a symbol. Several packages may have made it, and have their own.
func entriesOf(symbol uintptr) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, path := range paths() {
			for _, e := range packages()[path].entries() {
				if e.symbol == symbol && !yield(e) {
					return
				}
			}
		}
	}
}

// notes returns the distinct notes of the symbols at an address.
func notes(symbol uintptr) (list []string) {
	for e := range entriesOf(symbol) {
		if e.note != nil && !slices.Contains(list, e.text()) {
			list = append(list, e.text())
		}
	}
	return list
}

// objectTypes returns the distinct types of the closure objects that a function is given.
// The linker merges the inlined copies of a literal if their code is equal, so there may be several.
func objectTypes(code uintptr) (list []reflect.Type) {
	for e := range entriesOf(code) {
		if e.object != 0 && runtime.FuncForPC(e.object) == nil && !slices.Contains(list, typeAt(e.object)) {
			list = append(list, typeAt(e.object))
		}
	}
	return list
}

// TypeName returns the name by which the linker knows a named type. Unlike reflect's, that tells apart
// the types of one name that are declared in functions.
func TypeName(t reflect.Type) string {
	name, known := typeNames.Load(t)
	if !known {
		name = findTypeName(t)
		typeNames.Store(t, name)
	}
	return name.(string)
}

// typeNames saves searching every table again for the types that each launch has.
var typeNames sync.Map

func findTypeName(t reflect.Type) string {
	for _, note := range notes(uintptr(reflect.ValueOf(t).UnsafePointer())) {
		if !isDictionary(note) { // an empty one may have the same address
			return note
		}
	}
	if t.PkgPath() == "" {
		return t.Name()
	}
	_, name, _ := strings.Cut(t.String(), ".") // Name mistakes a bracket in a field's tag for one of its own
	return prefix(t.PkgPath()) + "." + name
}

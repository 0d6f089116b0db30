package abi

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/grainhpc/grain/internal/ir"
)

const (
	wordSize = 8

	// Offsets in the closure object of a tagged literal.
	magicOffset    = 1 * wordSize
	tagOffset      = 2 * wordSize
	capturesOffset = 4 * wordSize

	// maxByValue is the size of the largest variable that cmd/compile/internal/escape captures by value.
	maxByValue = 128
)

// load reads a word of a closure object. The word after the code pointer can always be read: an object with
// captures is padded to hold it, and one without lies in the linker's table of them, amid other read-only data.
//
//go:nocheckptr
//go:norace
func load(closure unsafe.Pointer, offset int) uintptr {
	return *(*uintptr)(unsafe.Add(closure, offset))
}

func isTagged(closure unsafe.Pointer) bool { return load(closure, magicOffset) == ir.HeadMagic }

// Identity returns a word that stands for the code and type arguments of closure, the non-nil word of a func value.
// Closures of equal identity have equal results from [Describe].
func Identity(closure unsafe.Pointer) uintptr {
	if isTagged(closure) {
		return load(closure, tagOffset)
	}
	return load(closure, 0)
}

// A Closure says which function a func value runs.
type Closure struct {
	Unit     *Unit
	Func     *ir.Func
	TypeArgs []reflect.Type

	// Bound marks a method value. Its object holds Func's first parameter, by value, after the code pointer.
	Bound bool

	tagged bool
}

// Describe finds the IR of closure, the non-nil word of a func value.
// If the function was refused, or has no IR, the error is an [*ir.Refusal].
func Describe(closure unsafe.Pointer) (*Closure, error) {
	if !isTagged(closure) {
		return describeCode(load(closure, 0))
	}
	key, typeArgs := readTag(closure)
	path, name, _ := strings.Cut(key, " ")
	u, err := Lookup(path)
	if err != nil {
		return nil, err
	}
	if u == nil || u.Func(name) == nil {
		return nil, fmt.Errorf("grain: a closure is tagged %q, which this binary has no IR for", key)
	}
	return &Closure{Unit: u, Func: u.Func(name), TypeArgs: typeArgs, tagged: true}, nil
}

func readTag(closure unsafe.Pointer) (key string, typeArgs []reflect.Type) {
	field := typeAt(load(closure, tagOffset)).Elem().Field(0)
	for arg := range field.Type.Fields() {
		typeArgs = append(typeArgs, arg.Type.Elem())
	}
	return field.Tag.Get(ir.TagKey), typeArgs
}

// A Size is the size and alignment of a type.
type Size struct{ Bytes, Align int }

// A Slot is where a closure object keeps a capture.
type Slot struct {
	Offset   int
	Indirect bool // the object holds the variable's address
}

// Layout returns the slot of each of c.Func's captures, given the sizes of their types, and checks the
// result against closure, which c describes. For a Bound closure the one capture is the receiver.
func (c *Closure) Layout(closure unsafe.Pointer, captures []Size) ([]Slot, error) {
	if c.Bound && len(captures) == 1 {
		return []Slot{{Offset: wordSize}}, nil
	}
	if len(captures) != c.Func.Captures {
		return nil, fmt.Errorf("grain: %s has %d captures, not %d", c.Func.Name, c.Func.Captures, len(captures))
	}
	if !c.tagged {
		return nil, nil
	}
	slots := make([]Slot, len(captures))
	offset := capturesOffset
	for i, size := range captures {
		if c.Func.Vars[i].Shared || size.Bytes > maxByValue {
			slots[i].Indirect, size = true, Size{wordSize, wordSize}
		}
		slots[i].Offset = roundUp(offset, size.Align)
		offset = slots[i].Offset + size.Bytes
	}
	if load(closure, roundUp(offset, wordSize)) != ir.TailMagic {
		return nil, fmt.Errorf("grain: %s laid out the captures of %s in a way that grain does not know", runtime.Version(), c.Func.Name)
	}
	return slots, nil
}

func roundUp(n, align int) int {
	align = max(align, 1)
	return (n + align - 1) / align * align
}

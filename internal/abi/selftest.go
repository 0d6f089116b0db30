package abi

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/ir"
)

// SelfTest checks what this package assumes of the toolchain, on values of its own.
func SelfTest() error {
	for _, test := range []struct {
		what string
		ok   func() bool
	}{
		{"interfaces", knownInterfaces},
		{"closures", knownClosures[int16]},
		{"method values", knownMethodValues},
	} {
		if !test.ok() {
			return fmt.Errorf("grain: %s (%s) lays out %s in a way that this version of grain does not know: update grain, or build with Go 1.26",
				runtime.Version(), runtime.Compiler, test.what)
		}
	}
	return nil
}

// firstWord returns the first word of a func or interface value.
func firstWord[T any](x T) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&x)) }

type probe struct{ a, b int }

func (p probe) sum() int { return p.a + p.b }

func knownInterfaces() bool {
	value, valueIsDirect := InterfaceType(firstWord[interface{ sum() int }](probe{}), false)
	pointer, pointerIsDirect := InterfaceType(firstWord[any](new(probe)), true)
	return value == reflect.TypeFor[probe]() && !valueIsDirect && pointer == reflect.TypeFor[*probe]() && pointerIsDirect
}

// knownClosures tags a literal as package toolexec would, with each kind of capture.
func knownClosures[T int16]() bool {
	var tag *struct {
		_ struct{ _ *T } `grain:"self test"`
	}
	head := struct {
		magic uint64
		tag   any
	}{ir.HeadMagic, tag}
	tail := uint64(ir.TailMagic)

	small, empty, generic, shared := int8(1), struct{}{}, T(2), int32(3)
	largest, tooLarge := [maxByValue]byte{4}, [maxByValue + 1]byte{5}
	closure := firstWord(func() {
		_ = head
		_ = small
		_ = empty
		_ = generic
		_ = &shared
		_ = largest
		_ = tooLarge
		_ = tail
	})
	if !isTagged(closure) {
		return false
	}
	if key, typeArgs := readTag(closure); key != "self test" || !slices.Equal(typeArgs, []reflect.Type{reflect.TypeFor[T]()}) {
		return false
	}
	c := Closure{tagged: true, Func: &ir.Func{Captures: 6, Vars: []ir.Var{3: {Shared: true}, 5: {}}}}
	slots, err := c.Layout(closure, []Size{{1, 1}, {0, 1}, {2, 2}, {4, 4}, {maxByValue, 1}, {maxByValue + 1, 1}})
	return err == nil &&
		holds(closure, slots[0], small) && holds(closure, slots[2], generic) && holds(closure, slots[3], &shared) &&
		holds(closure, slots[4], largest) && holds(closure, slots[5], tooLarge)
}

// holds reports whether a slot has the value want. A pointer is compared with the slot itself.
func holds[T comparable](closure unsafe.Pointer, s Slot, want T) bool {
	p := unsafe.Add(closure, s.Offset)
	if s.Indirect && reflect.TypeFor[T]().Kind() != reflect.Pointer {
		p = *(*unsafe.Pointer)(p)
	}
	return *(*T)(p) == want
}

func knownMethodValues() bool {
	p := probe{6, 7}
	closure := firstWord(p.sum)
	s := symbolAt(Identity(closure))
	return s.path == ir.Registry && s.name == "probe.sum-fm" && holds(closure, Slot{Offset: wordSize}, p)
}

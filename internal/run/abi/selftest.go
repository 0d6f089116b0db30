package abi

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/ir"
)

// SelfTest checks what this package assumes of the toolchain, on values of its own. The binary must be [Enabled].
func SelfTest() error {
	if root.version != ir.Version {
		return fmt.Errorf("grain: the grain tool that built this program is not of the version of the library: build with the module's own, %q", "go tool grain")
	}
	if _, err := Lookup(ir.Module + "/internal/run/abi"); err != nil {
		return err
	}
	for _, test := range []struct {
		what string
		ok   func() bool
	}{
		{"interfaces", knownInterfaces},
		{"captures", knownCaptures},
		{"generic code", knownDictionaries[int16]},
		{"literals that share a line", knownMarks},
		{"method values", knownMethodValues},
	} {
		if !test.ok() {
			return fmt.Errorf("grain: %s (%s) compiles %s in a way that this version of grain does not know: update grain, or build with Go 1.27",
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

// escaped puts on the heap what it is given, as a launch does.
var escaped func() int

// described returns the description of f and its object, or nil.
func described(f func() int) (*Closure, unsafe.Pointer) {
	escaped = f
	c, _ := Describe(firstWord(escaped))
	return c, firstWord(f)
}

// intIn returns the int that a slot holds.
func intIn(object unsafe.Pointer, s *Slot) int {
	p := unsafe.Add(object, s.Offset)
	if s.Indirect {
		p = *(*unsafe.Pointer)(p)
	}
	return *(*int)(p)
}

// knownCaptures checks the order of captures that have one type, where nothing else would show a mistake.
// The variable whose name is the letter x holds x.
func knownCaptures() bool {
	const debug = false
	var table [128]int
	a, b, c, d, e, f, g, h, i, j, k, z := 0, int('b'), int('c'), int('d'), int('e'), int('f'), int('g'), int('h'), int('i'), int('j'), int('k'), 0
	closure, object := described(func() int {
		if debug && z > 0 {
			return k + z
		}
		switch {
		case debug:
			return j
		}
		own := table
		own[i] = h
		for n := 0; n < g; n += f {
			own[e] = probe{b: d, a: c}.sum() + func() int { return b }()
		}
		for own[a] = range slices.Values(own[j:]) {
		}
		return own[k]
	})
	a = 'a'
	if closure == nil {
		return false
	}
	for n, s := range closure.Captures {
		switch name := closure.Func.Vars[n].Name; {
		case (s == nil) != (name == "z"), len(name) == 1 && s != nil && intIn(object, s) != int(name[0]):
			return false
		}
	}
	return true
}

func knownDictionaries[T int16]() bool {
	x := T(7)
	c, _ := described(func() int { return int(x) })
	return c != nil && slices.Equal(c.TypeArgs, []string{"int16"})
}

func knownMarks() bool {
	_, second := func() int { return 1 }, func() int { return 2 }
	c, _ := described(second)
	return c != nil && c.Func.Name == "knownMarks.func2"
}

func knownMethodValues() bool {
	c, object := described(probe{6, 7}.sum)
	return c != nil && c.Method == ir.Module+"/internal/run/abi.sum" && c.Receiver.Type == reflect.TypeFor[probe]() && intIn(object, c.Receiver) == 6
}

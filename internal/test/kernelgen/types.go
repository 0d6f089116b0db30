package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// A typ is the name of a scalar type.
type typ string

// generic is a helper's type parameter, which is any integer.
const generic typ = "T"

var (
	integers = []typ{"int", "int8", "int16", "int32", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "Word"}
	scalars  = append([]typ{"bool", "bool", "float32", "float32", "float64", "float64", "float64", "complex128"}, integers[:5]...)
)

func (t typ) isInteger() bool { return t == generic || slices.Contains(integers, t) }
func (t typ) isFloat() bool   { return strings.HasPrefix(string(t), "float") }
func (t typ) isSigned() bool  { return strings.HasPrefix(string(t), "int") }

// bits returns how many bits of an integer type its constants may use.
func (t typ) bits() int {
	switch strings.TrimLeft(string(t), "uint") {
	case "T":
		return 7
	case "8":
		return 8
	case "16", "Word":
		return 16
	case "32":
		return 32
	}
	return 64
}

func (g *generator) someType() typ {
	if g.oneIn(6) {
		return pick(g, integers...)
	}
	return pick(g, g.types...)
}

func (g *generator) someInteger() typ {
	if t := g.someType(); t.isInteger() {
		return t
	}
	return "int"
}

// someNumber returns a type that is ordered.
func (g *generator) someNumber() typ {
	if t := g.someType(); t.isInteger() || t.isFloat() {
		return t
	}
	return "int"
}

// literal returns an untyped constant that fits t: often small, and often next to a power of two.
func (g *generator) literal(t typ) string {
	switch {
	case t == "bool":
		return pick(g, "true", "false")
	case !t.isInteger():
		return pick(g, "0", "1", "(-1)", "2", "0.5", "0.1", "(-3.75)", "Tiny", "1e30", "16777217")
	}
	x := uint64(g.IntN(10))
	switch g.IntN(8) {
	case 0:
		x = g.Uint64()
	case 1, 2:
		x = 1<<pick(g, g.IntN(8), 7, 8, 15, 16, 31, 32, t.bits()-1) + uint64(g.IntN(4)-2)
	case 3:
		x = -x
	}
	spare := 64 - t.bits()
	if signed := int64(x) << spare >> spare; t.isSigned() && signed < 0 {
		return fmt.Sprintf("(%d)", signed)
	}
	return fmt.Sprint(x << spare >> spare)
}

func (g *generator) nonZero(t typ) string {
	for {
		if c := g.literal(t); c != "0" {
			return c
		}
	}
}

// convert returns x, which is no constant, as another type. It uses only conversions that Go defines for every value.
func convert(to, from typ, x string) string {
	switch {
	case to == from:
		return x
	case from == "complex128":
		return convert(to, "float64", fmt.Sprintf("imag(%s)", x))
	case to == "complex128":
		return fmt.Sprintf("complex(2, %s)", convert("float64", from, x))
	case from == "bool":
		return convert(to, "int", fmt.Sprintf("Bit(%s)", x))
	case to == "bool":
		return fmt.Sprintf("(%s > 3)", x)
	case from.isFloat() && to.isInteger():
		return convert(to, "int", fmt.Sprintf("Truncate(%s)", x))
	}
	return fmt.Sprintf("%s(%s)", to, x)
}

// digest returns an int that depends on every bit of x.
func digest(t typ, x string) string {
	switch {
	case t == "complex128":
		return fmt.Sprintf("Bits(real(%s)) + 3*Bits(imag(%[1]s))", x)
	case t.isFloat():
		return fmt.Sprintf("Bits(%s)", convert("float64", t, x))
	}
	return convert("int", t, x)
}

// Package recipe makes a Go value on the host from the numbers that a failed kernel has reported.
//
// A kernel has no heap, and formats nothing. For the operand of a panic, the specialiser writes a [Recipe] that says which numbers make
// which part of the value, and which calls of package fmt are still to be made. So a kernel that does not fail does none of that work.
package recipe

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// A Recipe is that of an interface value.
type Recipe struct {
	Value Part
	Words []Source
}

// A Source says where a word comes from.
type Source struct {
	From  Origin
	Value uint64 // the bits of a Constant, and otherwise the place among the operands or the coordinates
}

// An Origin is a kind of [Source].
type Origin uint8

const (
	Constant Origin = iota
	Operand
	Coordinate
)

// Make returns the value, given the operands of the check, the point, and the pointers that were kept from the launch.
// It reports false if the value has a part that the kernel has left out, other than among the arguments of package fmt.
func (r *Recipe) Make(operands []uint64, point []int, kept []unsafe.Pointer) (value any, whole bool) {
	in := &ingredients{kept: kept}
	for _, s := range r.Words {
		switch word := s.Value; s.From {
		case Constant:
			in.words = append(in.words, word)
		case Operand:
			in.words = append(in.words, operands[word])
		case Coordinate:
			in.words = append(in.words, uint64(point[word]))
		}
	}
	whole = fill(r.Value, reflect.ValueOf(&value).Elem(), in)
	return value, whole
}

type ingredients struct {
	words []uint64
	kept  []unsafe.Pointer
}

// A Word is the place of a number among those of a recipe, or of a [Formatted].
type Word int

// A Part says how to make some of a value. The nil Part stands for one that is left out.
type Part interface {
	// fill sets dst, which is zero, and reports whether nothing was left out.
	fill(dst reflect.Value, in *ingredients) bool
}

func fill(p Part, dst reflect.Value, in *ingredients) bool { return p != nil && p.fill(dst, in) }

// Zero is the zero value of any type.
type Zero struct{}

func (Zero) fill(reflect.Value, *ingredients) bool { return true }

// A Number is one of any type, or a bool.
type Number struct {
	Word
	Widened bool // the word is a float32, and the number a float64
}

func (n Number) fill(dst reflect.Value, in *ingredients) bool {
	bits, p := in.words[n.Word], dst.Addr().UnsafePointer()
	switch size := dst.Type().Size(); {
	case n.Widened:
		dst.SetFloat(float64(math.Float32frombits(uint32(bits))))
	case dst.Kind() == reflect.Bool:
		dst.SetBool(uint8(bits) != 0)
	case size == 1:
		*(*uint8)(p) = uint8(bits)
	case size == 2:
		*(*uint16)(p) = uint16(bits)
	case size == 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
	return true
}

// Parts are the fields of a struct, the elements of an array, or the halves of a complex number.
type Parts []Part

func (parts Parts) fill(dst reflect.Value, in *ingredients) bool {
	for i, p := range parts {
		if !fill(p, partOf(dst, i), in) {
			return false
		}
	}
	return true
}

// partOf returns one that can be set, even if it is a field that is not exported.
func partOf(v reflect.Value, i int) reflect.Value {
	switch v.Kind() {
	case reflect.Struct:
		return reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()
	case reflect.Complex64:
		return reflect.ValueOf((*[2]float32)(v.Addr().UnsafePointer())).Elem().Index(i)
	case reflect.Complex128:
		return reflect.ValueOf((*[2]float64)(v.Addr().UnsafePointer())).Elem().Index(i)
	}
	return v.Index(i)
}

// A Choice is the case that a word selects.
type Choice struct {
	Word
	Cases map[uint32]Part
}

func (c Choice) fill(dst reflect.Value, in *ingredients) bool {
	return fill(c.Cases[uint32(in.words[c.Word])], dst, in)
}

// A Box is an interface that holds a value of some type.
type Box struct {
	Type  reflect.Type // nil if the program has none
	Name  string
	Value Part
}

func (b Box) fill(dst reflect.Value, in *ingredients) bool {
	if b.Type == nil {
		return false
	}
	v := reflect.New(b.Type).Elem()
	if !fill(b.Value, v, in) || !b.Type.AssignableTo(dst.Type()) {
		return false
	}
	dst.Set(v)
	return true
}

// A Pointer points to a new variable.
type Pointer struct{ To Part }

func (p Pointer) fill(dst reflect.Value, in *ingredients) bool {
	dst.Set(reflect.New(dst.Type().Elem()))
	return fill(p.To, dst.Elem(), in)
}

// A Slice has a new array. It is left out if it is longer than its Elements.
type Slice struct {
	Len      Word
	Elements Parts
}

func (s Slice) fill(dst reflect.Value, in *ingredients) bool {
	n := in.words[s.Len]
	if n > uint64(len(s.Elements)) {
		return false
	}
	dst.Set(reflect.MakeSlice(dst.Type(), int(n), int(n)))
	return s.Elements[:n].fill(dst, in)
}

// Kept is a value that consists of some of the pointers that were kept. So a captured error stays the same error.
type Kept []int

func (k Kept) fill(dst reflect.Value, in *ingredients) bool {
	words := unsafe.Slice((*unsafe.Pointer)(dst.Addr().UnsafePointer()), len(k))
	for i, place := range k {
		words[i] = in.kept[place]
	}
	return true
}

// Stored is a string or an interface in Go's memory, some bytes after a pointer that was kept.
type Stored struct {
	Kept       int
	Offset     Word
	HasMethods bool // of the interface that is there, which may not be the one that is wanted
}

func (s Stored) fill(dst reflect.Value, in *ingredients) bool {
	var value any
	switch p := unsafe.Add(in.kept[s.Kept], in.words[s.Offset]); {
	case dst.Kind() == reflect.String:
		dst.SetString(*(*string)(p))
	case s.HasMethods: // all such interfaces find their dynamic type alike
		value = *(*error)(p)
	default:
		value = *(*any)(p)
	}
	if value != nil {
		dst.Set(reflect.ValueOf(value))
	}
	return true
}

// A Substring is part of a constant, or of a captured string whose bytes were kept.
type Substring struct {
	Text        string
	Kept        int // or -1 for the Text
	Offset, Len Word
}

func (s Substring) fill(dst reflect.Value, in *ingredients) bool {
	offset, n := in.words[s.Offset], in.words[s.Len]
	switch {
	case n == 0:
	case s.Kept < 0:
		dst.SetString(s.Text[offset:][:n])
	default:
		dst.SetString(unsafe.String((*byte)(unsafe.Add(in.kept[s.Kept], offset)), n))
	}
	return true
}

// A Call is one of a function of package fmt, whose result is a string or an error's text.
type Call struct {
	Func   string // Sprint, Sprintln, Sprintf or Errorf
	Format Part
	Args   []Part
}

// A Formatted is the string that a call gives. The call has words of its own, which are these among those of the whole.
type Formatted struct {
	*Call
	Words []Word
}

func (f Formatted) fill(dst reflect.Value, outer *ingredients) bool {
	in := &ingredients{kept: outer.kept}
	for _, w := range f.Words {
		in.words = append(in.words, outer.words[w])
	}
	var format string
	if !fill(f.Format, reflect.ValueOf(&format).Elem(), in) {
		return false
	}
	args := make([]any, len(f.Args))
	for i, a := range f.Args {
		if !fill(a, reflect.ValueOf(&args[i]).Elem(), in) {
			args[i] = omitted{typeName(a, in)}
		}
	}
	switch f.Func {
	case "Sprint":
		dst.SetString(fmt.Sprint(args...))
	case "Sprintln":
		dst.SetString(fmt.Sprintln(args...))
	case "Sprintf":
		dst.SetString(fmt.Sprintf(namingOmitted(format, args), args...))
	default:
		dst.SetString(fmt.Errorf(namingOmitted(format, args), args...).Error())
	}
	return true
}

package abi

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/grainhpc/grain/internal/ir"
)

const wordSize = 8

// word reads one of a closure object.
//
//go:nocheckptr
func word(closure unsafe.Pointer, offset int) uintptr {
	return *(*uintptr)(unsafe.Add(closure, offset))
}

// Code returns the address of the function that closure runs, given the non-nil word of a func value.
func Code(closure unsafe.Pointer) uintptr { return word(closure, 0) }

// A Closure says what a func value runs, and what its object holds.
type Closure struct {
	// It runs Func, or else the method of its receiver whose ir.Selector is Method.
	Unit   *Unit
	Func   *ir.Func
	Method string

	// TypeArgs are Func's, or the Method's own, as the linker names them. One that cannot be known is [Unknown].
	TypeArgs []string
	Shaped   ShapedArgs // what the last of those are to the machine code

	Captures []*Slot // of Func; nil for one that only dead code uses
	Receiver *Slot   // if it is a method value; a Method without one takes its receiver as an argument

	// ReceiverName names the type of a Method's Receiver, where the slot has only its shape.
	ReceiverName string

	// Identity lists the offsets of the words, beside the code's address, on which all the above depends.
	Identity []int
}

// Unknown stands for a type argument of a function whose machine code depends only on its shape.
const Unknown = "?"

// ShapedArgs are type arguments as the source gives them, with the shapes of the type parameters that they mention.
type ShapedArgs struct {
	Unit   *Unit
	Types  []ir.TypeID
	Shapes []string
}

// A Slot is where a closure object keeps a variable.
type Slot struct {
	Offset   int
	Indirect bool         // the object holds the variable's address
	Type     reflect.Type // of the variable; in generic code, with shapes for the type parameters
}

// closureName matches the names that the compiler gives to the functions of sites.
var closureName = regexp.MustCompile(`\.(func)?\d+$`)

// Describe finds the IR of closure, the non-nil word of a func value whose object is not on a stack.
// If the function was refused, has no IR or is not certain, the error is an [*ir.Refusal].
func Describe(closure unsafe.Pointer) (*Closure, error) {
	d := &describer{function: functionAt(Code(closure)), object: closure}
	if err := d.describe(); err != nil {
		return nil, err
	}
	return &d.Closure, nil
}

type describer struct {
	function
	object unsafe.Pointer
	Closure
}

func (d *describer) refuse(advice string) error {
	name := path.Base(d.path) + "." + d.name
	return &ir.Refusal{What: "the func value " + name, Advice: advice, Chain: []ir.Frame{{Func: name, File: d.file, Line: d.line}}}
}

func (d *describer) describe() error {
	if !Enabled() {
		return d.refuse(`this program has no IR; build it with "go tool grain"`)
	}
	if strings.HasSuffix(d.name, "-fm") {
		fields, err := d.fields(1)
		if err == nil {
			d.Method, d.Receiver = d.method(), &Slot{Offset: int(fields[0].Offset), Type: fields[0].Type}
		}
		return err
	}
	if closureName.MatchString(d.name) {
		switch sites := sitesOf(d.function); {
		case len(sites) == 1:
			return d.describeSite(sites[0])
		case len(sites) > 1:
			return d.refuse("it cannot be told from another on its line; give each a line of its own")
		}
	}
	if strings.Contains(d.name, "-range") || closureName.MatchString(d.name) && !d.isMethod() {
		return cmp.Or(d.setUnit(d.path), d.refuse(uncertain))
	}
	if !strings.Contains(d.name, ".") {
		d.TypeArgs = slices.Concat(d.typeArgs...)
		return d.setFunc(d.path, d.name)
	}
	if d.Method = d.method(); strings.HasSuffix(d.whole, "]") {
		d.TypeArgs = d.typeArgs[len(d.typeArgs)-1]
	}
	return nil
}

// isMethod reports whether the function is a method, though its name is like a literal's.
func (d *describer) isMethod() bool {
	receiver, _ := ir.SplitName(d.name)
	_, decl := FindDecl(d.path, strings.Trim(receiver, "(*)"), nil)
	return decl != nil
}

func (d *describer) setUnit(pkg string) (err error) {
	if d.Unit, err = Lookup(pkg); err == nil && d.Unit == nil {
		return d.refuse("package " + pkg + " is not available to kernels; call it before the launch and capture the result")
	}
	return err
}

func (d *describer) setFunc(pkg, name string) error {
	if err := d.setUnit(pkg); err != nil {
		return err
	}
	switch d.Func = d.Unit.Func(name); {
	case d.Func == nil:
		return d.refuse(uncertain)
	case d.Func.Refusal != nil:
		return d.Func.Refusal
	}
	return nil
}

const uncertain = "its code cannot be identified at run time; write a function literal that calls it"

func (d *describer) describeSite(s site) error {
	if shapes := d.shapes(s.TypeParams); len(shapes) == s.TypeParams {
		d.Shaped = ShapedArgs{s.unit, s.TypeArgs, shapes}
	}
	switch s.Kind {
	case ir.LiteralSite:
		return d.describeLiteral(s)
	case ir.ParamMethodSite:
		fields, err := d.fields(2)
		if err != nil {
			return err
		}
		offset := int(fields[0].Offset)
		method := functionAt(Code(*(*unsafe.Pointer)(unsafe.Add(d.object, offset))))
		d.Method, d.ReceiverName, d.Identity = s.Name, method.receiver(), []int{offset}
		// A pointer is too small to be held by address.
		d.Receiver = slotOf(fields[1], leadingStars(fields[1].Type.String()) > leadingStars(d.ReceiverName))
		return nil
	case ir.MethodExprSite:
		if d.Method = s.Name; len(s.TypeArgs) == 0 {
			return nil
		}
		fields, err := d.fields(1)
		if err != nil {
			return err
		}
		_, name := ir.SplitName(s.Name)
		return d.readDictionary(fields[0], len(s.TypeArgs), func(_, decl string, _ int) bool { return strings.HasSuffix(decl, "."+name) })
	}
	if err := d.setFunc(s.Pkg, s.Name); err != nil {
		return err
	}
	if s.Kind == ir.InstanceSite {
		_, err := d.ownFields(0)
		return err
	}
	fields, err := d.ownFields(1)
	if err == nil {
		d.Receiver, err = d.slotOfVar(fields[0], 0)
	}
	return err
}

func (d *describer) describeLiteral(s site) error {
	if err := d.setFunc(s.unit.IR.Path, s.Name); err != nil {
		return err
	}
	fields, err := d.ownFields(len(s.Captures))
	if err != nil {
		return err
	}
	d.Captures = make([]*Slot, d.Func.Captures)
	for i, capture := range s.Captures {
		if d.Captures[capture], err = d.slotOfVar(fields[i], capture); err != nil {
			return err
		}
	}
	return nil
}

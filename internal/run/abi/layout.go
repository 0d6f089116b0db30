package abi

import (
	"reflect"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
)

// fields returns those of the closure object after the code's address, which must be n.
func (d *describer) fields(n int) ([]reflect.StructField, error) {
	switch types := objectTypes(d.entry); {
	case len(types) == 0 && n == 0:
		return nil, nil
	case len(types) == 1 && types[0].NumField() == 1+n:
		return slices.Collect(types[0].Fields())[1:], nil
	}
	return nil, d.refuse(UnknownLayout)
}

// UnknownLayout is the advice for a func value whose object is not as its source suggests.
const UnknownLayout = "its captures are not laid out as grain expects; capture one struct that holds them, and report this bug"

// ownFields is fields for an object in which, if Func is generic, its dictionary follows. It sets TypeArgs from that.
func (d *describer) ownFields(n int) ([]reflect.StructField, error) {
	if d.Func.TypeParams == 0 {
		return d.fields(n)
	}
	fields, err := d.fields(n + 1)
	if err != nil {
		return nil, err
	}
	return fields, d.readDictionary(fields[n], d.Func.TypeParams, func(path, decl string, typeArgs int) bool {
		return path == d.Unit.IR.Path && strings.HasPrefix(d.Func.Name+".", decl+".") && typeArgs == d.Func.TypeParams
	})
}

// readDictionary sets TypeArgs to the last n of the dictionary in a field. Empty dictionaries share their address
// with others, among which fits chooses. An argument that the rest disagree about is Unknown.
func (d *describer) readDictionary(field reflect.StructField, n int, fits func(path, decl string, typeArgs int) bool) error {
	d.Identity = append(d.Identity, int(field.Offset))
	for _, note := range notes(word(d.object, int(field.Offset))) {
		s := parseSymbol(note)
		args := slices.Concat(s.typeArgs...)
		if decl, ok := s.declaration(); !ok || len(args) < n || !fits(s.path, decl, len(args)) {
			continue
		}
		if args = args[len(args)-n:]; d.TypeArgs == nil {
			d.TypeArgs = args
		}
		for i, arg := range args {
			if d.TypeArgs[i] != arg {
				d.TypeArgs[i] = Unknown
			}
		}
	}
	if d.TypeArgs == nil {
		return d.refuse(uncertain)
	}
	return nil
}

// slotOfVar returns the slot of a variable of Func. The field's type starts with one more star than the variable's
// if it holds the address.
func (d *describer) slotOfVar(field reflect.StructField, index int) (*Slot, error) {
	types, stars := d.Unit.IR.Types, 0
	t := &types[d.Func.Vars[index].Type]
	for ; t.Kind == ir.Pointer && t.Name == ""; t = &types[t.Elem] {
		stars++
	}
	if t.Kind == ir.TypeParam {
		// In the field's type that is a shape, which hides its stars. Go 1.26 also leaves some pointers to shapes as they are.
		if int(t.Len) >= len(d.Shaped.Shapes) {
			return nil, d.refuse(UnknownLayout)
		}
		stars += leadingStars(d.Shaped.Shapes[t.Len])
	}
	have := leadingStars(field.Type.String())
	if have != stars && have != stars+1 {
		return nil, d.refuse(UnknownLayout)
	}
	return slotOf(field, have > stars), nil
}

func slotOf(field reflect.StructField, indirect bool) *Slot {
	if indirect {
		return &Slot{Offset: int(field.Offset), Indirect: true, Type: field.Type.Elem()}
	}
	return &Slot{Offset: int(field.Offset), Type: field.Type}
}

func leadingStars(typeName string) int { return len(typeName) - len(strings.TrimLeft(typeName, "*")) }

package ptx

import (
	"fmt"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// specials are the registers in which the machine tells a thread its places. Each is below 2³¹.
var specials = map[kir.Place]string{kir.Group: "%ctaid.x", kir.Groups: "%nctaid.x", kir.Rank: "%tid.x", kir.Size: "%ntid.x"}

// leaf translates a leaf other than a constant, and returns its register.
func (f *function) leaf(v *kir.Value) string {
	r := f.result(v)
	switch {
	case v.Op == kir.Param, v.Op == kir.Builtin && v.Place().Passed():
		return f.read(r, v.Type, "ld.param", at(f.argument(v), 0))
	case v.Op == kir.Argument:
		return f.read(r, v.Type, "ld.param", at(parameter(v.Index()), 0))
	case v.Op == kir.Inline:
		return f.set(r, "mov.u64", f.argument(v))
	case v.Op == kir.Table:
		return f.set(r, "mov.u64", f.table(v.Aux.(kir.Data)))
	case v.Op == kir.Local:
		return f.set(r, "mov.u64", f.variable(v))
	case v.Op == kir.Builtin && v.Place() == kir.Shared:
		return f.set(r, "mov.u32", f.onChip())
	case v.Op == kir.Builtin:
		return f.set(r, "cvt.u64.u32", f.low(v))
	}
	panic("ptx: cannot translate " + v.Op.String())
}

// variable returns the name of the memory of a Local.
func (f *function) variable(v *kir.Value) string {
	if f.symbols[v] == "" {
		f.symbols[v] = f.name(v.Name)
		f.variables = append(f.variables, fmt.Sprintf(".local .align %d .b8 %s[%d]", gen.LocalAlignment(v), f.symbols[v], v.Bytes()))
	}
	return f.symbols[v]
}

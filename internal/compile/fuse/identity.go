package fuse

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// Identity is equal for two kernels only if they have the same code, and differ in nothing but the values of their inputs and their grids.
func (k *Kernel) Identity() string {
	var id identity
	for _, in := range k.Inputs {
		id.bytes = fmt.Append(id.bytes, in.Size, len(in.Inline), in.Region)
	}
	for _, f := range append(k.Func.Callees(), k.Func) {
		id.put(f.MaxThreads, f.MinGroups)
		id.seen = kir.Set{}
		id.block(f.Body)
		id.functions = append(id.functions, f)
	}
	return string(id.bytes)
}

type identity struct {
	bytes     []byte
	seen      kir.Set
	functions []*kir.Func
}

func (id *identity) put(numbers ...int) {
	for _, n := range numbers {
		id.bytes = binary.AppendVarint(id.bytes, int64(n))
	}
}

func (id *identity) block(b *kir.Block) {
	for i := 0; b != nil && i < len(b.Stmts); i++ {
		id.value(b.Stmts[i])
	}
	id.put(-1)
}

// value names v, and describes it the first time. Equal code is written in the same order, and so has the same IDs.
func (id *identity) value(v *kir.Value) {
	id.put(v.ID)
	if !id.seen.Add(v) {
		return
	}
	id.put(int(v.Op), int(v.Type), int(v.Flags), len(v.Args), len(v.Phis))
	switch aux := v.Aux.(type) {
	case nil:
	case *kir.Func:
		id.put(slices.Index(id.functions, aux))
	default:
		id.bytes = fmt.Appendf(id.bytes, "%#v;", aux)
	}
	for _, x := range slices.Concat(v.Args, v.Phis) {
		id.value(x)
	}
	if v.Op == kir.Jump {
		id.put(v.Target.ID)
	}
	id.block(v.Body)
	id.block(v.Else)
}

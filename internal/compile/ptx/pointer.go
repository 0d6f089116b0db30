package ptx

import (
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A space is a state space of PTX, as the suffix of an instruction. The register of a pointer holds an address in its space.
//
// A generic address can be in any of them, and costs a test at each access. That of global memory is the same number as its own,
// and each other space has a window among them.
type space string

const (
	generic space = ""
	global  space = ".global"
	shared  space = ".shared"
	local   space = ".local"
	param   space = ".param"
)

func (s space) hasWindow() bool { return s != generic && s != global }

// spaceOf returns the space of the pointer p: that of all the bases that it can be computed from, if they have the same.
func (f *function) spaceOf(p *kir.Value) space {
	p = p.Base()
	if s, ok := f.spaces.Lookup(p); ok {
		return s
	}
	found, seen := map[space]bool{}, map[*kir.Value]bool{}
	var follow func(values ...*kir.Value)
	follow = func(values ...*kir.Value) {
		for _, v := range values {
			if v = v.Base(); seen[v] {
				continue
			}
			seen[v] = true
			switch {
			case v.Op.Transparent():
				follow(v.Args[0])
			case v.Op == kir.Select:
				follow(v.Args[1:]...)
			case len(f.incoming[v]) > 0:
				follow(f.incoming[v]...)
			default:
				found[spaceOfBase(v)] = true
			}
		}
	}
	follow(p)
	s := generic
	if len(found) == 1 {
		for s = range found {
		}
	}
	f.spaces.Set(p, s)
	return s
}

func spaceOfBase(v *kir.Value) space {
	switch {
	case v.Op == kir.Local:
		return local
	case v.Op == kir.Inline:
		return param
	case v.Op == kir.Builtin && v.Place() == kir.Shared:
		return shared
	case v.Op == kir.Param, v.Op == kir.Builtin, v.Op == kir.Table, v.Op == kir.Const:
		return global
	}
	return generic // as is every pointer in memory
}

// pointer returns a register with the address p in a space, which is its own or else generic.
func (f *function) pointer(p *kir.Value, in space) string {
	r, own := f.register(p), f.spaceOf(p)
	switch {
	case own == in || !own.hasWindow():
		return r
	case own == shared:
		r = f.compute(b64, "cvt.u64.u32", r)
	case own == param:
		f.require(genericParams)
	}
	return f.compute(b64, "cvta"+string(own)+".u64", r)
}

// standingFor returns x as an operand that is copied to v, which may be a pointer of a wider space.
func (f *function) standingFor(x, v *kir.Value) string {
	if x.Type == kir.Ptr && x.Op != kir.Const {
		return f.pointer(x, f.spaceOf(v))
	}
	return f.operand(x)
}

// offset translates an Offset. The assembler makes one instruction of a wide product and a sum, but two of a mad.wide.
func (f *function) offset(v *kir.Value) string {
	p, i, scale := f.register(v.Args[0]), v.Args[1], v.Bytes()
	switch inShared := f.spaceOf(v) == shared; {
	case inShared && scale == 1:
		return f.set(f.result(v), "add.s32", p, f.low(i))
	case inShared:
		return f.set(f.result(v), "mad.lo.s32", f.low(i), number(kir.I32.Wrap(int64(scale))), p)
	case i.Op == kir.Const:
		return f.set(f.result(v), "add.s64", p, number(i.Int()*int64(scale)))
	case scale == 1:
		return f.set(f.result(v), "add.s64", p, f.register(i))
	}
	bytes := f.multiply64(f.temporary(b64), i, kir.NewBuilder().Int(scale))
	return f.set(f.result(v), "add.s64", p, bytes)
}

// at returns the operand for the memory some bytes after a register's address, or a variable's.
func at(base string, bytes int64) string {
	if bytes == 0 {
		return "[" + base + "]"
	}
	return fmt.Sprintf("[%s+%d]", base, bytes)
}

func vector(registers ...string) string { return "{" + strings.Join(registers, ", ") + "}" }

package plan

import (
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/fuse"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// Snapshot returns a launch that has been encoded, and whose kernel calls one body, with the values that it has read.
// It can then be fused with later ones, whatever becomes of what it captured. Otherwise it returns why it cannot.
func (b *Binding) Snapshot(in *Inspection) (_ *fuse.Kernel, obstacle string) {
	p := b.Plan
	k := &fuse.Kernel{
		Func: p.schedule, Body: in.body.Bodies[len(in.body.Bodies)-1], Inputs: make([]fuse.Input, len(p.inputs)),
		Groups: b.Grid.Groups, Threads: b.Grid.Threads, Shared: b.Grid.Shared,
	}
	special := func(r Region) bool { return r.Block != nil && (r.Block.Host || r.Block.Proxy != nil) }
	if p.indirect || slices.ContainsFunc(b.Regions, special) || !isSelfContained(k.Body) {
		return nil, notPlain
	}
	for i := range p.inputs {
		if in := &p.inputs[i]; in.Kind == capture.Scalar || in.Kind == capture.Owner {
			k.Inputs[i] = fuse.Input{Bits: capture.Word(b.Slots.Address(in.At), in.Size), Size: in.Size}
		} else {
			k.Inputs[i].Region = true
		}
	}
	for _, r := range b.Regions {
		k.Inputs[r.input] = fuse.Input{Bits: uint64(r.Device), Size: r.Shape.Size, Bytes: r.Bytes, Region: true}
		if r.Inline {
			k.Inputs[r.input] = fuse.Input{Size: r.Bytes, Inline: string(unsafe.Slice((*byte)(r.Data), r.Bytes))}
		}
	}
	return k, ""
}

// isSelfContained reports whether a body asks nothing of the thread that runs it, and has no path that always fails.
func isSelfContained(body *kir.Func) bool {
	is := true
	body.Body.Values(func(v *kir.Value) { is = is && v.Op != kir.Builtin && (v.Op != kir.Check || !v.Args[0].IsConst(0)) })
	return is
}

// IsMovable reports whether all the views of a plan's launches are among their arguments.
func (p *Plan) IsMovable() bool { return !p.indirect }

// Relocate changes the addresses of the regions among some arguments of v.
func (v *Variant) Relocate(args []byte, relocate fuse.Relocation) {
	for _, a := range v.arguments.regions {
		address := (*uint64)(unsafe.Pointer(&args[a.offset]))
		*address = relocate(*address)
	}
}

package spirv

import (
	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A space is memory that has instructions of its own: the device's, the group's on-chip memory, or one Local.
//
// Every pointer is an integer of 64 bits. One into the device's memory is its address there. Any other has its space's tag in the upper half,
// and an offset in the lower. The tag is tested only where a pointer may be in several spaces.
type space struct {
	tag   uint32
	local *kir.Value
}

// No device has an address with such a tag, whether it extends addresses with zeros or with their sign.
var (
	device = space{}
	onChip = space{tag: 1 << 30}
)

// pointers knows the spaces into which those of a function can point.
type pointers struct {
	locals    kir.Map[space]
	sizes     kir.Map[int] // the union of those of the accesses to each Local
	addressed kir.Set      // the Locals whose accesses are not all at constant places
	incoming  map[*kir.Value][]*kir.Value
	contents  map[slot][]*kir.Value // what is stored at each place of the others
	escaped   []*kir.Value          // the pointers that are stored anywhere, or turned into numbers
	spaces    kir.Map[[]space]
}

// A slot is an aligned word of 64 bits in a Local.
type slot struct {
	local *kir.Value
	index int64
}

func slotAt(p *kir.Value) slot {
	local, bytes := p.Displacement()
	return slot{local, bytes / 8}
}

func findPointers(body *kir.Block) *pointers {
	p := &pointers{addressed: gen.AddressedLocals(body), incoming: body.Incoming(), contents: map[slot][]*kir.Value{}}
	tag := onChip.tag
	body.Values(func(v *kir.Value) {
		switch v.Op {
		case kir.Local:
			tag++
			p.locals.Set(v, space{tag, v})
		case kir.Store:
			at := slotAt(v.Args[0])
			p.contents[at] = append(p.contents[at], v.Args[1])
			fallthrough
		case kir.Convert, kir.Bitcast:
			if x := v.Args[len(v.Args)-1]; x.Type == kir.Ptr {
				p.escaped = append(p.escaped, x)
			}
		}
	})
	body.Walk(func(s *kir.Value) {
		if s.Op.Accesses() {
			for _, in := range p.spacesOf(s.Args[0]) {
				if in.local != nil {
					p.sizes.Set(in.local, p.sizes.Get(in.local)|s.Accessed().Size())
				}
			}
		}
	})
	return p
}

// spacesOf returns those of all the bases that a pointer can be computed from. There is at least one.
func (p *pointers) spacesOf(pointer *kir.Value) []space {
	pointer = pointer.Base()
	found, known := p.spaces.Lookup(pointer)
	if known {
		return found
	}
	var seen kir.Set
	var follow func(values ...*kir.Value)
	follow = func(values ...*kir.Value) {
		for _, v := range values {
			switch v = v.Base(); {
			case !seen.Add(v), v.Op == kir.Const: // nil is never accessed
			case v.Type != kir.Ptr:
				found = including(found, device)
				follow(p.escaped...)
			case v.Op.Transparent():
				follow(v.Args[0])
			case v.Op == kir.Select:
				follow(v.Args[1:]...)
			case v.Op == kir.Phi:
				follow(p.incoming[v]...)
			case v.Op == kir.Local:
				found = including(found, p.locals.Get(v))
			case v.Op == kir.Builtin && v.Place() == kir.Shared:
				found = including(found, onChip)
			case v.Op != kir.Load, v.Args[0].Base().Op == kir.Param && !v.Is(kir.Private):
				found = including(found, device)
			case v.Args[0].Base().Op == kir.Local && !p.addressed.Has(v.Args[0].Base()):
				follow(p.contents[slotAt(v.Args[0])]...)
			default:
				found = including(found, device)
				follow(p.escaped...)
			}
		}
	}
	if follow(pointer); found == nil {
		found = []space{device}
	}
	p.spaces.Set(pointer, found)
	return found
}

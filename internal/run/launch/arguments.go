package launch

import (
	"math"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// arguments says where a launch finds those of a variant, by their kind.
type arguments struct {
	words, others []argument // read from Go's memory: those of 8 bytes, and the rest
	converted     []argument // ints there, and float64s in the kernel
	regions       []argument // the addresses of the plan's
	builtins      []argument
}

type argument struct {
	offset int
	at     capture.Loc
	n      int // its size, the region's place among the plan's, or a kir.Place
}

func (p *plan) newArguments(args []emit.Arg) (all arguments) {
	for _, a := range args {
		switch v := a.Value; {
		case v.Op == kir.Builtin:
			all.builtins = append(all.builtins, argument{offset: a.Offset, n: int(v.Place())})
		case v.Op == kir.Param && v.Type == kir.Ptr:
			all.regions = append(all.regions, argument{offset: a.Offset, n: slices.Index(p.regions, v.Input())})
		case v.Op == kir.Param && v.Is(kir.FromInt):
			all.converted = append(all.converted, argument{a.Offset, p.inputs[v.Input()].At, 8})
		case v.Op == kir.Param && p.inputs[v.Input()].Size == 8:
			all.words = append(all.words, argument{a.Offset, p.inputs[v.Input()].At, 8})
		default:
			all.others = append(all.others, argument{a.Offset, p.inputs[v.Input()].At, p.inputs[v.Input()].Size})
		}
	}
	return all
}

// pack returns the arguments of a variant, all but their header.
func (s *Stream) pack(v *variant) ([]byte, error) {
	s.args = resized(s.args, v.Size/8+1)
	words, slots := s.args, s.slots
	for _, a := range v.arguments.words {
		words[a.offset>>3] = *(*uint64)(slots.Address(a.at))
	}
	for _, a := range v.arguments.converted {
		words[a.offset>>3] = math.Float64bits(float64(*(*int64)(slots.Address(a.at))))
	}
	for _, a := range v.arguments.regions {
		words[a.offset>>3] = uint64(s.regions[a.n].device)
	}
	for _, a := range v.arguments.builtins {
		find := s.locks
		if kir.Place(a.n) == kir.Log {
			find = s.emptyLog
		}
		at, err := find()
		if err != nil {
			return nil, err
		}
		words[a.offset>>3] = uint64(uintptr(at))
	}
	bytes := bytesOf(words)[:v.Size]
	for _, a := range v.arguments.others {
		copy(bytes[a.offset:], unsafe.Slice((*byte)(slots.Address(a.at)), a.n))
	}
	return bytes, nil
}

package plan

import (
	"hash/maphash"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/capture"
)

var seed = maphash.MakeSeed()

// A route is a hash of the types and the answers that lead to a body or a plan.
// Unlike the address of that, it is the same for one that has been evicted and made again.
type route uint64

// A leafOf is a pointer to a body or a plan.
type leafOf[T any] interface {
	*T
	setRoute(route)
}

func (p *route) setRoute(to route) { *p = to }

// extend returns the route that goes on from p through the questions about a type.
func (p route) extend(typ unsafe.Pointer, answers []uint64) route {
	return route(maphash.Comparable(seed, [3]uint64{uint64(p), uint64(uintptr(typ)), maphash.Bytes(seed, bytesOf(answers))}))
}

// Digest returns a hash of what the prepared launch does: its plan, its grid, the addresses of its views, and the values that it captured.
// It leaves out where its working memory is, and where those values are, which may differ between two launches that do the same.
func (b *Binding) Digest() uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	p := b.Plan
	maphash.WriteComparable(&h, [4]int{int(p.route), b.Grid.Groups, b.Grid.Threads, b.Grid.Shared})
	p.kernel.Body.Values(func(v *kir.Value) {
		if v.Op == kir.Param && p.inputs[v.Input()].Kind == capture.Scalar {
			in := &p.inputs[v.Input()]
			maphash.WriteComparable(&h, capture.Word(b.Slots.Address(in.At), in.Size))
		}
	})
	b.FindAllRegions()
	for i := range b.Regions {
		switch r := &b.Regions[i]; {
		case r.Bytes == 0 || !r.Reads() && !r.Writes():
		case r.Kind != capture.ViewData:
			r.hashElements(&h)
		case r.Block != nil: // A view without one is of working memory.
			maphash.WriteComparable(&h, uintptr(r.Data))
		}
	}
	return h.Sum64()
}

// hashElements adds the numbers in a region of Go's memory to h.
func (r *Region) hashElements(h *maphash.Hash) {
	all, numbers := unsafe.Slice((*byte)(r.Data), r.Bytes), r.Shape.Numbers
	maphash.WriteComparable(h, r.Bytes)
	if r.Kind == capture.StringData || len(numbers) == 1 && numbers[0].Size == r.Shape.Size {
		h.Write(all)
		return
	}
	for ; len(all) > 0; all = all[r.Shape.Size:] {
		for _, part := range numbers {
			h.Write(all[part.Offset:][:part.Size])
		}
	}
}

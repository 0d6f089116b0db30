package launch

import (
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/fault"
)

// A binding is a stream's working storage for the launch in hand. It is reused, so that a launch allocates nothing.
type binding struct {
	root    []uint64 // a copy of the kernel's struct
	slots   capture.Slots
	regions []region // the plan's own, in order, then those that they refer to
	links   []link
	visited map[capture.Visit]bool

	profile     Profile
	key         []int64
	proved, fit []bool
	args        []uint64
	staging
}

// A region is memory that the launch in hand touches.
type region struct {
	capture.Span
	at     unsafe.Pointer // what refers to it
	input  int
	kind   capture.Kind
	shape  *capture.Shape
	access analysis.Access
	device uintptr // where the kernel finds it
}

// A link is a word of one region that points to another.
type link struct {
	at unsafe.Pointer
	to int
}

// unbind lets go of the user's memory.
func (s *Stream) unbind() {
	clear(s.slots)
	clear(s.regions)
	clear(s.links)
	if len(s.visited) > 0 {
		clear(s.visited)
	}
	s.slots, s.regions, s.links = s.slots[:0], s.regions[:0], s.links[:0]
	s.staging.reset()
}

// findRegions lists what the bound kernel touches, and checks that it may.
func (s *Stream) findRegions(p *plan) error {
	for _, i := range p.regions {
		in := &p.inputs[i]
		s.addRegion(p, i, in.Shape, s.slots.Address(in.At), in.Resliced)
	}
	if p.indirectViews || p.indirect && !s.info.Host {
		s.followRefs(p)
	}
	for i := range s.regions {
		if r := &s.regions[i]; r.access&(analysis.Read|analysis.Written) != 0 && !s.dry {
			if err := r.Block.Check(s.arena); err != nil {
				return p.located(err, r)
			}
		}
	}
	return nil
}

func (s *Stream) addRegion(p *plan, input int, shape *capture.Shape, at unsafe.Pointer, reslices bool) {
	s.regions = append(s.regions, region{})
	r := &s.regions[len(s.regions)-1]
	r.Span, r.input, r.kind, r.shape, r.access = shape.Span(at, reslices), input, shape.Kind, shape, p.roles[input].access
	r.at, r.device = at, r.Block.Address(s.arena, r.Data)
}

// followRefs adds the regions that the kernel reaches through others, such as the rows of a [][]float64.
func (s *Stream) followRefs(p *plan) {
	if s.visited == nil {
		s.visited = map[capture.Visit]bool{}
	}
	for i := 0; i < len(s.regions); i++ {
		r := s.regions[i]
		for _, ref := range r.shape.Refs {
			if p.Inputs[ref.Input] == 0 {
				continue
			}
			for k := range r.Len {
				at := unsafe.Add(r.Data, k*r.shape.Size+ref.Offset)
				if !s.visited[capture.Visit{At: at, Shape: ref.Shape}] {
					s.visited[capture.Visit{At: at, Shape: ref.Shape}] = true
					s.links = append(s.links, link{at, len(s.regions)})
					s.addRegion(p, ref.Input, ref.Shape, at, true)
				}
			}
		}
	}
}

// disjoint reports whether no region that the kernel writes overlaps another.
func (s *Stream) disjoint() bool {
	for i := range s.regions {
		if s.regions[i].access&analysis.Written == 0 {
			continue
		}
		for j := range s.regions {
			if i != j && s.regions[i].Overlaps(s.regions[j].Span) {
				return false
			}
		}
	}
	return true
}

// aligned reports whether every wide region starts where the widest access can. Only memory from elsewhere may not.
func (s *Stream) aligned() bool {
	for i := range s.regions {
		if r := &s.regions[i]; r.wide() && r.device%emit.WidestAccess != 0 {
			return false
		}
	}
	return true
}

// wide reports whether r is a view whose elements, such as complex numbers, can be moved in accesses of the widest kind.
func (r *region) wide() bool {
	return r.kind == capture.ViewData && r.shape.Size > 0 && r.shape.Size%emit.WidestAccess == 0
}

// named adds a kernel's label to an error of its launch.
func named(label string, err error) error {
	if failure, ok := err.(*fault.Error); ok {
		failure.Kernel = label
		return failure
	}
	if label == "" || err == nil {
		return err
	}
	return fmt.Errorf("kernel %q: %w", label, err)
}

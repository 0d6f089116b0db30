package launch

import (
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A fallible is a launch that has checks to make.
type fallible struct {
	variant  *variant
	label    string
	messages []string // that it may panic with, as they were at the launch
}

// fallible returns the launch of the bound kernel, whose plan is p.
func (s *Stream) fallible(p *plan, v *variant, label string) fallible {
	l := fallible{variant: v, label: label}
	for _, m := range p.messages {
		l.messages = append(l.messages, m.In(s.slots))
	}
	return l
}

// A viewLabel is the label of a block, which a record gives by its address. It does not keep the block from the collector.
type viewLabel struct {
	block uintptr
	label string
}

func labelOf(b *memory.Block) viewLabel { return viewLabel{uintptr(unsafe.Pointer(b)), b.Name()} }

// viewLabels appends those that a failure of the bound kernel can name.
func (s *Stream) viewLabels(p *plan, list []viewLabel) []viewLabel {
	for _, at := range p.owners {
		list = append(list, labelOf((*memory.Block)(s.slots.Pointer(at))))
	}
	for _, r := range s.regions[len(p.regions):] {
		list = append(list, labelOf(r.Block))
	}
	return list
}

// describe puts a record of l into the user's terms. The views are those that it can name.
func (l fallible) describe(r *emit.Record, views []viewLabel) *fault.Error {
	check := l.variant.Checks[r.Check]
	operands, site := r.Operands[:len(check.Args)-1], check.Site
	var e *fault.Error
	switch site.Kind {
	case kir.PanickedText:
		e = &fault.Error{Reason: "panic: " + l.messages[operands[0]][operands[1]:][:operands[2]]}
	case kir.Panicked:
		var values []any
		for i, x := range operands {
			values = append(values, check.Args[1+i].Type.Go(x))
		}
		e = &fault.Error{Reason: fmt.Sprintf(site.Format, values...)}
	default:
		var view string
		for _, v := range views {
			if uint64(v.block) == operands[0] {
				view = v.label
			}
		}
		var ints []int
		for i, x := range operands[1:] {
			ints = append(ints, int(check.Args[2+i].Type.Wrap(int64(x))))
		}
		switch site.Kind {
		case kir.OutOfRange:
			rank := len(ints) / 2
			e = fault.OutOfRange(view, ints[:rank:rank], ints[rank:])
		case kir.OutOfBounds:
			rank := len(ints) / 3
			e = fault.OutOfBounds(view, ints[:rank:rank], ints[rank:2*rank:2*rank], ints[2*rank:])
		default:
			e = fault.Violated(view, site.Format, ints...)
		}
	}
	e.Kernel = l.label
	e.File, e.Line = blame(site)
	return e
}

// blame returns the innermost line of the user's code at a site.
func blame(site *kir.Site) (file string, line int) {
	for f := site.Frame; f != nil; f = f.Caller {
		if fault.Blames(f.Pkg, f.File) {
			return f.File, f.Line
		}
	}
	return "", 0
}

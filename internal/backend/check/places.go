package check

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/run/fault"
)

// places numbers the sites of all launches and copies, so that a cell can remember any in a few bits.
type places struct {
	list  []place
	first map[origin]int
}

type place struct {
	fault.Place
	kernel string
	caller fault.Place // of the launch or the copy
}

type origin struct {
	kernel string
	caller fault.Place
	sites  *fault.Place
}

// number returns that of the first of a launch's sites. Those in grain's own code are put at the caller's line, and so is a copy, which has none.
func (p *places) number(kernel string, caller fault.Place, sites []fault.Place) (int, error) {
	o := origin{kernel, caller, unsafe.SliceData(sites)}
	if first, known := p.first[o]; known {
		return first, nil
	}
	if len(sites) == 0 {
		sites = []fault.Place{caller}
	}
	if len(p.list)+len(sites) > mostSites {
		return 0, fmt.Errorf("grain: check tells at most %d accesses in the source apart: give kernels fewer different labels", mostSites)
	}
	if p.first == nil {
		p.first = map[origin]int{}
	}
	p.first[o] = len(p.list)
	for _, site := range sites {
		p.list = append(p.list, place{cmp.Or(site, caller), kernel, caller})
	}
	return p.first[o], nil
}

package fusion

import (
	"testing"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/fuse"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A kernel of strips finds an element from its cell and its component, whatever the shape of the storage's view.
func TestCellsGiveTheirAddresses(t *testing.T) {
	const size = 8
	for _, pitches := range [][]int{nil, {8}, {80, 8}, {240, 24, 8}, {8, 56, 400}} {
		for _, stride := range []fuse.Point{{8, 0, 80}, {16, 0, 72}, {24, 0, 240}} {
			l := newLattice(&storage{Extent: Extent{4096, 4096 + 1208}, pitches: pitches}, stride, 2)
			for address := l.Lo; address < l.Hi; address += size {
				cells, c, ok := l.locate(address, size, fuse.Point{1, 1, 1})
				if got := l.Lo + c.start + cells.Lo.Dot(stride); ok && got != address {
					t.Fatalf("pitches %v, stride %v: the cell of address %d is at %d", pitches, stride, address, got)
				}
			}
		}
	}
}

func TestEveryTwinCanComeHome(t *testing.T) {
	p := &planner{Machine: Machine{&backend.Info{Target: target.Target{WarpSize: 32}, Units: 132, Concurrency: 132 * 2048, MaxGroups: 1<<31 - 1, MaxThreads: 1024}}}
	for rank := 1; rank <= fuse.Axes; rank++ {
		for components := 1; components <= mostWords; components++ {
			var stride fuse.Point
			bytes := components
			for _, a := range usedAxes[rank] {
				stride[a], bytes = bytes, 50*bytes
			}
			s := &twin{newLattice(&storage{Extent: Extent{0, bytes}}, stride, rank), map[component]fuse.Cells{}}
			for start := range components {
				s.dirty[component{start, 1}] = fuse.Cells{{Hi: s.extents}}
			}
			p.twinned = []*twin{s}
			if p.copyHome(s) == nil {
				t.Errorf("a grid of rank %d with %d components has no kernel that copies it", rank, components)
			}
		}
	}
}

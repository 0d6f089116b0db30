package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// A merged kernel has a copy of each launch's code and of its arguments.
const mostMerged, mostMergedArguments = 8, 3072

// merge returns the group of some small launches that do not depend on each other. It has allowed all but the last.
func (p *planner) merge(members []*node) (*group, *refusal) {
	last := members[len(members)-1]
	g, arguments, groups := &group{way: merged, members: members}, 0, 0
	var kernels []*fuse.Kernel
	for _, n := range members {
		g.moved, arguments, kernels = g.moved+n.moved, arguments+n.Launch.arguments, append(kernels, n.Launch.Kernel)
		groups += n.Launch.Kernel.Groups
	}
	switch {
	case last.Launch.Reduces || !p.isSmall(last):
		return nil, &refusal{"the next is not a small For", true}
	case len(members) > mostMerged || arguments > mostMergedArguments || groups > p.MaxGroups:
		return nil, refuse("it is as long as it may be")
	case slices.ContainsFunc(members[:len(members)-1], last.conflicts):
		return nil, refuse("the next depends on it")
	}
	g.time = (p.timeOf(members...) + p.time(g.moved, 0)) / 2 // a graph would overlap them in part
	g.kernel = func(relocate fuse.Relocation, _ map[Extent]int) *fuse.Kernel { return fuse.Merge(kernels, relocate) }
	return g, nil
}

package fusion

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// A way is one of those in which package fuse makes a kernel.
type way uint8

const (
	alone way = iota
	pointwise
	inStrips
	merged
	homeward
)

// A group is some entries that can run as one kernel.
type group struct {
	way         way
	members     []*node
	moved, time int
	flips       []*twin // what will be known of the storages that it moves
	kernel      func(relocate fuse.Relocation, twins map[Extent]int) *fuse.Kernel
	why         string // the reason that it has no more members
}

// A refusal is why some entries cannot be a group.
type refusal struct {
	why string
	// final says that no more entries could make them one.
	final bool
}

func refuse(why string) *refusal { return &refusal{why: why} }

// A planner makes one plan.
type planner struct {
	Machine
	result  *Plan
	longest int // of groups in strips
	mayFlip bool
	pending []*node
	twinned []*twin // the storages that are away
}

func plan(entries []Entry, nodes []*node, m Machine, longest int, mayFlip bool) *Plan {
	p := &planner{Machine: m, result: &Plan{entries: entries}, longest: longest, mayFlip: mayFlip}
	p.pending = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.Discards != nil })
	for len(p.pending) > 0 {
		g := p.choose()
		p.add(g)
		last := slices.Index(p.pending, g.members[len(g.members)-1])
		left := slices.DeleteFunc(slices.Clone(p.pending[:last]), func(n *node) bool { return slices.Contains(g.members, n) })
		p.pending = p.pending[last+1-len(left):]
		copy(p.pending, left)
	}
	p.bringHome(func(*twin) bool { return true })
	return p.result
}

// choose returns the group that gains most, among those that start with the first pending entry.
func (p *planner) choose() *group {
	first := p.pending[0]
	best := &group{members: []*node{first}, moved: first.moved, time: p.timeOf(first), why: first.Obstacle}
	if first.Launch == nil {
		return best
	}
	gain := func(g *group) int { return p.timeOf(g.members...) - g.time }
	for _, try := range [...]func([]*node) (*group, *refusal){p.strips, p.pointwise, p.merge} {
		switch g, why := p.grow(try); {
		case g != nil && (gain(g) > gain(best) || Eager && best.way == alone):
			best = g
		case best.way == alone:
			best.why = cmp.Or(best.why, why)
		}
	}
	return best
}

// mostPassed bounds the entries that are left behind a group, although they were recorded before some of its members.
const mostPassed = 12

// grow adds to the first pending entry each later one that try allows. It returns the group on the way there that takes the least
// part of its members' own time, or nil if none pays; and why the first that could not join did not.
func (p *planner) grow(try func([]*node) (*group, *refusal)) (best *group, why string) {
	members, share := []*node{p.pending[0]}, 0.97
	if _, no := try(members); no != nil && no.final {
		return nil, no.why
	}
	var passed []*node
	for _, n := range p.pending[1:] {
		if len(members) == mostStages {
			why = cmp.Or(why, "it is as long as it may be")
		} else if n.Barrier {
			why = cmp.Or(why, "the next is a loop or can fail")
		}
		if n.Barrier || len(passed) > mostPassed || len(members) == mostStages {
			break
		}
		var g *group
		no := refuse("")
		switch {
		case n.Launch == nil:
			no.why = "the next cannot be fused"
		case !slices.ContainsFunc(passed, n.conflicts):
			g, no = try(append(slices.Clip(members), n))
		}
		if no != nil {
			why, passed = cmp.Or(why, no.why), append(passed, n)
			continue
		}
		members = append(members, n)
		if g == nil {
			continue
		}
		if part := float64(g.time) / float64(p.timeOf(members...)); part <= share || Eager {
			best, share = g, part
		}
	}
	if best == nil && len(members) > 1 || best != nil && len(best.members) < len(members) {
		why = "fusing the next would not pay"
	}
	if best != nil {
		best.why = why
	}
	return best, why
}

// add appends the step of a group, after any that bring home what it cannot find in a twin.
func (p *planner) add(g *group) {
	p.bringHome(func(s *twin) bool {
		return !slices.ContainsFunc(g.flips, s.isOf) && slices.ContainsFunc(g.members, func(n *node) bool { return !s.admits(n) })
	})
	step := Step{way: g.way, Moved: g.moved, time: g.time, why: g.why}
	for _, n := range g.members {
		step.Entries, step.Touches, step.apart = append(step.Entries, n.number), append(step.Touches, n.Touches...), step.apart+n.moved
	}
	p.run(step, g)
}

// run appends a step, and moves the storages that its group flips.
func (p *planner) run(step Step, g *group) {
	for _, s := range p.twinned {
		step.away = append(step.away, s.Extent)
	}
	for _, s := range g.flips {
		step.Touches = append(step.Touches, Touch{s.Extent, true}) // which stands for its twin too
		if i := slices.IndexFunc(p.twinned, s.isOf); i >= 0 {
			p.twinned = slices.Delete(p.twinned, i, i+1)
			continue
		}
		p.twinned = append(p.twinned, s.clone())
		if !slices.Contains(p.result.Twinned, s.Extent) {
			p.result.Twinned = append(p.result.Twinned, s.Extent)
		}
	}
	if kernel := g.kernel; kernel != nil {
		step.Kernel = func(twins map[Extent]int) *fuse.Kernel { return kernel(step.Relocation(twins), twins) }
	}
	p.result.Steps, p.result.time = append(p.result.Steps, step), p.result.time+step.time
}

// bringHome adds a step for each chosen storage that is away.
func (p *planner) bringHome(chosen func(*twin) bool) {
	for _, s := range slices.Clone(p.twinned) {
		if chosen(s) {
			g := p.copyHome(s)
			p.result.copying += g.time
			p.run(Step{way: homeward, Moved: g.moved, time: g.time}, g)
		}
	}
}

// mostArguments bounds the bytes that the bodies of a group pass, to leave room for its schedule's in the 4 KiB that CUDA allows.
const mostArguments = 2048

// admit refuses bodies that cannot be stages of one kernel, however they use memory. It has allowed all but the last.
func (p *planner) admit(members []*node) *refusal {
	last, arguments := members[len(members)-1], 0
	if !last.isSurveyed() {
		return &refusal{"the next cannot be fused", true}
	}
	// A launch of about the same size is worth having even if it shares nothing, since a later one may read from both.
	size := members[0].Launch.points()
	related := max(last.Launch.points()-size, size-last.Launch.points()) <= size/8
	for _, n := range members {
		arguments += n.Launch.weight.Arguments
		related = related || n != last && n.touched&last.touched != 0
	}
	switch {
	case arguments > mostArguments:
		return &refusal{"with the next it would have too many arguments", true}
	case !related && !p.isSmall(last):
		return refuse("the next shares no view with it")
	}
	return nil
}

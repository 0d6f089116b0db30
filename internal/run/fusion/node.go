package fusion

import (
	"cmp"
	"slices"
)

// A node is an entry, with what it does to memory.
type node struct {
	*Entry
	number   int
	accesses []access
	barrier  int // the number of the next entry that is a barrier, or else the count of entries

	touched, written uint64 // a bit for each storage, which several may share
	moved            int    // bytes
}

// A storage is memory that some views span, and that overlaps no other.
type storage struct {
	Extent
	pitches []int // of its largest view
	uses    []use // in order
}

type use struct {
	*node
	*access
}

func newNodes(entries []Entry) []*node {
	nodes, barrier := make([]*node, len(entries)), len(entries)
	var all []use
	for i := range slices.Backward(entries) {
		n := &node{Entry: &entries[i], number: i, barrier: barrier}
		n.findAccesses()
		if n.Barrier {
			barrier = i
		}
		for j := range n.accesses {
			all = append(all, use{n, &n.accesses[j]})
		}
		nodes[i] = n
	}
	findStorages(all)
	for _, n := range nodes {
		var accesses []*access
		for j := range n.accesses {
			a := &n.accesses[j]
			a.storage.uses, accesses = append(a.storage.uses, use{n, a}), append(accesses, a)
		}
		n.moved = traffic(accesses)
	}
	return nodes
}

func (n *node) findAccesses() {
	switch {
	case n.Discards != nil:
		n.accesses = []access{{Footprint: *n.Discards, view: Extent{n.Discards.Start, n.Discards.End()}, writes: true, certain: true}}
	case n.isSurveyed():
		n.accesses = slices.Clone(n.Launch.accesses)
	default:
		for _, t := range n.Touches {
			if t.Lo < t.Hi {
				n.accesses = append(n.accesses, wholly(t.Extent, t.Written))
			}
		}
	}
}

// isSurveyed reports whether the entry is a launch whose accesses are known one by one.
func (e *Entry) isSurveyed() bool { return e.Launch != nil && e.Launch.accesses != nil }

// findStorages gives each access its storage.
func findStorages(all []use) {
	slices.SortStableFunc(all, func(a, b use) int { return cmp.Compare(a.view.Lo, b.view.Lo) })
	var s *storage
	bit, largest := uint64(1), 0
	for _, u := range all {
		if s == nil || u.view.Lo >= s.Hi {
			s, bit, largest = &storage{Extent: u.view}, bit<<1|bit>>63, 0
		}
		if span := u.view.Hi - u.view.Lo; u.pitches != nil && (span > largest || span == largest && len(u.pitches) > len(s.pitches)) {
			s.pitches, largest = u.pitches, span
		}
		s.Hi, u.storage, u.touched = max(s.Hi, u.view.Hi), s, u.touched|bit
		if u.writes {
			u.written |= bit
		}
	}
}

// conflicts reports whether the order of two entries may matter.
func (n *node) conflicts(other *node) bool {
	if n.written&other.touched|n.touched&other.written == 0 {
		return false
	}
	for i := range n.accesses {
		for j := range other.accesses {
			if n.accesses[i].conflicts(&other.accesses[j]) {
				return true
			}
		}
	}
	return false
}

// A fate is what becomes of the values that an access writes.
type fate struct {
	readers []*node
	outlast bool // they may be read by others too, or after the entries
}

// farthestUse bounds the uses of a storage among which a fate is sought, so that time grows in proportion to the entries.
const farthestUse = 256

// isNeeded reports whether anything but the members of a group may read what a store of n writes.
// A barrier may, since a failure there leaves the views of all earlier launches to be looked at.
func (n *node) isNeeded(a *access, members []*node) bool {
	if a.fate == nil {
		a.fate = n.follow(a)
	}
	return a.fate.outlast || slices.ContainsFunc(a.fate.readers, func(r *node) bool { return !slices.Contains(members, r) })
}

func (n *node) follow(a *access) *fate {
	uses := a.storage.uses
	next, _ := slices.BinarySearchFunc(uses, n.number+1, func(u use, number int) int { return cmp.Compare(u.number, number) })
	f := &fate{outlast: true}
	var overwriter *node
	for i, u := range uses[next:] {
		switch {
		case overwriter != nil && u.node != overwriter:
			return f
		case overwriter == nil && (i >= farthestUse || u.number >= n.barrier):
			return f
		case u.reads && !slices.Contains(f.readers, u.node) && u.Meets(a.Footprint):
			f.readers = append(f.readers, u.node)
		case u.certain && u.Covers(a.Footprint):
			overwriter, f.outlast = u.node, false
		}
	}
	return f
}

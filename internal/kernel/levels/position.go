package levels

// A Position is a thread's place in a [Stack]: for each depth, its index among that level's extents.
type Position [Max]Dim3

// Locate returns the position of the thread that has rank thread in the block that has rank block in the launch.
// It is the inverse of [Stack.Rank]. So the blocks of a cluster are consecutive, and a flat grid of
// flat blocks, in flat clusters, can run any stack that is launchable.
func (s Stack) Locate(block, thread int) Position {
	var p Position
	blockDepth := s.depth(Block)
	rank := thread
	for k := range Max {
		j := Max - 1 - k
		if j >= s.n {
			continue
		}
		if j == blockDepth-1 {
			rank = block
		}
		d := s.entries[j].dims
		p[j].X, rank = rank%d.X, rank/d.X
		p[j].Y, rank = rank%d.Y, rank/d.Y
		if j == 0 || j == blockDepth { // what is left of either rank is in range already
			p[j].Z = rank
		} else {
			p[j].Z, rank = rank%d.Z, rank/d.Z
		}
	}
	return p
}

// Index returns where, along each axis of level, the unit that holds p lies.
func (s Stack) Index(p Position, unit, level ID) Dim3 {
	lo, hi := s.span(unit, level)
	var i Dim3
	for j := range Max {
		if lo <= j && j < hi {
			i = i.times(s.entries[j].dims)
			i = Dim3{i.X + p[j].X, i.Y + p[j].Y, i.Z + p[j].Z}
		}
	}
	return i
}

// Rank numbers the units of level so that those in any level between the two are consecutive,
// and returns the number of the one that holds p.
func (s Stack) Rank(p Position, unit, level ID) int {
	lo, hi := s.span(unit, level)
	r := 0
	for j := range Max {
		if lo <= j && j < hi {
			d := s.entries[j].dims
			r = r*d.Count() + (p[j].Z*d.Y+p[j].Y)*d.X + p[j].X
		}
	}
	return r
}

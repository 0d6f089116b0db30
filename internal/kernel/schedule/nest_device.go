package schedule

import (
	"cmp"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// A box is the shape of a device's tiles: some threads, each of which takes either steps along one loop, or a block of points.
type box struct {
	threads      int   // the most in a group
	widths       Point // the most along each loop, or 0
	steps, along int
	march        bool
	block        Point
	resident     int // the fewest groups that a multiprocessor should have room for, or 0
}

// usualBox returns a box of at most the given threads and steps.
func (n *nest) usualBox(info *backend.Info, p *launch.Profile, points, threads, steps int) box {
	b := box{threads: threads, steps: steps}
	if points/(threads*steps) < 2*info.Units {
		b.steps = 1 // threads hide latency as well as steps do, while there is room for more of them
	}
	switch {
	case n.depth > 1 && p.Transposes:
		b.widths[0] = 32
	case n.depth > 2 && p.Neighbors:
		b.widths[0] = 64 // a squarer cross-section has less halo
	}
	// Threads step along the slowest loop that is long enough. A stencil's thread then loads each plane of its column
	// once for all its steps. A transposing one steps along the other contiguous loop.
	for j := 1; j < n.depth && b.steps > 1; j++ {
		if n.extent[j]%b.steps == 0 || n.extent[j] >= 4*b.steps {
			if b.along, b.march = j, p.Neighbors || p.Transposes; p.Transposes {
				break
			}
		}
	}
	return b
}

// cutForDevice cuts the range into tiles, and returns the size of a group.
// Consecutive threads take consecutive offsets of loop 0, so that their accesses coalesce.
func (n *nest) cutForDevice(info *backend.Info, l *Loop, b *box) int {
	n.steps, n.along, n.march, n.block = b.steps, b.along, b.march, b.block
	warp := clamp(info.Target.WarpSize, 1, b.threads)
	if n.worthAligning(l) && n.block == (Point{}) {
		n.skew = n.lo[n.dim[0]] & (warp - 1)
	}
	budget, used := b.threads, 1
	for j := range n.depth {
		limit, each := budget, max(n.block[j], 1)
		if given := cmp.Or(l.Tile[n.dim[j]], b.widths[j]); given > 0 {
			limit = min(limit, given)
		}
		if j == n.along {
			each *= n.steps
		}
		span := ceilDiv(n.span(j), each)
		size := ceilDiv(span, ceilDiv(span, limit))
		switch {
		case n.depth == 1:
			size = b.threads
		case j == 0 && size < n.span(0) && roundUp(size, warp) <= limit:
			size = roundUp(size, warp)
		case j == 0 && size < span && warp%limit == 0:
			size = limit // a warp is whole rows of the box
		}
		n.threads[j], n.tile[j] = newDivisor(size), size*each
		budget, used = budget/size, used*size
	}
	n.number()
	return min(roundUp(used, warp), b.threads)
}

// visitThread is visit on a device.
func (n *nest) visitThread(t machine.Thread, f func(p Point)) {
	depth, steps, along := machine.Const(n.depth), machine.Const(n.steps), machine.Const(n.along)

	var place Point // in the tile
	rank := t.Rank
	machine.Unrolled(depth-1, func(j int) { rank, place[j] = n.threads[j].split(rank) })
	if depth > 1 && rank >= n.threads[depth-1].by {
		return // the thread only fills up a warp
	}
	place[depth-1] = rank

	if machine.Const(n.block[0]) > 0 {
		n.eachTile(t, func(tile int) { n.visitBlock(tile, place, f) })
		return
	}
	gap := n.threads[along].by
	if machine.Const(n.march) {
		place[along], gap = place[along]*steps, 1
	} else if depth == 1 && steps > 1 {
		gap = machine.Const(gap) // the steps become offsets in the instructions that load and store
	}

	n.eachTile(t, func(tile int) {
		at, inside := n.origin(tile), true
		machine.Unrolled(depth, func(j int) {
			at[j] += place[j]
			if j != along || steps == 1 {
				inside = inside && uint(at[j]) < uint(n.extent[j])
			}
		})
		if !inside {
			return
		}
		p, x := n.line(at, along), at[along]
		if steps == 1 || x >= 0 && x+(steps-1)*gap < n.extent[along] {
			// With no branch between the points, all their loads are issued before the first is needed.
			machine.Batched(steps, func(k int) {
				n.move(&p, along, x+k*gap)
				f(p)
			})
			return
		}
		end := min(x+steps*gap, n.extent[along])
		for x < 0 {
			x += gap
		}
		for ; x < end; x += gap {
			n.move(&p, along, x)
			f(p)
		}
	})
}

// visitBlock jams the points of the thread at a place in a tile. They are a box apart along loop 0, and adjacent along the others.
//
// One that is past the end of the range is replaced by another of the thread's own, which a [launch.Profile] that is Repeatable allows.
// A second copy of the body for the edges would run its points in turn, and the whole launch would wait for that.
func (n *nest) visitBlock(tile int, place Point, f func(p Point)) {
	depth, first, inside, count := machine.Const(n.depth), n.origin(tile), true, 1
	machine.Unrolled(depth, func(j int) {
		edge := machine.Const(n.block[j])
		if count *= edge; j > 0 {
			place[j] *= edge
		}
		first[j] += place[j]
		inside = inside && uint(first[j]) < uint(n.extent[j])
	})
	if !inside {
		return
	}
	machine.Batched(count, func(k int) {
		at := first
		machine.Unrolled(depth, func(j int) {
			edge := machine.Const(n.block[j])
			step := k % edge
			if k /= edge; j == 0 {
				step *= n.threads[0].by
			}
			if first[j]+step < n.extent[j] {
				at[j] += step
			}
		})
		f(n.line(at, -1))
	})
}

// eachTile calls f for the tiles of the thread's group. Where that is one, there is no loop: a compiler would unroll it,
// and spend registers on all that it could move out of it.
func (n *nest) eachTile(t machine.Thread, f func(tile int)) {
	if machine.Const(n.single) {
		f(t.Group)
		return
	}
	for tile, turn := t.Group, uint32(1); tile < n.tiles; tile, turn = tile+t.Groups, turn+1 {
		f(tile)
		pollOnDevice(t, turn)
	}
}

// pollOnDevice ends a turn, counted from 1, of a group's loop over pieces of work. A group also polls when it starts.
func pollOnDevice(t machine.Thread, turn uint32) {
	if turn%turnsPerPoll == 0 {
		machine.Poll(t)
	}
}

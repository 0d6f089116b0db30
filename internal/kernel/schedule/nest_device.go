package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// cutForDevice cuts the range into tiles of at most the given threads and steps, and returns the size of a group.
// Consecutive threads take consecutive offsets of loop 0, so that their accesses coalesce.
func (n *nest) cutForDevice(info *backend.Info, l *Loop, p *launch.Profile, points, threads, steps int) int {
	warp := clamp(info.Target.WarpSize, 1, threads)
	if points/(threads*steps) < 2*info.Units {
		steps = 1 // threads hide latency as well as steps do, while there is room for more of them
	}
	if n.worthAligning(l) {
		n.skew = n.lo[n.dim[0]] & (warp - 1)
	}
	n.chooseSteps(p, steps)

	budget := threads
	for j := range n.depth {
		limit := budget
		switch given := l.Tile[n.dim[j]]; {
		case given > 0:
			limit = min(limit, given)
		case j == 0 && n.depth > 1 && p.Transposes:
			limit = min(limit, 32)
		case j == 0 && n.depth > 2 && p.Neighbors:
			limit = min(limit, 64) // a squarer cross-section has less halo
		}
		if j == n.along {
			limit = min(limit, ceilDiv(n.span(j), n.steps))
		}
		size := n.even(j, limit)
		switch {
		case n.depth == 1:
			size = threads
		case j == 0 && size < n.span(0) && roundUp(size, warp) <= limit:
			size = roundUp(size, warp)
		}
		n.threads[j], n.tile[j] = newDivisor(size), size
		budget /= size
	}
	used := 1
	for j := range n.depth {
		used *= n.tile[j]
	}
	n.tile[n.along] *= n.steps
	n.number()
	return min(roundUp(used, warp), threads)
}

// chooseSteps picks the loop that threads step along: the slowest that is long enough. A stencil's thread then
// loads each plane of its column once for all its steps. A transposing one steps along the other contiguous loop.
func (n *nest) chooseSteps(p *launch.Profile, steps int) {
	n.steps = steps
	if steps == 1 {
		return
	}
	for j := 1; j < n.depth; j++ {
		if n.extent[j]%steps == 0 || n.extent[j] >= 4*steps {
			n.along, n.march = j, p.Neighbors || p.Transposes
			if p.Transposes {
				return
			}
		}
	}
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
			step := func(k int) {
				n.move(&p, along, x+k*gap)
				f(p)
			}
			if machine.Const(n.march) { // a stencil's steps share loads, and on an H200 are 4% faster in order
				machine.Unrolled(steps, step)
			} else {
				machine.Batched(steps, step)
			}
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

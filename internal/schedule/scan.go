package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/launch"
	"github.com/grainhpc/grain/internal/machine"
)

// Scan queues a scan over l, which has rank 1. It passes over memory once, whatever schedule l asks for.
func Scan[T any](s *launch.Stream, l *Loop, out *Outcome[T], value func(i int) T, emit func(i int, before, value T)) error {
	points, err := l.count()
	if err != nil {
		return err
	}
	if points == 0 {
		return out.DeliverEmpty(s, l.Label)
	}
	probe := scanProbe[T]{scan[T]{lo: l.Lo[0], hi: l.Hi[0], out: *out, value: value, emit: emit}}
	profile, err := launch.Inspect(s, 1, &probe)
	if err != nil {
		return err
	}
	if s.Info().Target.OnHost() {
		return scanOnHost(s, l, &profile, probe.scan)
	}
	return scanOnDevice(s, l.Label, &profile, probe.scan)
}

// A scan is what the kernels of the host and of a device have in common.
type scan[T any] struct {
	lo, hi      int
	tile, tiles int
	out         Outcome[T]
	value       func(i int) T
	emit        func(i int, before, value T)
}

// index returns the user's index at an offset into the range.
func (k *scan[T]) index(x int) int { return machine.Coordinate(0, k.lo+x, k.lo, k.hi) }

// piece returns the offset of a tile and its number of points.
func (k *scan[T]) piece(tile int) (start, n int) {
	start = tile * k.tile
	return start, min(k.tile, k.hi-k.lo-start)
}

type scanProbe[T any] struct{ scan[T] }

func (k scanProbe[T]) Run(t machine.Thread) {
	i := machine.Coordinate(0, t.Group, k.lo, k.hi)
	v := k.value(i)
	k.emit(i, k.out.Op.Join(k.out.Identity, v), v)
	machine.Keep(v)
}

// A hostScan is a chain. Workers take tiles in order, and scan each in their cache. Only the prefix passes
// from one tile to the next, at the price of one join, so the rest of the work overlaps.
type hostScan[T any] struct {
	scan[T]
	shares         Shares
	buffer         int             // bytes from one group's values or before to the next's
	values, before machine.Address // of the tile in hand
	turn, carry    machine.Address // the tile whose prefix is known, and that prefix
}

func scanOnHost[T any](s *launch.Stream, l *Loop, p *launch.Profile, common scan[T]) (err error) {
	k := hostScan[T]{scan: common}
	points := k.hi - k.lo
	k.tile = ceilDiv(points, fixedShares(s.Info(), points, p))
	if k.tile >= machine.MaxLanes {
		k.tile = roundUp(k.tile, machine.MaxLanes)
	}
	k.tile = min(k.tile, floorPow2(scanTileBytes/max(sizeOf[T](), 1)))
	k.tiles = ceilDiv(points, k.tile)
	groups := min(workers(s.Info(), l, points, p), k.tiles)
	if s.Info().Target.Strict() { // which runs its groups one at a time
		k.tile = min(points, machine.MaxScanTile, floorPow2(scanTileBytes/max(sizeOf[T](), 1)))
		k.tiles, groups = ceilDiv(points, k.tile), 1
	}

	k.buffer = padded[T](k.tile) + cacheLine // the extra line keeps the two buffers from meeting in the same sets
	if k.values, err = s.Workspace(2*groups*k.buffer + padded[T](1)); err != nil {
		return err
	}
	k.before, k.carry = offset(k.values, groups*k.buffer), offset(k.values, 2*groups*k.buffer)
	if k.turn, err = counter(s, doneCounter); err != nil {
		return err
	}
	// With tickets, the tile that a worker waits for is in the hands of one that has started.
	if err := k.shares.Plan(s, k.tiles, true); err != nil {
		return err
	}
	return launch.Run(s, l.Label, &k, backend.Grid{Groups: groups, Threads: 1})
}

func (k hostScan[T]) Run(t machine.Thread) {
	values, before := offset(k.values, t.Group*k.buffer), offset(k.before, t.Group*k.buffer)
	op := k.out.Op
	k.shares.Each(t, func(tile int) {
		start, n := k.piece(tile)
		machine.Lanes(machine.Independent, func(lane, lanes int) {
			row(0, n, lane, lanes, func(x int) {
				machine.Tell(machine.NextValue, x, 0)
				*machine.At[T](values, x) = k.value(k.index(start + x))
			})
		})
		total := k.out.Identity
		for x := range n {
			*machine.At[T](before, x) = total
			total = k.out.join(total, *machine.At[T](values, x), inOrder)
		}
		prefix := k.pass(t, tile, total)
		machine.Lanes(machine.Independent, func(lane, lanes int) {
			row(0, n, lane, lanes, func(x int) {
				machine.Tell(machine.NextEmit, x, 0)
				k.emit(k.index(start+x), op.Join(prefix, *machine.At[T](before, x)), *machine.At[T](values, x))
			})
		})
	})
}

// pass waits for the join of the tiles before this one and returns it, having passed it on with this tile's total.
func (k *hostScan[T]) pass(t machine.Thread, tile int, total T) T {
	turn, carry := machine.At[int](k.turn, 0), machine.At[T](k.carry, 0)
	prefix := k.out.Identity
	if tile > 0 {
		for machine.Load(turn, machine.Acquire) != tile {
			machine.Pause(t)
		}
		prefix = *carry
	}
	total = k.out.Op.Join(prefix, total)
	if tile < k.tiles-1 {
		*carry = total
		machine.Store(turn, tile+1, machine.Release)
	} else {
		machine.Store(turn, 0, machine.Relaxed)
		k.out.Deliver(total)
	}
	return prefix
}

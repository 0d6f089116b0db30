package schedule

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
)

// ReduceArray queues the join, into each element of result, of what body contributes at the points of l.
func ReduceArray[T any](s *launch.Batch, l *Loop, r *Reducer[T], result strided.Array[T, [1]int], body Contribution[T]) error {
	if widens(s, r) {
		return reduceArray(s, l, r, &wideSum, result, body)
	}
	return reduceArray(s, l, r, r, result, body)
}

func reduceArray[T, A any](s *launch.Batch, l *Loop, r *Reducer[T], held *Reducer[A], result strided.Array[T, [1]int], body Contribution[T]) error {
	points, err := l.count()
	if err != nil {
		return err
	}
	k := arrayKernel[T, A]{bins: NewBins(s.Info(), r, held, result.Shape[0]), body: body}
	if points > 0 {
		if err := k.launch(s, l, points); err != nil {
			return err
		}
	}
	return k.bins.Finish(s, l.Label, result)
}

// A probeAcc is the acc of a kernel that is only inspected.
type probeAcc[T any] struct {
	reducer Reducer[T]
	memory  machine.Address
	length  int
}

// run calls body, and refuses the launch if that does more with acc than join into it.
func (a *probeAcc[T]) run(body func(acc []T)) {
	body(unsafe.Slice(machine.At[T](a.memory, 0), a.length))
	machine.RequireJoins(a.reducer.Identity, func(acc []T) { acc[0] = a.reducer.Op.Join(acc[0], acc[1]) }, body)
}

type arrayProbe[T any] struct {
	bounds bounds
	acc    probeAcc[T]
	body   Contribution[T]
}

func (k arrayProbe[T]) Run(t machine.Thread) {
	k.acc.run(func(acc []T) { k.body.Into(k.bounds.sample(t), acc) })
}

// An arrayKernel has no lanes, since two of them might contribute to the same element.
type arrayKernel[T, A any] struct {
	nest    nest
	bins    Bins[T, A]
	threads int // the most in a group
	body    Contribution[T]
}

func (k *arrayKernel[T, A]) launch(s *launch.Batch, l *Loop, points int) error {
	somewhere, err := s.Workspace(1) // the probe never runs
	if err != nil {
		return err
	}
	profile, err := launch.Inspect(s, l.Rank, &arrayProbe[T]{l.bounds(), probeAcc[T]{k.bins.reducer, somewhere, k.bins.length}, k.body})
	if err != nil {
		return err
	}
	grid, shares := k.cut(s.Info(), l, profile, points)
	k.bins.Cut(shares, k.nest.shares, grid.Threads)
	if err := k.bins.Start(s, l.Label, l.Dynamic); err != nil {
		return err
	}
	return launch.Run(s, l.Label, k, grid)
}

func (k *arrayKernel[T, A]) cut(info *backend.Info, l *Loop, p *launch.Profile, points int) (grid backend.Grid, shares int) {
	copies := k.bins.MostCopies(work(points, p))
	k.threads = groupThreads
	if info.Target.HasWorkers() {
		shares = min(copies, fixedShares(info, points, p))
		return k.nest.cutPieces(info, l, p, points, shares, k.bins.longestPiece(info, p, shares))
	}

	threads, steps := k.threads, stepsFor(p, reduceSteps)
	switch k.bins.placement {
	case perThread:
		steps = 1
	case perColumn: // the smaller the groups, the less on-chip memory is left over
		for threads > fewestThreads && k.bins.columnBytes(threads) > info.MaxShared/4 {
			threads /= 2
		}
	case perGroup:
		// Each group ends by adding its bins to the grid's, and those atomics meet. So groups are large, and few.
		// They also have to be where few fit on a multiprocessor beside their bins.
		if shared := k.bins.Shared(threads); shared > 0 && steps > 1 || shared > info.MaxShared/(groupsPerUnit/2) && !p.Loops {
			k.threads *= 4
			threads = k.threads
		}
	}
	grid = k.nest.cutResident(info, l, p, points, min(threads, info.MaxThreads, copies), steps)
	if grid.Shared = k.bins.Shared(grid.Threads); grid.Shared > 0 {
		resident := info.MostResident(grid.Threads, grid.Shared) * info.Units
		if k.bins.placement == perColumn && grid.Threads < groupThreads {
			grid.Groups = resident
		}
		grid.Groups = min(grid.Groups, resident) // a second wave would only add flushes
	}
	grid.Groups = k.bins.groupsFor(info, p, k.nest.tiles*k.nest.steps, grid.Groups)
	grid.Groups = min(grid.Groups, copies/grid.Threads, k.nest.tiles, info.MaxGroups)
	return grid, grid.Groups
}

func (k arrayKernel[T, A]) Run(t machine.Thread) {
	machine.Bounds(machine.Const(k.threads), 0)
	k.bins.Run(t, func(piece int, acc []T) {
		k.nest.visit(t, piece, 0, 1, func(p Point) { k.body.Into(p, acc) })
	})
}

package schedule

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/launch"
	"github.com/grainhpc/grain/internal/machine"
	"github.com/grainhpc/grain/internal/strided"
)

// ReduceArray queues the join, into each element of result, of what body contributes at the points of l.
func ReduceArray[T any](s *launch.Stream, l *Loop, r *Reducer[T], result strided.Array[T, [1]int], body Contribution[T]) error {
	points, err := l.count()
	if err != nil {
		return err
	}
	k := arrayKernel[T]{bins: NewBins(s.Info(), r, result.Shape[0]), body: body}
	if points > 0 {
		if err := k.launch(s, l, points); err != nil {
			return err
		}
	}
	return k.bins.Finish(s, l.Label, result)
}

type arrayProbe[T any] struct {
	bounds bounds
	memory machine.Address
	length int
	body   Contribution[T]
}

func (k arrayProbe[T]) Run(t machine.Thread) {
	k.body.Into(k.bounds.sample(t), unsafe.Slice(machine.At[T](k.memory, 0), k.length))
}

// An arrayKernel has no lanes, since two of them might contribute to the same element.
type arrayKernel[T any] struct {
	nest    nest
	bins    Bins[T]
	threads int // the most in a group
	body    Contribution[T]
}

func (k *arrayKernel[T]) launch(s *launch.Stream, l *Loop, points int) error {
	somewhere, err := s.Workspace(1) // the probe never runs
	if err != nil {
		return err
	}
	profile, err := launch.Inspect(s, l.Rank, &arrayProbe[T]{l.bounds(), somewhere, k.bins.length, k.body})
	if err != nil {
		return err
	}
	grid, shares := k.cut(s.Info(), l, profile, points)
	if err := k.bins.Start(s, l.Label, shares, grid.Threads, l.Dynamic); err != nil {
		return err
	}
	return launch.Run(s, l.Label, k, grid)
}

func (k *arrayKernel[T]) cut(info *backend.Info, l *Loop, p *launch.Profile, points int) (grid backend.Grid, shares int) {
	copies := k.bins.MostCopies(work(points, p))
	k.threads = groupThreads
	if info.Target.OnHost() {
		grid = k.nest.cutFixed(info, l, p, points, min(copies, fixedShares(info, points, p)))
		return grid, k.nest.shares
	}

	// Each group ends by adding its bins to the grid's, and those atomics meet. So groups are large, and few.
	// They also have to be where few fit on a multiprocessor beside their bins.
	shared, steps := k.bins.Shared(), stepsFor(p, reduceSteps)
	if shared > 0 && steps > 1 || shared > info.MaxShared/(groupsPerUnit/2) && !p.Loops {
		k.threads *= 4
	}
	if k.bins.placement == perThread {
		steps = 1
	}
	grid = k.nest.cutResident(info, l, p, points, min(k.threads, info.MaxThreads, copies), steps)
	grid.Groups = min(grid.Groups, copies/grid.Threads)
	if shared > 0 {
		grid.Groups = min(grid.Groups, info.MostResident(grid.Threads, shared)*info.Units) // a second wave would only add flushes
	}
	grid.Shared = shared
	return grid, grid.Groups
}

func (k arrayKernel[T]) Run(t machine.Thread) {
	machine.Bounds(machine.Const(k.threads), 0)
	k.bins.Run(t, func(share int, acc []T) {
		k.nest.visit(t, share, 0, 1, func(p Point) { k.body.Into(p, acc) })
	})
}

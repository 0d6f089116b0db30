package schedule

import (
	"math/bits"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/launch"
)

// lanesFor returns how many of a device's threads should run each point of a For together, and share its calls of [Fold].
// That is as many as the device has room for. It decides the order of a Fold's joins, and so depends on nothing that is timed or compiled.
func lanesFor(info *backend.Info, body *launch.Body, points int) int {
	if info.Target.WarpSize != warpSize || !body.UsesLanes() {
		return 1
	}
	return floorPow2(min(info.Concurrency/points, warpSize))
}

// forInLanes is [For] with several lanes to a point.
func forInLanes(s *launch.Batch, l *Loop, point *forBody, points, lanes int) error {
	k := lanesKernel{body: lanesBody{*point, uint(bits.TrailingZeros(uint(lanes)))}}
	body, err := launch.Inspect(s, nil, l.Rank, &k.body)
	if err != nil {
		return err
	}
	k.nest.arrange(l, &body.Profile)
	b := k.nest.usualBox(s.Info(), &body.Profile, points, groupThreads/2/lanes, 1)
	grid := k.cutInto(s.Info(), l, &b)
	grid.Threads *= lanes
	return launch.Run(s, l.Label, body, &k, grid)
}

type lanesBody struct {
	point forBody
	shift uint // the lanes are 2 to this power. It is not a constant, so that one kernel serves any number of points
}

// A pointLane is the argument of a body that several lanes run.
type pointLane struct {
	at   Point
	rank int // in the group
}

func (b lanesBody) Run(p pointLane) (none machine.None) {
	lanes := 1 << (b.shift & 7)
	w := lanesOf(p.rank, lanes)
	machine.Together(w.Members, w.First, w.Rank, lanes, func() { b.point.Run(p.at) })
	return none
}

type lanesKernel struct {
	sweep
	body lanesBody
}

func (k lanesKernel) Run(t machine.Thread) {
	rank := t.Rank
	t.Rank = rank >> (k.body.shift & 7)
	k.each(t, func(p Point) { machine.Call(0, &k.body, pointLane{p, rank}) })
}

package schedule

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/launch"
)

const (
	groupThreads = 256
	// fewestThreads is the smallest group with which a multiprocessor still reaches its limit of threads.
	fewestThreads = 64
	// groupsPerUnit fills a multiprocessor of 2048 threads.
	groupsPerUnit = 8
	// unrolledCost bounds the instructions of a thread's unrolled points, and with them the time to compile.
	unrolledCost = 512
	// bytesInFlight is what each thread asks of memory before it waits. By Little's law, 4.8 TB/s at 700 ns
	// needs 26 KB in flight on each of an H200's multiprocessors, and registers may allow only 1024 threads there.
	bytesInFlight = 128
	// forSteps and reduceSteps are the most points that a thread takes at once.
	forSteps, reduceSteps = 4, 8
	// stencilCost is unrolledCost for the steps of a stencil, which share their loads and their indices.
	stencilCost = 768
	// teamTurns is the turns of a thread's longest loop that pay for its team's collectives. On an H100, a softmax of rows of 1024
	// takes 432 µs with 4 turns, 339 with 8 and 322 with 16.
	teamTurns = 16
	// turnsPerPoll is how many tiles or teams a group runs between two looks for a failure, which go past its own cache.
	turnsPerPoll = 32
	// collectiveShared is the most on-chip memory that a collective takes before it uses the device's instead.
	collectiveShared = 32 << 10
	// reservedShared is left for the words that a kernel keeps on chip beside its data.
	reservedShared = 1 << 10
)

// stepsFor returns how many points a device's thread should take at once, up to most.
func stepsFor(p *launch.Profile, most int) int {
	if p.Loops {
		return 1
	}
	steps := min(most, unrolledCost/max(p.Cost, 1))
	if !p.Neighbors {
		steps = min(steps, bytesInFlight/max(p.Bytes, 1))
	}
	return floorPow2(steps)
}

// forStepsFor is stepsFor for a For. A stencil takes all the steps or none: on an H100, two are often slower than either.
func forStepsFor(p *launch.Profile) int {
	switch {
	case !p.Neighbors || p.Loops:
		return stepsFor(p, forSteps)
	case forSteps*p.Cost <= stencilCost:
		return forSteps
	}
	return 1
}

// spareRegisters reports whether a device's For has no use for more than a group on each multiprocessor: either it has few
// threads, or each asks enough of memory. On an H200, the registers then make nbody and lbm 4% faster.
func spareRegisters(info *backend.Info, p *launch.Profile, points int) bool {
	return p.Loops && points <= groupThreads*info.Units || p.Bytes > bytesInFlight
}

package fusion

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/fuse"
)

// These are measured on an H200, with examples/hydro and bench/tiling.
const (
	// A multiprocessor has so many registers, of which a thread can have the most.
	unitRegisters, mostRegisters = 1 << 16, 255
	// spareRegisters is what a thread needs beside its windows, for addresses and for a light body.
	spareRegisters = 24
	// groupWarps keeps groups small, since one holds its registers until its slowest warp ends.
	groupWarps = 4
	// A multiprocessor keeps memory busy if it asks for ampleBytes at once. Below scantBytes, its speed falls in proportion.
	ampleBytes, scantBytes = 40 << 10, 16 << 10
	// Below enoughThreads, a multiprocessor waits for the results of instructions.
	enoughThreads = 640
	// warmedLayers is how far ahead the cache is asked for the layers of a grid with rows, whose registers hold only one.
	warmedLayers = 2
	// A thread loads up to mostAhead layers at once, and has a copy of the bodies for each, if none has lightBody instructions.
	mostAhead, lightBody = 4, 32
	// waves is how many times a kernel's warps should fill the GPU.
	waves = 3
	// edgeCost is how much more a warp at an edge of the grid does than others.
	edgeCost = 0.4
)

// cut returns the best way to run a pipeline that moves some bytes, and its time. The costs are those of its stages' bodies.
func (m Machine) cut(p *fuse.Pipeline, costs []int, moved int) (best fuse.Cut, least int, ok bool) {
	margin, domain := p.Margin().Extents(), p.Domain()
	lanes := m.Target.WarpSize
	width := lanes - margin[fuse.LaneAxis]
	if width < lanes/2 || domain.Cells() == 0 {
		return best, 0, false
	}
	choices, along := []int{1}, fuse.LaneAxis
	if p.Fields[0].Stride[fuse.RowAxis] != 0 {
		choices, along = []int{2, 4}, fuse.RowAxis
	}
	for _, rows := range choices {
		f := fit{m, p, costs, fuse.Cut{Lanes: lanes, Width: width, Rows: rows, Warps: groupWarps, Along: along, Ahead: 1}}
		if !f.complete() || !f.withinLimits() {
			continue
		}
		if time := f.time(moved); !ok || time < least {
			best, least, ok = f.Cut, time, true
		}
	}
	return best, least, ok
}

// A fit is one cut of a pipeline, on a machine.
type fit struct {
	machine  Machine
	pipeline *fuse.Pipeline
	costs    []int
	fuse.Cut
}

// complete chooses how far ahead a thread loads, and a warp's layers. It reports whether a thread can have the registers.
func (f *fit) complete() bool {
	if f.Rows > 1 {
		f.Warmed = warmedLayers
	}
	for f.Rows == 1 && f.Ahead < mostAhead && f.asked() < ampleBytes && f.heaviest() < lightBody {
		f.Ahead *= 2
	}
	if f.resident() == 0 && len(f.pipeline.Stages) == 0 { // a copy home has no other way to run
		f.Ahead = 1
	}
	if f.resident() == 0 {
		return false
	}
	// Many layers waste fewer turns, and few even out the load.
	p := f.pipeline
	f.Layers = 1
	each := fuse.Box{Hi: p.Parts(f.Cut)}.Cells() / (waves * f.machine.Units * f.resident() / f.Lanes)
	f.Layers = min(max(each, 2*p.Idle(), 4), max(6*p.Idle(), 16))
	if extent := p.Domain().Extents()[fuse.MarchAxis]; !p.IsLine() {
		parts := p.Parts(f.Cut)[fuse.MarchAxis]
		f.Layers = (extent + parts - 1) / parts
	}
	return true
}

// withinLimits reports whether the machine can launch the kernel's grid.
func (f *fit) withinLimits() bool {
	return f.Warps*f.Lanes <= f.machine.MaxThreads && f.pipeline.Groups(f.Cut).Cells() <= f.machine.MaxGroups
}

func (f *fit) heaviest() int { return slices.Max(append(slices.Clip(f.costs), 0)) }

// resident estimates the threads that a multiprocessor has registers for. It is 0 if one would need more than it can have.
func (f *fit) resident() int {
	registers, group := f.pipeline.Held(f.Cut)+spareRegisters+min(f.heaviest()/3, spareRegisters), f.Warps*f.Lanes
	if registers > mostRegisters {
		return 0
	}
	return min(unitRegisters/registers, f.machine.Concurrency/f.machine.Units) / group * group
}

// asked returns the bytes that a multiprocessor asks of memory at once.
func (f *fit) asked() int { return f.resident() * (f.Ahead + f.Warmed) * f.Rows * f.pipeline.Fetched() }

// time estimates that of the kernel, if its cells have some bytes to move.
func (f *fit) time(moved int) int {
	p, parts := f.pipeline, f.pipeline.Parts(f.Cut)
	bytes := moved + moved/7 + moved*p.Idle()/f.Layers/2
	if asked := f.asked(); 0 < asked && asked < scantBytes {
		bytes = bytes * scantBytes / asked
	}
	inner := parts
	for a, n := range parts {
		if n > 1 {
			inner[a] = n - 2
		}
	}
	warps := float64(fuse.Box{Hi: parts}.Cells())
	warps += edgeCost * (warps - float64(fuse.Box{Hi: inner}.Cells()))
	instructions := warps * float64(f.Lanes*(f.Layers+p.Idle())*p.Instructions(f.Cut, f.costs))
	return f.machine.time(bytes, int(instructions*max(enoughThreads/float64(f.resident()), 1)))
}

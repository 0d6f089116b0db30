package pass

import (
	"cmp"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// turns is how many times the body of a loop is taken to run.
const turns = 8

// longHash is the number of widening products from which they are taken for the rounds of a hash, such as Philox.
// Each round waits for the last, and together they are too long for a processor to start on the next vector meanwhile.
const longHash = 16

// longPath is the cycles from which a path of dependent operations is as long, as through several functions of math.
const longPath = 200

// longLine is the cost of a line's points from which memory keeps up with them, however it is written.
const longLine = 400

// laneCount returns the number of lanes for a region: 1 if vectors would be wrong or slower, else a multiple of width.
// Checks are not weighed, so the answer, and with it the order of a reduction, does not depend on which get proved.
func laneCount(region *kir.Value, width int) int {
	shapes := analysis.FindShapes(region)
	w := weigher{
		Shapes: shapes, Lockstep: region.Lockstep(), region: region, structs: findStructRuns(region, shapes), width: width,
		live: analysis.LiveIn(region), seen: map[*kir.Value]bool{}, loaded: map[*kir.Value]bool{}, ready: map[*kir.Value]int{},
	}
	w.block(region.Body, 1, false)
	if w.illegal || 4*w.vector >= 3*w.scalar*float64(width) {
		return 1
	}
	return max(w.vectorsInFlight()*width, w.lanesInLine())
}

// vectorsInFlight hide the latency of a chain of dependent operations, for as long as they fit in registers.
func (w *weigher) vectorsInFlight() int {
	switch {
	case w.Accumulates && w.longest <= 32:
		return 4
	case 0 < w.chain && w.chain <= 32 && w.longest <= 128, w.widenings >= longHash,
		w.latency >= longPath && 2*float64(w.latency) >= w.longest:
		return 2
	}
	return 1
}

// lanesInLine returns the lanes with which the outputs get whole lines of the cache, so that they can be streamed.
// It leaves out those that take too much computing for that to matter.
func (w *weigher) lanesInLine() (most int) {
	if !w.independent() || w.exchanges || w.width < 4 {
		return 0
	}
	for _, out := range w.outputs {
		lanes := analysis.CacheLine / out.step
		if !w.loaded[out.region] && out.runs == w.mostRuns && out.turn*float64(lanes/w.width) <= longLine {
			most = max(most, lanes)
		}
	}
	return most
}

// An output is a store by all lanes, side by side, of at least 32 bits each.
type output struct {
	region     *kir.Value
	step       int
	runs, turn float64 // of its loop: how many, and the cost of one
}

type weigher struct {
	*analysis.Shapes
	kir.Lockstep
	region  *kir.Value
	structs structRuns
	width   int
	live    *kir.Set
	seen    map[*kir.Value]bool

	illegal        bool
	scalar, vector float64 // the cost of one lane alone, and of a vector of them
	longest        float64 // the most that one turn of a loop costs, without the loops inside it
	chain          float64 // the same, of the loops that carry a floating-point value in each lane
	widenings      int     // that all the lanes compute

	outputs   []output
	mostRuns  float64 // of any block
	loaded    map[*kir.Value]bool
	exchanges bool // the lanes pass each other values, which takes longer with more of them

	ready   map[*kir.Value]int // the cycle in which a value that varies can be known
	latency int                // the latest of those
}

// independent reports whether the lanes are those of a plain For, which does little but store its outputs.
func (w *weigher) independent() bool { return !w.InOrder && !w.Intermittent }

// block adds the costs of b, and returns the part that is not in inner loops, for one run.
func (w *weigher) block(b *kir.Block, runs float64, masked bool) (own float64) {
	if b == nil {
		return 0
	}
	w.mostRuns = max(w.mostRuns, runs)
	var weigh func(v *kir.Value)
	weigh = func(v *kir.Value) {
		if w.seen[v] || !w.live.Has(v) || v.Pin < w.region.ID {
			return
		}
		w.seen[v] = true
		if v.Op != kir.Check {
			for _, a := range v.Args {
				weigh(a)
			}
			if !masked && widening(v) && w.Of(v).Varying {
				w.widenings++
			}
			w.time(v)
			cost := w.cost(v, masked)
			w.scalar, w.vector, own = w.scalar+runs*float64(v.Cost()), w.vector+runs*cost, own+cost
		}
	}
	for _, s := range b.Stmts {
		if !w.live.Has(s) {
			continue
		}
		weigh(s)
		w.illegal = w.illegal || s.Op.Syncs() || s.Op == kir.Interleave || s.Op == kir.Call ||
			!w.independent() && s.Op == kir.Store && w.Of(s.Args[0]).Step == 0
		switch s.Op {
		case kir.LaneXor:
			w.exchanges = true
		case kir.Load:
			w.loaded[s.Args[0].Base()] = true
		case kir.Store:
			whole := !masked && s.Args[1].Type.Size() >= 4 && (w.Contiguous(s) || w.structs[s] != nil)
			if region := s.Args[0].Base(); whole && region.Op == kir.Param {
				w.outputs = append(w.outputs, output{region: region, step: int(w.Of(s.Args[0]).Step), runs: runs})
			}
		case kir.Loop:
			w.loop(s, runs, masked)
		case kir.If: // a lane alone takes one side, and a vector that splits takes both
			split := w.Splits(s)
			before := w.scalar
			own += w.block(s.Body, runs, masked || split) + w.block(s.Else, runs, masked || split)
			if split {
				w.scalar, w.vector = before+0.75*(w.scalar-before)+2*runs, w.vector+3*runs
			}
		case kir.Scope:
			own += w.block(s.Body, runs, masked || w.Divergent[s])
		}
	}
	return own
}

// time notes when v is ready, given when its operands are.
func (w *weigher) time(v *kir.Value) {
	const floatCycles = 4
	if v.Op == kir.Jump && v.Target.Op == kir.Scope {
		for i, phi := range v.Target.Phis {
			w.ready[phi] = max(w.ready[phi], w.ready[v.Args[i]])
		}
	}
	if !v.Op.Pure() || !w.Of(v).Varying {
		return
	}
	start, cycles := 0, v.Cost()
	for _, a := range v.Args {
		start = max(start, w.ready[a])
	}
	if v.Type.IsFloat() && v.Op != kir.Select && cycles == 1 {
		cycles = floatCycles
	}
	w.ready[v] = start + cycles
	w.latency = max(w.latency, start+cycles)
}

func (w *weigher) loop(s *kir.Value, runs float64, masked bool) {
	first := len(w.outputs)
	turn := w.block(s.Body, runs*turns, masked)
	for i := first; i < len(w.outputs); i++ {
		w.outputs[i].turn = cmp.Or(w.outputs[i].turn, turn)
	}
	w.longest = max(w.longest, turn)
	for _, phi := range s.Phis {
		if w.live.Has(phi) && phi.Type.IsFloat() && w.Of(phi).Varying {
			w.chain = max(w.chain, turn)
		}
	}
}

// cost returns the cost of v for a vector, in units of a simple scalar instruction.
func (w *weigher) cost(v *kir.Value, masked bool) float64 {
	lanes, scalar := float64(w.width), float64(v.Cost())
	switch {
	case v.Op == kir.Load || v.Op == kir.Store:
		switch {
		case w.Of(v.Args[0]).Uniform() && v.Op == kir.Load:
			return 1
		case w.Contiguous(v) && masked:
			return 3
		case w.Contiguous(v):
			return 1.5
		case v.Op == kir.Store && !masked && w.structs[v] != nil:
			return 4
		}
		return 16 * lanes // on Skylake, a sparse product takes twice as long with gathers as without vectors
	case v.Op.Controls() || !w.Of(v).Varying:
		return scalar
	case v.Type.IsFloat() && scalar > 1: // the divider is at most half as wide
		return scalar * lanes / 4
	case v.Op == kir.Quo, v.Op == kir.Mod, v.Op == kir.MulHigh, v.Op == kir.Clz, v.Op == kir.Ctz, v.Op == kir.PopCount,
		analysis.Divisions(v.Op) && v.Type.Size() == 8,
		v.Op == kir.Convert && w.width < 8 && v.Type.IsFloat() != v.Args[0].Type.IsFloat() && !v.Type.IsFloat():
		return (scalar + 2) * lanes
	case v.Op == kir.Mul && v.Type.IsInteger():
		return 3
	}
	return 1.5 * scalar
}

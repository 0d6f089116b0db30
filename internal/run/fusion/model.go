package fusion

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
)

// Eager makes recordings fuse whatever they can, however small their views. Tests set it.
var Eager bool

// A Machine is the description of a GPU, from which the model estimates times.
type Machine struct{ *backend.Info }

// Fuses reports whether the recordings of a device fuse their launches. A fused kernel is compiled when it is recorded, so it cannot be baked.
func Fuses(info *backend.Info) bool { return !info.Target.HasWorkers() && info.Target.Verbatim }

// Time is counted in the bytes that memory would move meanwhile.
const (
	// launchTime is what each multiprocessor loses between two kernels of a graph: 1.5 µs on an H200.
	launchTime = 48 << 10
	// A multiprocessor could run 128 threads' instructions in a cycle. Kernels of strips reach 45% of that, and others 85% of memory's peak.
	instructionsPerCycle, usableBandwidth = 0.45 * 128, 0.85
)

// time returns that of a kernel.
func (m Machine) time(bytes, instructions int) int {
	return launchTime*m.Units + max(bytes, int(float64(instructions)/instructionsPerCycle*m.BytesPerCycle*usableBandwidth))
}

// instructions returns those of a launch's body. One on float64 counts for several where the GPU has few units for them.
func (m Machine) instructions(l *Launch) int {
	return l.weight.Others + l.weight.Doubles*max(m.DoubleRatio/2, 1)
}

// timeOf returns that of some entries, one by one.
func (m Machine) timeOf(nodes ...*node) (total int) {
	for _, n := range nodes {
		instructions := 0
		if n.isSurveyed() {
			instructions = m.instructions(n.Launch) * n.Launch.points()
		}
		total += m.time(n.moved, instructions)
	}
	return total
}

// isSmall reports whether a launch takes less time to run than to start.
func (m Machine) isSmall(n *node) bool {
	return n.Launch.Groups*n.Launch.Threads <= m.Concurrency/4 && (n.moved <= launchTime*m.Units || !n.isSurveyed()) || Eager
}

// traffic estimates the bytes that some accesses of one kernel move. What several of them load is loaded once. It reorders them.
func traffic(accesses []*access) (total int) {
	kind := func(a *access) int {
		if a.writes {
			return 1
		}
		return 0
	}
	slices.SortFunc(accesses, func(a, b *access) int { return cmp.Or(kind(a)-kind(b), a.Start-b.Start) })
	for len(accesses) > 0 {
		first, end, bytes, count := accesses[0], 0, 0, 0
		for i, a := range accesses {
			if i > 0 && (kind(a) != kind(first) || a.Start >= end) {
				break
			}
			if !slices.ContainsFunc(accesses[:i], func(b *access) bool { return b.Meets(a.Footprint) && b.bytes >= a.bytes }) {
				bytes += a.bytes
			}
			end, count = max(end, a.End()), i+1
		}
		total, accesses = total+min(bytes, end-first.Start), accesses[count:]
	}
	return total
}

package euler

import (
	"math"

	"github.com/grainhpc/grain"
)

// A Snapshot is the density of a flow's cells at one time, in Go's memory.
type Snapshot struct {
	Time    float64              // since the diaphragm burst
	Density grain.View2[float64] // of each cell, without the images beyond the walls
}

// Snapshot waits for the steps that are queued, and returns where they have left the flow.
func (f *Flow) Snapshot() (Snapshot, error) {
	now, err := f.clock.Download()
	if err != nil {
		return Snapshot{}, err
	}
	density, err := download(f.density)
	return Snapshot{now[0].time, density}, err
}

// Deviation returns the mean difference of the density from the exact one, on the diagonal that crosses the diaphragm, and the most
// that the scheme allows. That spreads the shock over a few cells, and the contact over a number that grows slowly.
//
// The solution is self-similar, so a flow that has not run to its end is judged as one of fewer cells that has.
func (s Snapshot) Deviation() (mean, bound float64) {
	n, sum := s.Density.Extent(0), 0.0
	for i := range n {
		sum += math.Abs(s.Density.At(i, i) - sod.at(fromDiaphragm(i, i, n)/s.Time).density)
	}
	cells := float64(n) * s.Time / endTime
	return sum / cells, 0.3 * math.Pow(cells, -0.85)
}

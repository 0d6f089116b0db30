package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/grainhpc/grain/bench/internal/suite"
)

// The sets of rows whose ratios to Kokkos's plain rows are averaged. Sorts, launches and atomics are in neither:
// their ratios are far from the others', and would decide the mean.
var (
	patternRows = strings.Fields("triad dot dot_cache axpy_cache scan_i64 stencil7 reduce_flat mdreduce2 mdreduce3 mdreduce4 mdreduce6 team_yAx nbody")
	appRows     = strings.Fields("cg_large cg_small lj lbm blackscholes mandelbrot aos")
	hostOnly    = strings.Fields("dot_cache axpy_cache")
)

// ratio returns the peer's time over grain's, unless either is missing or wrong, or they computed different things.
func ratio(ours, peer *row) (x float64, ok bool) {
	if ours == nil || peer == nil || peer.wrong || ours.wrong || ours.differs(peer) || median(ours.times) == 0 || median(peer.times) == 0 {
		return 0, false
	}
	return median(peer.times) / median(ours.times), true
}

// summary returns a line for each figure that stands for many rows.
func (r *results) summary() (lines []string) {
	for _, set := range []struct {
		name string
		rows []string
	}{
		{"patterns", patternRows},
		{"applications", appRows},
		{"tuned-on kernels", suite.TunedOn},
		{"held-out kernels", suite.HeldOut},
		{"all kernels", suite.Kernels},
	} {
		if line, ok := r.geometricMean(set.name, set.rows); ok {
			lines = append(lines, line)
		}
	}
	worst, where := math.Inf(1), ""
	for _, ours := range r.rows[grain] {
		if x, ok := ratio(ours, r.find(kokkos, ours.name, ours.name+"_tuned")); ok && x < worst {
			worst, where = x, ours.name
		}
	}
	if where != "" {
		lines = append(lines, fmt.Sprintf("Worst row against Kokkos's best: %.2fx, %s.", worst, where))
	}
	if x, ok := ratio(r.find(grain, "add_rank3"), r.find(grain, "add_flat")); ok {
		lines = append(lines, fmt.Sprintf("grain's range of rank 3 against its flat one: %.2fx.", x))
	}
	return lines
}

// geometricMean averages those of the rows that have a ratio, and names the others.
func (r *results) geometricMean(set string, rows []string) (line string, ok bool) {
	var logs, count float64
	var missing []string
	for _, name := range rows {
		if x, ok := ratio(r.find(grain, name), r.find(kokkos, name)); ok {
			logs, count = logs+math.Log(x), count+1
		} else if !onGPU(grain, r.headings[grain]) || !slices.Contains(hostOnly, name) {
			missing = append(missing, name)
		}
	}
	line = fmt.Sprintf("Geometric mean against Kokkos's plain rows, %s: %.2fx", set, math.Exp(logs/count))
	if missing != nil {
		line += ", without " + strings.Join(missing, ", ")
	}
	return line + ".", count > 0
}

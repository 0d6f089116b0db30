package ptxsim

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/target"
)

// The names of the spaces that lack what some GPUs do. Each lacks all that the one before it does.
const (
	// Unfair lacks progress and lone exits, and has 48 KiB on chip.
	Unfair = Kind + "-unfair"
	// Small has no warps, 128 threads in a group, 16 KiB on chip and 65,535 groups.
	Small = Kind + "-small"
	// Minimal lacks float64, and atomics of 64 bits.
	Minimal = Kind + "-minimal"
)

// models says how each kind of space differs from the one before it.
var models = []struct {
	kind   string
	reduce func(*backend.Info)
}{
	{Kind, func(*backend.Info) {}},
	{Unfair, func(i *backend.Info) {
		t := &i.Target
		t.Lacks |= target.Progress | target.LoneExits
		t.OrderedGroups, t.Clusters, t.AtomicPairs, t.ArgumentArrays = false, false, false, false
		i.MaxShared, i.MaxCluster = 48<<10, 0
	}},
	{Small, func(i *backend.Info) {
		i.Target.WarpSize, i.MaxThreads, i.MaxShared, i.MaxGroups = 1, 128, 16<<10, 1<<16-1
	}},
	{Minimal, func(i *backend.Info) { i.Target.Lacks |= target.Float64 | target.WideAtomics }},
}

package wavefront

import (
	"slices"

	"github.com/grainhpc/grain/internal/backend"
)

// phases ends a run, and returns the calls of each phase that has any. They are the beats, or else what is outside the wedges and then what is in them.
func (f *front) phases() (phases [][][]backend.Call) {
	var lengths []int // of each worker's list in each phase
	for i := range f.groups {
		g := &f.groups[i]
		if g.wedge != outside { // a wedge goes to the worker of its first group
			g.worker = f.groups[f.root(int32(i))].worker
		}
		for f.listOf(g) >= len(lengths) {
			lengths = append(lengths, make([]int, f.Workers)...)
		}
		lengths[f.listOf(g)]++
	}
	lists, room := make([][]backend.Call, len(lengths)), make([]backend.Call, len(f.groups))
	for i, n := range lengths {
		lists[i], room = room[:0:n], room[n:]
	}
	f.sortByTime()
	for i := range f.groups {
		list := &lists[f.listOf(&f.groups[i])]
		*list = append(*list, f.groups[i].Call)
	}
	for phase := range slices.Chunk(lists, f.Workers) {
		if slices.ContainsFunc(phase, func(list []backend.Call) bool { return len(list) > 0 }) {
			phases = append(phases, phase)
		}
	}
	return phases
}

// listOf returns the number of a group's list, among those of all phases.
func (f *front) listOf(g *group) int {
	phase := 0
	if f.beats > 0 {
		phase = int(g.beat())
	} else if g.wedge != outside {
		phase = 1
	}
	return phase*f.Workers + int(g.worker)
}

// sortByTime keeps the order of the groups that have the same time. It is a radix sort, since a run may have a million.
func (f *front) sortByTime() {
	const digitBits, digits = 13, 1 << 13
	f.spare = slices.Grow(f.spare[:0], len(f.groups))[:len(f.groups)]
	for shift := 0; shift < 32; shift += digitBits {
		var next [digits + 1]int32
		for i := range f.groups {
			next[f.groups[i].time>>shift&(digits-1)+1]++
		}
		if int(next[1]) == len(f.groups) {
			continue
		}
		for d := range digits {
			next[d+1] += next[d]
		}
		for _, g := range f.groups {
			at := &next[g.time>>shift&(digits-1)]
			f.spare[*at] = g
			*at++
		}
		f.groups, f.spare = f.spare, f.groups
	}
}

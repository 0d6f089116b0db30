package schedule

import "github.com/grainhpc/grain/internal/kernel/machine"

// A team's collectives share one set of slots. Each ends with a barrier, after which the next may use them.

// requireJoin stops a kernel whose reducer cannot join partial results.
func (r *Reducer[T]) requireJoin() {
	if r.Exact != nil {
		machine.Refuse("ExactSum inside a team", "use Sum there, and ExactSum in Reduce or ReduceInto")
	}
	machine.Require(r.Exact == nil, nil, "ExactSum is for Reduce and ReduceInto, not for use inside a team: use Sum", 0, 0, 0)
	machine.Require(r.Op != nil, nil, "the reducer has no join: use Sum, another built-in reducer, or NewReducer", 0, 0, 0)
}

// Broadcast returns the v of thread from.
func Broadcast[T any](t Team, v T, from int) T {
	const format = "Broadcast from rank %d out of range for a team of %d"
	machine.Require(0 <= from, nil, format, from, t.size, 0)
	machine.Require(from < t.size, nil, format, from, t.size, 0)
	if t.size == 1 {
		return v
	}
	slot := machine.At[T](slots[T](t, machine.OneValue), 0)
	t.apart(func() {
		if t.thread == from*t.league.width() {
			*slot = v
		}
	})
	t.Barrier()
	v = *slot
	t.Barrier()
	return v
}

// TeamReduce returns the join of every thread's v, finished.
func TeamReduce[T any](t Team, r *Reducer[T], v T) T {
	r.requireJoin()
	return r.finish(reduceTeam(t, r, t.fromFirstLane(), r.join(r.Identity, v, commutative)))
}

// TeamScan returns the join of the values of the threads before the caller, and that of all, finished.
func TeamScan[T any](t Team, r *Reducer[T], v T) (before, total T) {
	r.requireJoin()
	before, total = scanTeam(t, r, t.fromFirstLane(), r.join(r.Identity, v, inOrder), inOrder)
	return before, r.finish(total)
}

// fromFirstLane says that the lanes of a thread hold one value between them, if it has several.
func (t Team) fromFirstLane() bool { return t.league.width() > 1 }

// reduceTeam joins the values of all the team's lanes, or else one value for each thread, and returns the result to all.
func reduceTeam[T any](t Team, r *Reducer[T], perThread bool, v T) T {
	// Where a warp can shuffle, a scan takes no more steps than a reduction and a broadcast.
	if !machine.OnDevice() || shuffles[T]() || t.size == 1 && perThread {
		_, total := scanTeam(t, r, perThread, v, commutative)
		return total
	}
	if perThread && t.lane() > 0 {
		v = r.Identity
	}
	memory, group := slots[T](t, machine.GroupValues), t.group()
	t.apart(func() {
		// No round of GroupReduce uses slot 0.
		if v = GroupReduce(group, r.Op, v, group.Size, memory); group.Rank == 0 {
			*machine.At[T](memory, 0) = v
		}
	})
	machine.Barrier()
	v = *machine.At[T](memory, 0)
	machine.Barrier()
	return v
}

// scanTeam scans the values of all the team's lanes, or else one value for each thread.
func scanTeam[T any](t Team, r *Reducer[T], perThread bool, v T, commutes bool) (before, total T) {
	if t.size == 1 && (perThread || t.league.width() == 1) {
		return r.Identity, v
	}
	memory := slots[T](t, machine.GroupValues)
	if !machine.OnDevice() {
		// The threads arrive in rank order, so one slot holds the running join.
		slot := machine.At[T](memory, 0)
		if before = r.Identity; t.thread > 0 {
			before = *slot
		}
		*slot = r.join(before, v, commutes)
		t.Barrier()
		total = *slot
		t.Barrier()
		return before, total
	}
	if perThread && t.lane() > 0 {
		v = r.Identity
	}
	t.apart(func() { before, total = GroupScan(t.group(), r.Op, r.Identity, v, memory) })
	machine.Barrier()
	if perThread {
		w := t.laneGroup()
		before = shuffle(w.Members, before, w.First)
	}
	return before, total
}

// reduceLanes joins the values of a thread's lanes on a device, and returns the same bits to each.
func reduceLanes[T any](t Team, op Op[T], v T) T {
	return allReduce(t.laneGroup(), t.league.width(), op, v)
}

// scanLanes scans the values of a thread's lanes on a device.
func scanLanes[T any](t Team, r *Reducer[T], v T) (before, total T) {
	w, width := t.laneGroup(), t.league.width()
	if width == 1 {
		return r.Identity, v
	}
	for reach := 1; reach < width; reach *= 2 {
		if other := shuffle(w.Members, v, w.First+max(w.Rank-reach, 0)); w.Rank >= reach {
			v = r.Op.Join(other, v)
		}
	}
	if before = shuffle(w.Members, v, w.First+max(w.Rank-1, 0)); w.Rank == 0 {
		before = r.Identity
	}
	return before, shuffle(w.Members, v, w.First+width-1)
}

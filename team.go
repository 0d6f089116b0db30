package grain

import "github.com/grainhpc/grain/internal/kernel/schedule"

// A Team is a thread's handle on its team, for the length of one call of the body.
//
// Outside a vector range a thread is one thread, however many lanes it has: each side effect happens once.
//
// Barrier and the collectives ([Single], [Broadcast], [TeamReduce], [TeamScan], [TeamScanAdd], and reductions and scans
// over the team's threads) must be reached by all the threads of the team, in the same order, and not inside a nested range.
// They take values of any size that hold no pointers. If a thread fails, the others do not wait for it.
type Team struct{ t schedule.Team }

// LeagueRank returns the team's number, from 0 up to LeagueSize.
func (t Team) LeagueRank() int { return t.t.LeagueRank() }

// LeagueSize returns the number of teams.
func (t Team) LeagueSize() int { return t.t.LeagueSize() }

// Rank returns the thread's number, from 0 up to Size.
func (t Team) Rank() int { return t.t.Rank() }

// Size returns the number of threads in the team. It is a constant to the compiler.
func (t Team) Size() int { return t.t.Size() }

// Lanes returns the number of lanes of each thread: see [TeamPolicy.Lanes].
func (t Team) Lanes() int { return t.t.Lanes() }

// Barrier waits for all the threads of the team. What any of them wrote before it, all can read after it.
func (t Team) Barrier() { t.t.Barrier() }

// Single calls f on thread 0. The others do not wait.
func (t Team) Single(f func()) {
	if t.Rank() == 0 {
		f()
	}
}

// Single calls f on thread 0, and returns its result to every thread.
func Single[T any](t Team, f func() T) T {
	var v T
	if t.Rank() == 0 {
		v = f()
	}
	return Broadcast(t, v, 0)
}

// Broadcast returns to every thread the v of the thread whose rank is from, which all of them must agree on.
// The kernel fails if there is no such thread.
func Broadcast[T any](t Team, v T, from int) T { return schedule.Broadcast(t.t, v, from) }

// TeamReduce returns to every thread the join of all their values, with the reducer's Finally applied.
func TeamReduce[T any](t Team, r Reducer[T], v T) T { return schedule.TeamReduce(t.t, r.core(), v) }

// TeamScan returns the join, in rank order, of the values of the threads before the caller, and that of all.
// The reducer's Finally is applied to the total alone.
func TeamScan[T any](t Team, r Reducer[T], v T) (before, total T) {
	return schedule.TeamScan(t.t, r.core(), v)
}

// TeamScanAdd gives each thread v places of its own in a sequence that all teams share, and returns the first.
// It adds the team's total to *counter in one atomic step, so teams get their ranges in no fixed order,
// and within a team they follow the ranks.
func TeamScanAdd[T Integer](t Team, v T, counter *T) T {
	before, total := TeamScan(t, Sum[T](), v)
	return before + Single(t, func() T { return AtomicFetchAdd(counter, total) })
}

package grain

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/schedule"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
)

// For calls body once for each point of p, in parallel and in no fixed order.
//
// On the host it returns when the points are done, with the failure of any. On a device it may return sooner,
// and the next call on s that waits returns the failure.
func For[I any, P Policy[I]](s *Space, p P, body func(I)) error {
	return runFor[I](s, p, action[I](body), body != nil)
}

// Reduce joins the values that body gives at the points of p, and waits for the result.
// The join must be associative and commutative. An empty policy gives the reducer's identity, with Finally applied.
//
// Over a league, each thread of each team gives one value. The result has the same bits in every run on a space, and on the host for every number of threads.
func Reduce[I, T any, P Policy[I]](s *Space, p P, r Reducer[T], body func(I) T) (T, error) {
	return runReduce[I](s, p, &r, nil, valuation[I, T](body), body != nil)
}

// ReduceInto is like [Reduce], but replaces the element of result, and does not wait. Later kernels on s can read it.
func ReduceInto[I, T any, P Policy[I]](s *Space, p P, r Reducer[T], result View0[T], body func(I) T) error {
	_, err := runReduce[I](s, p, &r, &result, valuation[I, T](body), body != nil)
	return err
}

// ReduceArray replaces each element of result by the join of what the points of p contribute to it. It does not wait.
//
// The body joins its contributions into acc, which is as long as result, as r would: acc[bin]++ for a sum, and
// acc[bin] = max(acc[bin], x), or an if statement to that effect, for a maximum. Threads may share an acc or each have
// their own, so a compiled space refuses a body that does anything else with it.
//
// Floats repeat their bits as those of [Reduce] do, except on a device in a result of over 64 float32 or float64,
// which it joins with atomics.
func ReduceArray[I, T any, P Policy[I]](s *Space, p P, r Reducer[T], result View1[T], body func(at I, acc []T)) error {
	call, err := beginPattern[I](s, p, body != nil)
	if err != nil {
		return err
	}
	defer s.endPattern(call)
	s.announce(call.loop.Label, body)
	if err := r.checkJoin(call.loop.Label, "ReduceArray"); err != nil {
		return err
	}
	if err := checkResult(s, call, result.a); err != nil {
		return err
	}
	return call.batch.Do(func(q *launch.Batch) error {
		if call.hasTeams() {
			return schedule.ReduceArrayTeams(q, &call.league, r.core(), result.a, teamContribution[I, T](body))
		}
		return schedule.ReduceArray(q, &call.loop, r.core(), result.a, contribution[I, T](body))
	})
}

// Scan calls emit(i, before, value(i)) for each i of p, where before is the join of the values at all lower indices,
// in order. It waits, and returns the join of them all, with the reducer's Finally applied to that alone.
//
// The join must be associative, and need not be commutative. Value is called once for each i, before emit is for the
// same i, so a view can be scanned in place. The bits repeat as those of [Reduce] do.
func Scan[T any](s *Space, p RangePolicy, r Reducer[T], value func(i int) T, emit func(i int, before, value T)) (total T, err error) {
	return runScan(s, p, &r, nil, value, emit)
}

// ScanInto is like [Scan], but replaces the element of result by the total, and does not wait.
func ScanInto[T any](s *Space, p RangePolicy, r Reducer[T], result View0[T], value func(i int) T, emit func(i int, before, value T)) error {
	_, err := runScan(s, p, &r, &result, value, emit)
	return err
}

func runFor[I any, P Policy[I]](s *Space, p P, body schedule.Action, hasBody bool) error {
	call, err := beginPattern[I](s, p, hasBody)
	if err != nil {
		return err
	}
	defer s.endPattern(call)
	s.announce(call.loop.Label, body)
	return call.batch.Do(func(q *launch.Batch) error {
		if call.hasTeams() {
			return schedule.ForTeams(q, &call.league, teamAction[I](body.(action[I])))
		}
		return schedule.For(q, &call.loop, body)
	})
}

func runReduce[I, T any, P Policy[I]](s *Space, p P, r *Reducer[T], into *View0[T], body schedule.Value[T], hasBody bool) (total T, err error) {
	call, err := beginPattern[I](s, p, hasBody)
	if err != nil {
		return total, err
	}
	defer s.endPattern(call)
	s.announce(call.loop.Label, body)
	if err := r.check(call.loop.Label); err != nil {
		return total, err
	}
	out := schedule.Outcome[T]{Reducer: *r.core()}
	if out.Result, err = destination(s, call, into); err != nil {
		return total, err
	}
	err = call.batch.Do(func(q *launch.Batch) error {
		if call.hasTeams() {
			return schedule.ReduceTeams(q, &call.league, &out, teamValuation[I, T](body.(valuation[I, T])))
		}
		return schedule.Reduce(q, &call.loop, &out, body)
	})
	if err != nil || into != nil {
		return total, err
	}
	return awaitResult[T](call)
}

func runScan[T any](s *Space, p RangePolicy, r *Reducer[T], into *View0[T], value func(int) T, emit func(int, T, T)) (total T, err error) {
	call, err := beginPattern[int](s, p, value != nil && emit != nil)
	if err != nil {
		return total, err
	}
	defer s.endPattern(call)
	s.announce(p.label, value)
	if err := r.checkJoin(p.label, "a scan"); err != nil {
		return total, err
	}
	out := schedule.Outcome[T]{Reducer: *r.core()}
	if out.Result, err = destination(s, call, into); err != nil {
		return total, err
	}
	err = call.batch.Do(func(q *launch.Batch) error { return schedule.Scan(q, &call.loop, &out, value, emit) })
	if err != nil || into != nil {
		return total, err
	}
	return awaitResult[T](call)
}

// A pattern is the state of one call of For, Reduce or their like.
type pattern struct {
	spread
	batch *launch.Batch
}

// beginPattern takes the stream of s and reads a policy. Unless it returns an error, the caller calls endPattern.
func beginPattern[I any, P Policy[I]](s *Space, p P, hasBody bool) (*pattern, error) {
	if err := s.begin(); err != nil {
		return nil, err
	}
	call := s.idle
	if s.idle = nil; call == nil { // it is the first, or another goroutine's is compiling
		call = new(pattern)
	}
	call.loop, call.batch = schedule.Loop{}, s.launcher().Begin()
	err := p.spread((*spreadOf[I])(&call.spread))
	if err == nil && !hasBody {
		err = schedule.Errorf(call.loop.Label, "the body is nil")
	}
	if err != nil {
		s.endPattern(call)
		return nil, err
	}
	return call, nil
}

func (s *Space) endPattern(call *pattern) {
	s.launcher().End(call.batch)
	call.batch, s.idle = nil, call
	s.stream.End()
}

// destination returns the element that a kernel stores its result in: that of a view, or else one that the host can read.
func destination[T any](s *Space, call *pattern, into *View0[T]) (a strided.Array[T, [0]int], err error) {
	switch {
	case into == nil && s.isRecorder:
		return a, schedule.Errorf(call.loop.Label, "Reduce and Scan wait, and so cannot be recorded: use ReduceInto or ScanInto")
	case into == nil:
		memory, err := call.batch.Result(int(unsafe.Sizeof(*a.Data)))
		a.Data = machine.At[T](memory, 0)
		return a, err
	case into.a.Data == nil:
		return a, schedule.Errorf(call.loop.Label, "the result: %s", noElement)
	}
	return into.a, checkResult(s, call, into.a)
}

// checkResult refuses a result that kernels on s may not write, before any body runs. Otherwise it makes a the pattern's result.
func checkResult[T any, P strided.Point](s *Space, call *pattern, a strided.Array[T, P]) error {
	err := a.Block.Check(s.device.arena)
	if failure, ok := err.(*KernelError); ok {
		failure.Kernel = call.loop.Label
	}
	if err == nil {
		call.batch.Produces(strided.WindowOfArray(a))
	}
	return err
}

func awaitResult[T any](call *pattern) (total T, err error) {
	result, err := call.batch.AwaitResult(int(unsafe.Sizeof(total)))
	if err != nil {
		return total, err
	}
	return *(*T)(result), nil
}

package launch

import (
	"runtime"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/plain"
	"github.com/grainhpc/grain/internal/run/plan"
)

// This file is what a schedule can do with a kernel.

// MaxRank is the most coordinates that a range has.
const MaxRank = analysis.MaxRank

// A Profile is what the compiler sees of one point of a range.
type Profile = analysis.Profile

// Inspect returns the profile of k, which calls the user's body once, at a point made by [machine.Coordinate].
// It neither compiles nor runs k. For plain Go the order is row-major and nothing folds. The result lasts until the next call.
//
// The Start of the output is here an address, and so differs from run to run: no result's bits may depend on it.
func Inspect[K machine.Kernel](b *Batch, rank int, k *K) (*Profile, error) {
	if !b.Compiled() {
		b.profile = Profile{Cost: 100}
		for d := range rank {
			b.profile.Order[d] = rank - 1 - d
		}
		return &b.profile, nil
	}
	binding := b.nextBinding()
	if err := plan.Bind(binding, k); err != nil {
		binding.Release()
		return nil, b.refused(err)
	}
	profile := binding.Profile(rank)
	binding.Release()
	runtime.KeepAlive(k)
	return profile, nil
}

// Reservations appends to list those that k passes to [machine.Slot], a Scratch perhaps more than once.
// It neither compiles nor runs k, and finds none in plain Go.
func Reservations[K machine.Kernel](b *Batch, k *K, list []machine.Reservation) ([]machine.Reservation, error) {
	if !b.Compiled() {
		return list, nil
	}
	binding := b.nextBinding()
	defer binding.Release()
	if err := plan.Bind(binding, k); err != nil {
		return list, b.refused(err)
	}
	list = binding.Reservations(list)
	runtime.KeepAlive(k)
	return list, nil
}

// Compile returns the code that Run would use for k on a grid, so that its limits can be asked. It is nil for plain Go.
func Compile[K machine.Kernel](b *Batch, label string, k *K, g backend.Grid) (backend.Kernel, error) {
	if !b.Compiled() {
		return nil, nil
	}
	binding, err := prepare(b, label, k, g)
	if err != nil {
		return nil, err
	}
	binding.Release()
	return binding.Code, nil
}

// Run adds a launch of k on a grid to the batch, or runs k at once if that is plain Go. It allocates nothing, and k does not escape.
// What k refers to must be reachable from the function that was given to [Batch.Do].
func Run[K machine.Kernel](b *Batch, label string, k *K, g backend.Grid) error {
	if !b.Compiled() {
		return b.runPlain(*k, label, g.Groups)
	}
	binding, err := prepare(b, label, k, g)
	if err != nil {
		return err
	}
	b.steps, b.launches = append(b.steps, step{launch: binding}), b.launches+1
	b.notePrivate(binding)
	if b.starter != nil && !b.starter.Started(g.Groups, b.direct == nil) {
		return b.start()
	}
	return nil
}

// prepare returns the next binding of b, with the code for k on a grid.
func prepare[K machine.Kernel](b *Batch, label string, k *K, g backend.Grid) (*plan.Binding, error) {
	binding := b.nextBinding()
	err := plan.Bind(binding, k)
	if err == nil {
		err = binding.Prepare(label, g)
	}
	if err == nil && b.shadow != nil {
		err = b.shadow.Add(binding, caller{b})
	}
	runtime.KeepAlive(k)
	if err != nil {
		binding.Release()
		return nil, b.refused(err)
	}
	return binding, nil
}

func (b *Batch) runPlain(k machine.Kernel, label string, groups int) error {
	l := b.launcher
	if l.rerun.skipping || groups <= 0 {
		return nil
	}
	defer b.direct.ClearCounters()
	defer l.stream.Observer.Pass(0).End()
	return l.rerun.outcome(plain.Run(k, label, groups))
}

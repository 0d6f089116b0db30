package plan

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/pass"
	"github.com/grainhpc/grain/internal/compile/specialize"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A body is a specialised [machine.Body]. It is the last of the bodies of its linkage.
type body struct {
	specialize.Linkage
	specialize.Needs
	route
	notes          *[]pass.Note
	profiler       *analysis.Profiler
	profilerInputs programInputs
	survey         survey

	mu       sync.Mutex
	results  analysis.Results
	profiles recent[analysis.Profile]
}

func (c *compiler) newBody(r *specialize.Result, notes *[]pass.Note) (*body, error) {
	f, err := pass.Body(r.Func, &pass.Context{Target: c.Target, Notes: notes, Launch: r})
	if err != nil {
		return nil, err
	}
	if err := c.admit(f, analysis.FindAccesses(f), r.Inputs); err != nil {
		return nil, err
	}
	b := &body{Linkage: r.Linkage, Needs: r.Needs, notes: notes, profiler: analysis.NewProfiler(f)}
	b.Bodies, b.profilerInputs = append(slices.Clip(b.Bodies), f), inputsOf(&b.profiler.Program, b.Inputs)
	return b, nil
}

// An Inspection is one launch's use of a body. Like a [Binding], it is reused, by one goroutine at a time.
type Inspection struct {
	// Profile is what the compiler sees of the body. The Start of its output is an address,
	// and so differs from run to run: no result's bits may depend on it.
	Profile analysis.Profile

	body *body
	reading
}

// Inspect finds or specialises a body whose points have the given rank. It comes after an earlier one of the same launch, or nil.
// The caller keeps what the body points to alive until Release.
func Inspect[B machine.Body[A, R], A, R any](in *Inspection, c *Cache, caller Caller, after *Inspection, rank int, b *B) (err error) {
	earlier := read(&in.reading, after, b)
	in.body, err = lookUp(c.compiler, &c.compiler.bodies, earlier, reflect.TypeFor[B](), &in.Slots, caller, (*compiler).newBody)
	if err == nil {
		in.profile(rank)
	}
	return err
}

func (in *Inspection) profile(rank int) {
	b := in.body
	in.key = append(b.profilerInputs.read(&in.reading, backend.Grid{Groups: 1 << 62, Threads: 1 << 10}), int64(rank))
	b.mu.Lock()
	defer b.mu.Unlock()
	if known := b.profiles.get(in.key); known != nil {
		in.Profile = *known
	} else {
		b.results = b.profiler.Run(in.key, b.results)
		in.Profile = b.profiler.Profile(b.results, rank)
		b.profiles.put(in.key, in.Profile)
	}
	if out := &in.Profile.Output; out.Size > 0 {
		out.Start += int(uintptr(in.Slots.Pointer(b.Inputs[out.Input].At)))
	}
}

// Reservations appends to list those that the body passes to [machine.Slot], in the order of their slots.
func (in *Inspection) Reservations(list []machine.Reservation) []machine.Reservation {
	for i := 0; in.body != nil && i < len(in.body.Reservations); i++ {
		list = append(list, *(*machine.Reservation)(in.Slots.Address(in.body.Reservations[i])))
	}
	return list
}

// Exchanged returns the largest sizes that the body passes to [machine.Exchange].
func (in *Inspection) Exchanged() (sizes [machine.ExchangeKinds]int) {
	if in.body != nil {
		sizes = in.body.Exchanged
	}
	return sizes
}

// UsesLanes reports whether the body calls [machine.OwnLanes], and so has work that several lanes could share.
func (in *Inspection) UsesLanes() bool { return in.body != nil && in.body.Lanes }

// Identity is the same for the launches of one body, and differs from that of any other that exists. It keeps nothing alive.
func (in *Inspection) Identity() uintptr { return uintptr(unsafe.Pointer(in.body)) }

// Release lets go of the user's memory.
func (in *Inspection) Release() {
	clear(in.Slots)
	in.body, in.Slots = nil, in.Slots[:0]
}

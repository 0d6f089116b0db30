package launch

import (
	"runtime"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/run/observe"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/record"
	"github.com/grainhpc/grain/internal/run/stream"
	"github.com/grainhpc/grain/internal/run/tune"
)

// A Batch is the launches of one pattern, which are all planned before the first is queued.
type Batch struct {
	launcher   *Launcher
	arena      *memory.Arena
	cache      *plan.Cache
	info       *backend.Info
	starter    backend.Starter // if the device is one
	memory     workingMemory
	dispatcher dispatcher         // nil for a shadow
	direct     *stream.Dispatcher // the same, unless the batch is recorded
	recorded   *record.Dispatcher // the same, if it is

	steps     []step
	bindings  []*plan.Binding // first those of the steps, and then spare ones
	launches  int             // how many of the bindings the steps have
	results   []stream.Use
	private   []*privateCopies // those that the launches update
	yielded   bool             // the stream has been given up since the first check of a view
	bodies    []*Body
	inspected int         // how many of those are in use
	sample    tune.Sample // if the launch is to be timed

	shadows []*Batch // that plan the same pattern for other machines
	shadowing
}

// A step is a launch, or else the clearing of some of the workspace.
type step struct {
	launch *plan.Binding
	bands  record.Bands
	offer  record.Offer
	zero   unsafe.Pointer
	bytes  int
}

// workingMemory is where a batch's launches keep their partial results. [stream.Dispatcher] describes the methods.
type workingMemory interface {
	Workspace(n int, planned bool) (machine.Address, error)
	Counters(n int, planned bool) (machine.Address, error)
}

// A dispatcher queues or records a batch's steps.
type dispatcher interface {
	workingMemory
	Zero(dst unsafe.Pointer, n int) error
	EndPattern()
	Close()
}

// Info describes the device that the batch is for.
func (b *Batch) Info() *backend.Info { return b.info }

// Compiled reports whether the batch's kernels are compiled, rather than run as plain Go.
func (b *Batch) Compiled() bool { return b.info.Target.Compiled() }

// Workspace returns n bytes of the device's memory, aligned to 256, with undefined contents.
// They are for the launches before the next call.
func (b *Batch) Workspace(n int) (machine.Address, error) {
	return b.memory.Workspace(n, len(b.steps) > 0)
}

// Counters returns n bytes of the device's memory that are zero, and that a kernel that does not fail leaves zero.
// Within a pattern, calls for the same n give the same bytes.
func (b *Batch) Counters(n int) (machine.Address, error) {
	return b.memory.Counters(n, len(b.steps) > 0)
}

// Zero adds the clearing of n bytes of the workspace to the batch.
func (b *Batch) Zero(dst unsafe.Pointer, n int) error {
	if !b.Compiled() {
		return b.dispatcher.Zero(dst, n)
	}
	b.steps = append(b.steps, step{zero: dst, bytes: n})
	return nil
}

// Produces says that the pattern has w as its result, which the failure of any of its launches spoils.
func (b *Batch) Produces(w strided.Window) { b.results = append(b.results, stream.Writing(w)) }

// Result returns n bytes that a kernel can write, for [Batch.AwaitResult]. The batch is not a recorded one.
func (b *Batch) Result(n int) (machine.Address, error) { return b.direct.Result(n) }

// AwaitResult waits for the stream after Do, and returns its failure, or where the host can read the first n bytes of the result.
func (b *Batch) AwaitResult(n int) (unsafe.Pointer, error) { return b.direct.AwaitResult(n) }

// Do calls schedule to plan the pattern, for b and for each shadow, and then queues the launches of b.
// On the host it returns when they have finished, with the first failure.
func (b *Batch) Do(schedule func(*Batch) error) error {
	err := b.plan(schedule)
	if len(b.shadows) > 0 {
		err = b.planShadows(schedule, err)
	}
	if err == nil && b.sample != (tune.Sample{}) {
		err = b.launcher.tuner.Time(b.sample, b.dispatch)
	} else if err == nil {
		err = b.dispatch()
	}
	runtime.KeepAlive(schedule)
	return err
}

// plan calls schedule, and adds the launches that merge the private copies which its kernels update.
func (b *Batch) plan(schedule func(*Batch) error) error {
	err := schedule(b)
	for i := 0; i < len(b.private) && err == nil; i++ {
		err = b.private[i].Merge(b)
	}
	return err
}

func (b *Batch) dispatch() error {
	for i := 0; i < b.launches && b.yielded; i++ { // another goroutine may have freed a view meanwhile
		if err := b.bindings[i].CheckRegions(); err != nil {
			return err
		}
	}
	for i := range b.steps {
		var err error
		switch s := &b.steps[i]; {
		case s.launch == nil:
			err = b.dispatcher.Zero(s.zero, s.bytes)
		case b.recorded != nil:
			err = b.recorded.Launch(s.launch, s.bands, s.offer)
		default:
			err = b.direct.Launch(s.launch, b.results)
		}
		if err != nil {
			b.discardPrivate()
			return err
		}
	}
	return nil
}

// reset empties b, and lets go of the user's memory.
func (b *Batch) reset() {
	for _, binding := range b.bindings[:b.launches] {
		binding.Release()
	}
	for _, body := range b.bodies[:b.inspected] {
		body.Release()
	}
	b.inspected, b.sample = 0, tune.Sample{}
	clear(b.results)
	clear(b.private)
	b.steps, b.results, b.private, b.launches, b.yielded = b.steps[:0], b.results[:0], b.private[:0], 0, false
}

// nextBinding returns the first binding that no step has.
func (b *Batch) nextBinding() *plan.Binding {
	if b.launches == len(b.bindings) {
		b.bindings = append(b.bindings, plan.NewBinding(b.cache, b.arena, caller{b}, b.shadow != nil))
	}
	return b.bindings[b.launches]
}

// start has the device compile what it needs of its own.
func (b *Batch) start() error {
	defer caller{b}.Compiling()()
	return b.starter.Start()
}

// A caller is a batch as [plan.Caller].
type caller struct{ *Batch }

// Compiling gives up the stream for the length of the step.
func (c caller) Compiling() (done func()) {
	s := c.launcher.stream
	if c.original != nil {
		c.original.yielded = true
	}
	c.yielded = true
	if s.Observer == nil {
		return s.Yield()
	}
	var span *observe.Span
	if c.shadow == nil {
		span = s.Observer.Compiling()
	}
	announced, resume := s.Observer.Announced(), s.Yield()
	return func() {
		resume()
		s.Observer.Announce(announced)
		span.End()
	}
}

func (c caller) Symbols() (labelled, unlabelled string) {
	if observer := c.launcher.stream.Observer; observer != nil && c.shadow == nil {
		return observer.Symbols()
	}
	return "", ""
}

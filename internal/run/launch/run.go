package launch

import (
	"cmp"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// MaxRank is the most coordinates that a range has.
const MaxRank = analysis.MaxRank

// A Profile is what the compiler sees of one point of a range.
type Profile = analysis.Profile

// Compiled reports whether the stream's kernels are compiled, rather than run as plain Go.
func (s *Stream) Compiled() bool { return s.info.Target.Compiled() }

// Inspect returns the profile of k, which calls the user's body once, at a point made by [machine.Coordinate].
// It neither compiles nor runs k. For plain Go the order is row-major and nothing folds. The result lasts until the next call.
//
// The Start of the output is here an address, and so differs from run to run: no result's bits may depend on it.
func Inspect[K machine.Kernel](s *Stream, rank int, k *K) (*Profile, error) {
	if !s.Compiled() {
		s.profile = Profile{Cost: 100}
		for d := range rank {
			s.profile.Order[d] = rank - 1 - d
		}
		return &s.profile, nil
	}
	defer s.unbind()
	p, err := bind(s, k)
	if err != nil {
		return nil, err
	}
	p.profile(s, rank)
	if out := &s.profile.Output; out.Size > 0 {
		out.Start += int(uintptr(s.slots.Pointer(p.inputs[out.Input].At)))
	}
	runtime.KeepAlive(k)
	return &s.profile, nil
}

// Run queues k on a grid. On the host it returns when k has finished, with its failure.
// It allocates nothing, and k does not escape.
func Run[K machine.Kernel](s *Stream, label string, k *K, g backend.Grid) error {
	if !s.Compiled() {
		if s.rerun.skipping {
			return nil
		}
		defer clear(unsafe.Slice((*byte)(s.counters.p), s.counters.size)) // a failure leaves them as they were
		return s.rerun.outcome(s.runPlain(*k, label, g.Groups))
	}
	defer s.unbind()
	p, err := bind(s, k)
	if err == nil {
		err = s.run(p, label, g)
	}
	runtime.KeepAlive(k)
	return err
}

// Compile returns the code that Run would use for k on a grid, so that its limits can be asked. It is nil for plain Go.
func Compile[K machine.Kernel](s *Stream, label string, k *K, g backend.Grid) (backend.Kernel, error) {
	if !s.Compiled() {
		return nil, nil
	}
	defer s.unbind()
	p, err := bind(s, k)
	if err != nil {
		return nil, err
	}
	_, code, err := s.prepare(p, label, g)
	runtime.KeepAlive(k)
	return code, err
}

// Reservations appends to list those that k passes to [machine.Slot], a Scratch perhaps more than once.
// It neither compiles nor runs k, and finds none in plain Go.
func Reservations[K machine.Kernel](s *Stream, k *K, list []machine.Reservation) ([]machine.Reservation, error) {
	if !s.Compiled() {
		return list, nil
	}
	defer s.unbind()
	p, err := bind(s, k)
	if err != nil {
		return list, err
	}
	for _, at := range p.reservations {
		list = append(list, *(*machine.Reservation)(s.slots.Address(at)))
	}
	runtime.KeepAlive(k)
	return list, nil
}

// bind makes k the stream's current kernel, and returns its plan. The stream reads a copy of k's bytes, since k may be on a
// stack that moves. What k points to must be on the heap, and the caller keeps that alive through k.
func bind[K machine.Kernel](s *Stream, k *K) (*plan, error) {
	if never {
		escaped = *k
	}
	size := int(unsafe.Sizeof(*k))
	s.root = resized(s.root, size/8+1)
	copy(bytesOf(s.root), unsafe.Slice((*byte)(unsafe.Pointer(k)), size))
	p, err := s.compiler.find(reflect.TypeFor[K](), unsafe.Pointer(&s.root[0]), &s.slots, s.observer)
	return p, s.compiled(err)
}

// These make escape analysis put on the heap whatever a kernel refers to.
var (
	never   bool
	escaped machine.Kernel //lint:ignore U1000 it is only assigned
)

// prepare finds the regions of the bound kernel, and the code that suits them.
func (s *Stream) prepare(p *plan, label string, g backend.Grid) (*variant, backend.Kernel, error) {
	if err := s.findRegions(p); err != nil {
		return nil, nil, named(label, err)
	}
	v, err := p.variant(s, label, g)
	if err != nil {
		return nil, nil, s.compiled(err)
	}
	code, err := s.code(v)
	if s.baker != nil && err == nil {
		code, err = asPlanned(s.arena.Device, code), s.baker.bake(s, p, v)
	}
	return v, code, s.compiled(err)
}

func (s *Stream) run(p *plan, label string, g backend.Grid) error {
	v, code, err := s.prepare(p, label, g)
	if err != nil {
		return err
	}
	s.noteDiversions()
	switch {
	case s.dry:
		return nil
	case s.tape != nil:
		return s.tape.launch(s, p, v, code, label, g)
	case g.Groups <= 0:
		return s.finish(p.writesCaptures)
	}
	if err := s.touchRegions(); err != nil {
		return named(label, err)
	}
	if queue, err := s.admit(s.accesses, emit.MaxGates); err != nil {
		return err
	} else if !queue {
		return s.finish(p.writesCaptures)
	}
	if !s.info.Host {
		if err := s.stage(p); err != nil {
			return err
		}
		if s.info.Target.Strict {
			code = s.described(code, v, label)
		}
	}
	args, err := s.pack(v)
	if err != nil {
		return err
	}
	if s.info.Host {
		err = s.launchOnHost(p, v, label, code, g, args)
	} else {
		err = s.launchOnDevice(p, v, label, code, g, args)
	}
	if len(p.prints) > 0 { // what came before a failure is printed too
		err = cmp.Or(err, s.printLog(p))
	}
	if err != nil || s.info.Host || !p.writesCaptures {
		return err
	}
	if err := s.drain(); err != nil {
		return err
	}
	if !s.book.Spoiled() { // even if other work has failed, since the kernel's writes to views stand
		err = s.unstage()
	}
	return cmp.Or(s.book.Take(), err)
}

// finish ends work that has been queued or skipped. On the host, or if the work waits, it returns the stream's failure.
func (s *Stream) finish(waits bool) error {
	switch {
	case waits:
		return s.Wait()
	case s.info.Host:
		return s.book.Take()
	}
	return nil
}

// resized returns s with length n, and undefined contents.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

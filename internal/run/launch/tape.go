package launch

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/emit"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/ledger"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A tape takes the place of a stream's queue, and keeps its launches as the steps of a [Recording].
type tape struct {
	contents
	steps    []backend.Step
	numbers  []int // of each step among the fallible ones, from 1, or else 0
	fallible []fallible
	order    ordering
	kept     map[unsafe.Pointer]bool
	used     map[*memory.Block]int // places in uses
	account  ledger.Summary

	// The ranges of Go's memory that were copied, and those that views are written in.
	copied, written map[extent]struct{}

	working
}

// An extent is a range of Go's memory. Its pointer keeps the collector from giving that to something else.
type extent struct {
	p unsafe.Pointer
	n int
}

var (
	errWritesSlice = errors.New("grain: a kernel that writes a captured slice waits, and so cannot be recorded: write to a view")
	errPrints      = errors.New("grain: a kernel that prints waits, and so cannot be recorded")
	errStaleCopy   = errors.New("grain: a recorded kernel captures a variable, slice or pointer, which is copied, whose memory the recording writes through a view: capture the view")
)

// Record makes s, a new stream, keep its launches rather than queue them. As plain Go they cannot be kept, and are skipped.
func (s *Stream) Record() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rerun.skipping = true
	if s.Compiled() {
		s.tape = &tape{
			kept: map[unsafe.Pointer]bool{}, used: map[*memory.Block]int{},
			copied: map[extent]struct{}{}, written: map[extent]struct{}{},
		}
	}
}

// launch adds the bound kernel of s as a step.
func (t *tape) launch(s *Stream, p *plan, v *variant, code backend.Kernel, label string, g backend.Grid) error {
	if p.writesCaptures {
		return named(label, errWritesSlice)
	}
	if len(p.prints) > 0 {
		return named(label, errPrints)
	}
	if g.Groups <= 0 {
		return nil
	}
	if s.info.Host && p.indirect && !p.indirectViews {
		s.followRefs(p) // as for a device
	}
	// The step keeps its own copy of what it captured, on the host too.
	err := s.stage(p)
	t.own(&s.staged)
	if err != nil {
		return err
	}
	if s.info.Target.Strict {
		code = s.described(code, v, label)
	}
	args, err := s.pack(v)
	if err != nil {
		return err
	}
	*headerOf(args) = emit.Header{}
	t.variants = append(t.variants, v)
	number := 0
	if len(v.Checks) > 0 {
		t.fallible = append(t.fallible, s.fallible(p, v, label))
		number = len(t.fallible)
	}
	touches := t.note(s, p, label)
	t.summarise(s)
	// A step that can fail runs alone, so that its failure finds all before it done and none after it started.
	after := t.order.add(touches, number != 0)
	words := slices.Clone(s.args) // which keeps their alignment
	t.steps = append(t.steps, backend.Step{Kernel: code, Grid: g, Args: bytesOf(words)[:len(args)], After: after})
	t.numbers = append(t.numbers, number)
	return nil
}

// zero adds the clearing of n bytes as a step.
func (t *tape) zero(dst unsafe.Pointer, n int) {
	after := t.order.add([]touch{span(dst, n, true)}, false)
	t.steps = append(t.steps, backend.Step{Zero: dst, Bytes: n, After: after})
	t.numbers = append(t.numbers, 0)
}

// note keeps the memory of the bound kernel's views, and returns what it shares with other steps.
func (t *tape) note(s *Stream, p *plan, label string) (touches []touch) {
	for _, at := range p.owners {
		t.name((*memory.Block)(s.slots.Pointer(at)))
	}
	p.kernel.Body.Values(func(v *kir.Value) {
		if v.Op == kir.Param && v.Type != kir.Ptr {
			in := &p.inputs[v.Input()]
			t.copied[extent{s.slots.Address(in.At), in.Size}] = struct{}{}
		}
	})
	works := false
	for _, r := range s.regions {
		switch written := r.access&analysis.Written != 0; {
		case r.kind == capture.Working:
			works = true
		case r.access&(analysis.Read|analysis.Written) == 0:
		case r.kind != capture.ViewData:
			t.copied[extent{r.Data, r.Bytes}] = struct{}{}
		default:
			touches = append(touches, span(r.Data, r.Bytes, written))
			if written && r.Block.OnHost() {
				t.written[extent{r.Data, r.Bytes}] = struct{}{}
			}
			t.use(r.Block, label, written)
			if s.info.Host && !t.kept[r.Data] {
				t.kept[r.Data], t.data = true, append(t.data, r.Data)
			}
		}
	}
	for _, b := range []*buffer{t.work, t.counters} {
		if works && b != nil {
			touches = append(touches, span(b.p, b.size, true))
		}
	}
	return touches
}

// summarise adds the accesses of the bound kernel, which is the latest step, to the account.
func (t *tape) summarise(s *Stream) {
	var accesses []ledger.Access
	for i := range s.regions {
		if a, ok := s.access(s.regions[i].use()); ok {
			accesses = append(accesses, a)
		}
	}
	t.account.Add(accesses, uint32(len(t.fallible)))
}

// use notes that a kernel touches b.
func (t *tape) use(b *memory.Block, label string, written bool) {
	i, ok := t.used[b]
	if !ok {
		i = len(t.uses)
		t.used[b], t.uses = i, append(t.uses, use{block: b, label: label})
		t.name(b)
	}
	t.uses[i].written = t.uses[i].written || written
}

// name keeps b, whose label a failure may need.
func (t *tape) name(b *memory.Block) {
	if p := unsafe.Pointer(b); !t.kept[p] {
		t.kept[p], t.blocks = true, append(t.blocks, b)
	}
}

// own hands the memory of b over to the recording.
func (t *tape) own(b *buffer) {
	if b.p != nil {
		t.buffers = append(t.buffers, *b)
	}
	*b = buffer{}
}

// stale reports whether memory that was copied is also written, which unrecorded launches would have seen.
func (t *tape) stale() bool {
	var all []touch
	for e := range t.copied {
		all = append(all, span(e.p, e.n, false))
	}
	for e := range t.written {
		all = append(all, span(e.p, e.n, true))
	}
	slices.SortFunc(all, func(a, b touch) int { return cmp.Compare(a.lo, b.lo) })
	var end [2]uintptr // of the copied ranges so far, and of the written ones
	for _, u := range all {
		kind := bit(u.written)
		if u.lo < min(u.hi, end[1-kind]) {
			return true
		}
		end[kind] = max(end[kind], u.hi)
	}
	return false
}

func span(p unsafe.Pointer, n int, written bool) touch {
	return touch{uintptr(p), uintptr(p) + uintptr(n), written}
}

// working is a recording's workspaces and counters. Patterns take several of each in turn,
// so that sharing them does not put neighbours in order. Large workspaces are shared, to save memory.
type working struct {
	work, counters *buffer // of the pattern in hand, once it has asked

	turn        int
	small, sets [8]buffer // workspaces, and counters
	large       buffer
}

const smallWorkspace = 1 << 20

// endPattern is told that the next launch belongs to another pattern.
func (w *working) endPattern() {
	if w.work != nil || w.counters != nil {
		w.work, w.counters, w.turn = nil, nil, (w.turn+1)%len(w.small)
	}
}

// workspace is [Stream.Workspace].
func (t *tape) workspace(s *Stream, n int) (machine.Address, error) {
	if n > smallWorkspace {
		t.work = &t.large
	} else if t.work == nil {
		t.work = &t.small[t.turn]
	}
	_, err := t.grow(s, t.work, n)
	return machine.Address{P: t.work.p}, err
}

// zeroed is [Stream.Counters].
func (t *tape) zeroed(s *Stream, n int) (machine.Address, error) {
	t.counters = &t.sets[t.turn]
	fresh, err := t.grow(s, t.counters, n)
	if fresh {
		t.zeros = append(t.zeros, *t.counters)
	}
	return machine.Address{P: t.counters.p}, err
}

// grow is [Stream.grow], but the old memory stays, since earlier steps point into it.
func (t *tape) grow(s *Stream, b *buffer, n int) (fresh bool, err error) {
	if b.p != nil && n <= b.size {
		return false, nil
	}
	var next buffer
	if fresh, err = s.grow(&next, max(n, 2*b.size)); fresh {
		*b = next
		t.own(&next)
	}
	return fresh, err
}

package container

import (
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/schedule"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
	"github.com/grainhpc/grain/internal/sealed"
)

const (
	// copyBudget is the most memory that the workers' copies of one target take. Past it, workers rarely meet
	// in one cache line, and summing the copies would cost more than atomics do unless each element gets many additions.
	copyBudget = 1 << 30
	// copyGap keeps two workers' copies off one pair of cache lines, which processors fetch together.
	copyGap = 128
	// pageBytes is the size of the parts in which copies are summed, so that a launch with few additions ends quickly.
	pageBytes = 4096

	mergeLabel = "container.Scatter"
)

// A scatter is the core of the scatters of every rank.
type scatter[T grain.Number, P strided.Point] struct {
	target  strided.Array[T, P]
	copies  copies[T] // zero unless private
	private bool
}

// copies are the workers' copies of a target, which are zero between launches. Each has the target's strides, and so
// its gaps too: an element has one offset in them all. Their pages are those of the target's addresses.
type copies[T grain.Number] struct {
	target strided.Array[T, [1]int]     // from its first element to its last
	sums   strided.Array[T, [2]int]     // by worker and offset
	used   strided.Array[uint8, [2]int] // by worker and page: whether it has additions
	skew   int                          // the elements that would fit in the first page before the target
	first  int                          // the number of that page in the address space
	gaps   bool
}

func newScatter[T grain.Number, P strided.Point](s *grain.Space, target strided.Window) (scatter[T, P], error) {
	sc := scatter[T, P]{target: strided.As[T, P](target)}
	sums, used, err := newCopies(s, target)
	if sc.private = sums.Block != nil; sc.private {
		flat := strided.NewWindow(target.Data, target.Block, target.Size, sums.Shape[1:2], []int{1})
		c := &sc.copies
		*c = copies[T]{
			target: strided.As[T, [1]int](flat), sums: strided.As[T, [2]int](sums), used: strided.As[uint8, [2]int](used),
			skew: int(uintptr(target.Data)%pageBytes) / target.Size, first: int(uintptr(target.Data) / pageBytes),
			gaps: !target.Contiguous(),
		}
		c.mergeAfterLaunches(s, target)
	}
	return sc, err
}

// newCopies returns the zeroed sums and used of [copies], which share a block, or zero windows where atomics are to be used.
func newCopies(s *grain.Space, target strided.Window) (sums, used strided.Window, err error) {
	label := target.Block.Name()
	if err := s.CheckAccess(); err != nil {
		return sums, used, err
	}
	own, _ := sealed.Open(s).Streams()
	if s.IsRecorder() {
		return sums, used, errorf(label, "the making of a scatter cannot be recorded: do it before Record")
	}
	if err := target.Block.Check(own.Arena); err != nil {
		return sums, used, err
	}
	if !s.IsHost() || !s.Capabilities().Compiled || target.Bytes() == 0 {
		return sums, used, nil
	}
	workers, span := s.Concurrency(), target.Span()
	pages := (int(uintptr(target.Data)%pageBytes)+span-target.Size)/pageBytes + 1
	spaced := func(bytes int) int { return (bytes + 2*copyGap - 1) / copyGap * copyGap }
	pitch := spaced(span)
	if pitch > copyBudget/workers {
		return sums, used, nil
	}
	bytes, err := grain.NewView1[byte](s, label, workers*(pitch+spaced(pages)))
	if err != nil {
		return sums, used, err
	}
	all := windowOf(bytes)
	return strided.NewWindow(all.Data, all.Block, target.Size, []int{workers, span / target.Size}, []int{pitch / target.Size, 1}),
		strided.NewWindow(unsafe.Add(all.Data, workers*pitch), all.Block, 1, []int{workers, pages}, []int{spaced(pages), 1}), nil
}

// mergeAfterLaunches has each launch on s that adds to the copies end by merging them.
func (c copies[T]) mergeAfterLaunches(s *grain.Space, target strided.Window) {
	own, _ := sealed.Open(s).Streams()
	pages := schedule.Loop{Label: mergeLabel, Rank: 1, Hi: schedule.Point{c.used.Shape[1]}}
	var merge schedule.Action = merging[T]{c}
	launch.Privatize(own, c.sums.Block, launch.PrivateCopies{
		Target:  target,
		Merge:   func(s *launch.Batch) error { return schedule.For(s, &pages, merge) },
		Clear:   c.discard,
		Refusal: "its scatter was made for another space or stream: make one for each",
	})
}

// scatterAdd adds x to element i.
func scatterAdd[T grain.Number, P strided.Point](s *scatter[T, P], i P, x T) {
	if machine.Compiled() && !machine.OnDevice() && machine.Const(s.private) {
		c, worker := &s.copies, machine.Within(machine.Worker(), 0, s.copies.sums.Shape[0])
		own := s.target
		own.Data, own.Block = strided.Advance(c.sums.Data, worker*c.sums.Stride[0]), c.sums.Block
		*own.Ptr(i) += x
		offset := c.skew
		for d := 0; d < len(i); d++ {
			offset += i[d] * own.Stride[d]
		}
		*strided.Advance(c.used.Data, worker*c.used.Stride[0]+int(uint(offset)/uint(c.pageLength()))) = 1
	} else {
		grain.AtomicFetchAdd(s.target.Ptr(i), x)
	}
}

func (c *copies[T]) pageLength() int { return pageBytes / int(unsafe.Sizeof(*c.sums.Data)) }

// offsets returns those that are in a page.
func (c *copies[T]) offsets(page int) (lo, hi int) {
	lo = page*c.pageLength() - c.skew
	return max(lo, 0), min(lo+c.pageLength(), c.target.Shape[0])
}

// merging is the body that adds one page of the copies to the target, and zeroes it.
type merging[T grain.Number] struct{ copies[T] }

// Do holds the page's lock, since other streams may have scatters of their own into the same elements.
// It indexes without checks, since nothing may fail under a lock.
func (m merging[T]) Do(p schedule.Point) {
	page := p[0]
	lo, hi := m.offsets(page)
	lock := machine.At[uint32](machine.Locks(), (m.first+page)&(machine.LockCount-1))
	for worker := range m.used.Shape[0] {
		used := strided.Advance(m.used.Data, worker*m.used.Stride[0]+page)
		if *used == 0 {
			continue
		}
		version := machine.Load(lock, machine.Relaxed) &^ 1
		for machine.CompareAndSwap(lock, version, version+1) != version {
			machine.Pause(machine.Thread{})
			version = machine.Load(lock, machine.Relaxed) &^ 1
		}
		machine.Fence()
		m.add(strided.Advance(m.sums.Data, worker*m.sums.Stride[0]), lo, hi)
		machine.Store(lock, version+2, machine.Release)
		*used = 0
	}
}

// add moves the sums of one worker from lo to hi into the target. It does not touch a gap, which may be in other use.
func (c *copies[T]) add(sums *T, lo, hi int) {
	machine.Lanes(machine.Independent, func(lane, lanes int) {
		for start := lo; start < hi; start += lanes {
			if k := start + lane; k < hi {
				if sum := strided.Advance(sums, k); !machine.Const(c.gaps) || *sum != 0 {
					*strided.Advance(c.target.Data, k) += *sum
					*sum = 0
				}
			}
		}
	})
}

// discard zeroes the copies.
func (c copies[T]) discard() {
	for worker := range c.used.Shape[0] {
		sums := unsafe.Slice(c.sums.Ptr([2]int{worker, 0}), c.sums.Shape[1])
		for page := range c.used.Shape[1] {
			if used := c.used.Ptr([2]int{worker, page}); *used != 0 {
				lo, hi := c.offsets(page)
				clear(sums[lo:hi])
				*used = 0
			}
		}
	}
}

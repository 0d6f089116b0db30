package container

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A Buffer collects the values that any number of threads append, in no fixed order.
//
// A kernel cannot make it larger. Once it is full it only counts, so that the [OverflowError] from Len, View and Download
// gives the exact capacity that was needed. Every append takes its turn at one counter: where most points have an output,
// or the order matters, a Scan is better.
type Buffer[T any] struct {
	items    grain.View1[T]
	appended grain.View0[int] // including those that did not fit
}

// NewBuffer returns an empty buffer in the memory of s, with room for capacity values. The label names it in errors.
func NewBuffer[T any](s *grain.Space, label string, capacity int) (*Buffer[T], error) {
	if err := checkLength(label, "capacity", capacity); err != nil {
		return nil, err
	}
	items, err := grain.NewView1[T](s, label, capacity, grain.NoInit)
	if err != nil {
		return nil, err
	}
	appended, err := grain.NewView0[int](s, label)
	if err != nil {
		items.Free()
		return nil, err
	}
	return &Buffer[T]{items, appended}, nil
}

// Append adds x, and returns its index, or -1 if there was no room for it.
func (b *Buffer[T]) Append(x T) int {
	i := machine.Count(b.appended.Ptr())
	if i >= b.items.Len() {
		return -1
	}
	b.items.Set(i, x)
	return i
}

// Cap returns the number of values that b has room for.
func (b *Buffer[T]) Cap() int { return b.items.Len() }

// Len waits, and returns the number of values in b. If any has not fitted since the last Grow or Clear, it returns an [*OverflowError] too.
func (b *Buffer[T]) Len() (int, error) {
	appended, err := b.appended.Download()
	switch {
	case err != nil:
		return 0, readAlso[T](b.items, err)
	case appended[0] > b.Cap():
		return b.Cap(), &OverflowError{b.items.Label(), b.Cap(), appended[0]}
	}
	return appended[0], nil
}

// View waits, and returns a view that shares the values in b until the next Grow. Its error is that of Len.
func (b *Buffer[T]) View() (grain.View1[T], error) {
	n, err := b.Len()
	return b.items.Slice(0, 0, n), err
}

// Download waits, and returns a copy of the values in b. It returns them with an [*OverflowError] where Len would.
func (b *Buffer[T]) Download() ([]T, error) {
	held, overflow := b.View()
	if failed(overflow) {
		return nil, overflow
	}
	values, err := held.Download()
	if err != nil {
		return nil, err
	}
	return values, overflow
}

// Grow moves the values to new memory with room for capacity in all, unless b has that much, and forgets those that
// did not fit. It waits, and if it fails b is as it was.
func (b *Buffer[T]) Grow(capacity int) error {
	if err := checkLength(b.items.Label(), "capacity", capacity); err != nil {
		return err
	}
	held, err := b.View()
	if failed(err) {
		return err
	}
	s := home(b.items)
	if capacity <= b.Cap() {
		return b.resetCount(s, held.Len())
	}
	items, err := grain.NewView1[T](s, b.items.Label(), capacity, grain.NoInit)
	if err == nil {
		err = grain.Copy(s, items.Slice(0, 0, held.Len()), held)
	}
	if err == nil {
		err = b.resetCount(s, held.Len())
	}
	if err == nil {
		b.items, items = items, b.items
	}
	items.Free()
	return err
}

// resetCount is setCount that waits, so that the next appends may be on any stream.
func (b *Buffer[T]) resetCount(s *grain.Space, n int) error {
	if err := setCount(s, b.appended, n); err != nil {
		return err
	}
	return s.Fence()
}

// Clear removes every value, and forgets those that did not fit, in order with the other work on s.
func (b *Buffer[T]) Clear(s *grain.Space) error { return setCount(s, b.appended, 0) }

func setCount(s *grain.Space, count grain.View0[int], n int) error {
	return grain.For(s, grain.Range(0, 1).Label("container.Buffer"), func(int) { count.Set(n) })
}

// Free releases the memory of b, as a view's Free does.
func (b *Buffer[T]) Free() {
	b.items.Free()
	b.appended.Free()
}

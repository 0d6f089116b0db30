package container

import (
	"cmp"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// This file is what host code does with a whole map.

const slotsPerKey = 2

// NewMap returns an empty map in the memory of s, with room for capacity keys. The label names it in errors.
func NewMap[K comparable, V any](s *grain.Space, label string, capacity int) (*Map[K, V], error) {
	return newMap[K, V](s, label, capacity, 0)
}

// newMap returns an empty map whose seed differs from the one given, and from that of a map of another capacity.
// Keys that are taken in the order of one map's slots would crowd into one end of another with the same seed.
func newMap[K comparable, V any](s *grain.Space, label string, capacity int, seed uint64) (*Map[K, V], error) {
	if err := cmp.Or(checkLength(label, "capacity", capacity), checkElement[K](label), checkElement[V](label)); err != nil {
		return nil, err
	}
	slots, err := grain.NewView1[slot[K, V]](s, label, slotsPerKey*capacity)
	if err != nil {
		return nil, err
	}
	counters, err := grain.NewView1[int](s, label, counterCount)
	if err != nil {
		slots.Free()
		return nil, err
	}
	return &Map[K, V]{slots, counters, machine.Mix(seed+1, uint64(capacity))}, nil
}

// Len waits, and counts the entries. If any key has been refused since the last Grow or Clear, it returns an [*OverflowError] too.
func (m *Map[K, V]) Len() (int, error) {
	n, refused, err := m.count()
	if err == nil && refused > 0 {
		err = &OverflowError{m.slots.Label(), m.Cap(), n + refused}
	}
	return n, err
}

func (m *Map[K, V]) count() (entries, refused int, err error) {
	entries, err = grain.Reduce(home(m.counters), m.Range().Label("container.Map.Len"), grain.Sum[int](), func(i int) int {
		if m.slots.Ptr(i).state&phaseBits == present {
			return 1
		}
		return 0
	})
	if err != nil {
		return 0, 0, readAlso[int](m.counters, err)
	}
	counters, err := m.counters.Download()
	if err != nil {
		return 0, 0, err
	}
	return entries, counters[refusals], nil
}

// Download waits, and returns a copy of the entries. It returns them with an [*OverflowError] where Len would.
func (m *Map[K, V]) Download() (map[K]V, error) {
	slots, err := m.slots.Mirror()
	if err != nil {
		return nil, readAlso[int](m.counters, err)
	}
	n, err := m.Len()
	if failed(err) {
		return nil, err
	}
	entries := make(map[K]V, n)
	for i := range slots.Len() {
		if s := slots.Ptr(i); s.state&phaseBits == present {
			entries[s.key] = s.value
		}
	}
	return entries, err
}

// Grow moves the entries to new memory with room for capacity keys in all, and for no fewer than m has or had room for.
// It forgets the keys that were refused or deleted. It waits, and if it fails m is as it was.
func (m *Map[K, V]) Grow(capacity int) error {
	label := m.slots.Label()
	if err := checkLength(label, "capacity", capacity); err != nil {
		return err
	}
	n, _, err := m.count()
	if err != nil {
		return err
	}
	s := home(m.counters)
	grown, err := newMap[K, V](s, label, max(capacity, m.Cap(), n), m.seed)
	if err != nil {
		return err
	}
	err = grain.For(s, m.Range().Label("container.Map.Grow"), func(i int) {
		if key, p := m.Entry(i); p != nil {
			grown.Insert(key, *p)
		}
	})
	if err == nil {
		_, err = grown.Len()
	}
	if err == nil {
		*m, *grown = *grown, *m
	}
	grown.Free()
	return err
}

// Clear removes every entry, and forgets the keys that were refused, in order with the other work on s.
func (m *Map[K, V]) Clear(s *grain.Space) error {
	slots, counters := m.slots, m.counters
	return grain.For(s, grain.Range(0, max(slots.Len(), 1)).Label("container.Map.Clear"), func(i int) {
		if i == 0 {
			counters.Set(refusals, 0)
		}
		if i < slots.Len() {
			slots.Ptr(i).state = vacant
		}
	})
}

// Free releases the memory of m, as a view's Free does.
func (m *Map[K, V]) Free() {
	m.slots.Free()
	m.counters.Free()
}

package container

import (
	"math/bits"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A Map is a hash map that any number of threads can use at once. Keys are compared as Go's == compares them:
// +0 and -0 are one key, and each NaN is a new one that no lookup finds.
//
// A kernel cannot make it larger. It has room for Cap keys, counting those that were deleted since the last Grow or Clear.
// Beyond that it may refuse a key: Insert returns nil, and Len and Download return an [OverflowError].
// Grow then keeps all that it had accepted.
//
// The map orders its own operations, not the uses of a value. Threads that share one update it with atomics,
// and a kernel that deletes a key and inserts it again must not also use its value in another thread.
type Map[K comparable, V any] struct {
	// It is open addressing with linear probing, at most half full. A slot holds its key, state and value together,
	// so an operation on a large map costs one miss of the cache. There is no count of entries for threads to contend for.
	slots    grain.View1[slot[K, V]]
	counters grain.View1[int]
	seed     uint64
}

// The elements of a map's counters.
const (
	refusals = iota // of keys, for want of room
	nans            // keys that differ from themselves
	counterCount
)

// maxProbes bounds the time of an operation on a map that is overfull. In one that is half full, the chance that
// a key needs k probes falls as (e^½ / 2)^k, which at this length is below 10^-21.
const maxProbes = 256

// A slot is given its key once, so that a key has one slot, and threads that insert it at once meet there.
type slot[K comparable, V any] struct {
	key   K
	state uint32 // vacant, or a phase beside a tag of 30 bits from the key's hash; in the middle, it fills any gap of 4 bytes
	value V
}

const (
	vacant  = iota
	busy    // one thread is writing the slot, and no other may read it
	present // it holds an entry
	deleted // it holds only a key

	phaseBits = 3
)

// Insert gives key the value unless it has one, and reports whether it did. It returns the address of the key's value,
// or nil if there was no room for it. The address is good until the next Grow or Clear.
func (m *Map[K, V]) Insert(key K, value V) (p *V, added bool) {
	// A thread that claims a slot fills it within the same turn of this loop, doing nothing that can wait or fail. It leaves only
	// in the next turn, by what it reads there. So a compiler cannot move the filling out of the loop, behind the threads of
	// its warp that wait for it.
	for at := m.start(key, true); at.left > 0; {
		s := m.slots.Ptr(at.index())
		state := at.load(&s.state)
		switch phase := state & phaseBits; {
		case state == vacant:
			if added = machine.CompareAndSwap(&s.state, state, at.tag|busy) == state; added {
				s.key, s.value = key, value
				machine.Store(&s.state, at.tag|present, machine.Release)
			}
		case state-phase != at.tag:
			at.next()
		case phase == busy:
			machine.Pause(machine.Thread{})
		case !added && s.key != key:
			at.next()
		case added || phase == present:
			return &s.value, added
		default:
			if added = machine.CompareAndSwap(&s.state, state, at.tag|busy) == state; added {
				grain.MemoryFence() // others may have inserted and deleted the key since its state was read
				s.value = value
				machine.Store(&s.state, at.tag|present, machine.Release)
			}
		}
	}
	machine.Count(m.counters.Ptr(refusals))
	return nil, false
}

// Get returns the value of key, and whether it has one.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if s, _ := m.find(key); s != nil {
		return s.value, true
	}
	return value, false
}

// Ptr returns the address of the value of key, or nil. It is good until the next Grow or Clear.
func (m *Map[K, V]) Ptr(key K) *V {
	if s, _ := m.find(key); s != nil {
		return &s.value
	}
	return nil
}

// Delete removes key, and reports whether it was there. Of threads that delete one key at once, one is told so.
func (m *Map[K, V]) Delete(key K) bool {
	s, tag := m.find(key)
	return s != nil && machine.CompareAndSwap(&s.state, tag|present, tag|deleted) == tag|present
}

// Range returns the policy over the slots of m, for [Map.Entry].
func (m *Map[K, V]) Range() grain.RangePolicy { return m.slots.Range() }

// Entry returns the key in a slot and the address of its value, which is nil if the slot has no entry.
// Which slot holds which key is not fixed.
func (m *Map[K, V]) Entry(slot int) (key K, p *V) {
	if s := m.slots.Ptr(slot); machine.Load(&s.state, machine.Acquire)&phaseBits == present {
		return s.key, &s.value
	}
	return key, nil
}

// Cap returns the number of keys that m is sure to have room for.
func (m *Map[K, V]) Cap() int { return m.slots.Len() / slotsPerKey }

// find returns the slot where key is present, or nil, and its tag. It never waits: a key whose slot is busy is not in the map yet.
func (m *Map[K, V]) find(key K) (*slot[K, V], uint32) {
	for at := m.start(key, false); at.left > 0; {
		s := m.slots.Ptr(at.index())
		state := at.load(&s.state)
		if state == at.tag|present && s.key == key {
			return s, at.tag
		}
		if state == vacant {
			break
		}
		at.next()
	}
	return nil, 0
}

// A probe is a walk through the slots where a key can be.
type probe struct {
	at, left, slots int
	tag             uint32
}

// start begins the walk for key.
func (m *Map[K, V]) start(key K, inserting bool) probe {
	h := machine.Hash(m.seed, key)
	if same := key; inserting && key != same { // NaNs would otherwise all want one slot
		h = machine.Mix(h, uint64(machine.Count(m.counters.Ptr(nans))))
	}
	n := m.slots.Len()
	at, _ := bits.Mul64(h, uint64(n)) // from the high bits, as the tag is from the low ones
	return probe{at: int(at), left: min(n, maxProbes), slots: n, tag: uint32(h) &^ phaseBits}
}

// load returns the state of a slot. If that has the walk's tag, the slot's key and value may be read afterwards.
// On the space check an acquire costs as much as thirty loads, so there it is made only where it is needed.
func (p *probe) load(state *uint32) uint32 {
	if machine.Strict() {
		if seen := machine.Load(state, machine.Relaxed); seen&^phaseBits != p.tag {
			return seen
		}
	}
	return machine.Load(state, machine.Acquire)
}

func (p *probe) index() int { return machine.Within(p.at, 0, p.slots) }

func (p *probe) next() {
	if p.at, p.left = p.at+1, p.left-1; p.at == p.slots {
		p.at = 0
	}
}

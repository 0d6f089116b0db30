package schedule

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/launch"
)

// HoldsPointers is the Size of a reservation whose element type cannot be in scratch.
const HoldsPointers = -1

// exchangeID marks the reservations that collectives make.
const exchangeID = -1

// An exchange says how many values a collective passes through memory.
type exchange int

const (
	oneValue   exchange = iota
	groupSlots          // as many as [SlotCount] says
)

// exchanges holds the reservations of each, for values whose sizes go by powers of two. A launch learns what its collectives need as it learns of
// a Scratch: from the ones that the body captures. The last is above the limit on a kernel's variables.
var exchanges = func() (table [2][22]machine.Reservation) {
	for i := range table[0] {
		table[oneValue][i] = machine.Reservation{ID: exchangeID, Size: 1 << i}
		table[groupSlots][i] = machine.Reservation{ID: exchangeID, Size: 1 << i, PerThread: true}
	}
	return table
}()

// scratchAlign suits every type, and a device's widest loads.
const scratchAlign = 16

// needs are what a body asks of each team.
type needs struct {
	scratch            [machine.MaxReservations]machine.Reservation
	count              int
	perTeam, perThread [2]int // bytes, by level
	exchanged          [2]int // by exchange, the size of the largest value
	profile            launch.Profile
}

func checkReservation(r machine.Reservation) error {
	switch {
	case r.Level != 0 && r.Level != 1:
		return fmt.Errorf("scratch of level %d: the levels are 0 and 1", r.Level)
	case r.Size == HoldsPointers:
		return errors.New("the element type of a Scratch holds pointers")
	case r.Count < 0:
		return fmt.Errorf("the scratch length %d is negative", r.Count)
	case r.Count > maxScratch/max(r.Size, 1):
		return fmt.Errorf("scratch of %d elements of %d bytes: the limit for a team is %d bytes", r.Count, r.Size, maxScratch)
	}
	return nil
}

func tooMuchScratch(level, bytes int) error {
	return fmt.Errorf("%d bytes of level-%d scratch: the limit for a team is %d", bytes, level, maxScratch)
}

func (n *needs) add(r machine.Reservation) error {
	if r.ID == exchangeID {
		kind := oneValue
		if r.PerThread {
			kind = groupSlots
		}
		n.exchanged[kind] = max(n.exchanged[kind], r.Size)
		return nil
	}
	for i := range n.count {
		if n.scratch[i].ID == r.ID {
			return nil
		}
	}
	if n.count == len(n.scratch) {
		return fmt.Errorf("the body uses more than %d Scratch values: make one larger, and slice it", len(n.scratch))
	}
	if err := checkReservation(r); err != nil {
		return err
	}
	n.scratch[n.count] = r
	n.count++
	if r.PerThread {
		n.perThread[r.Level] += r.Count * r.Size
	} else {
		n.perTeam[r.Level] += r.Count * r.Size
	}
	if bytes := n.perTeam[r.Level] + n.perThread[r.Level]; bytes > maxScratch {
		return tooMuchScratch(r.Level, bytes)
	}
	return nil
}

// A layout says where a team's memory is. Each part is on chip, or else in the team's piece of a pool,
// which has a piece for each team that runs at once. The host has only the pool.
type layout struct {
	ids, offsets [machine.MaxReservations]int
	slotsOffset  int
	pool         machine.Address
	poolBytes    int     // of a piece
	stores       []store // in place of the pool, in plain Go

	// These are compiled in, so that a device knows which memory an access goes to.
	onChip      uint32 // a bit for each of ids
	slotsOnChip bool
	hasScratch  bool

	shared       int  // bytes on chip, with those of the pattern
	scratchStart int  // of those, the ones that are not scratch
	spilled      bool // some of level 0 is in the pool
}

// arrange places the collectives' slots and then each Scratch, on chip while they fit between taken and room.
func (l *layout) arrange(n *needs, size, slotBytes, taken, room int) {
	*l = layout{shared: taken, hasScratch: n.count > 0}
	place := func(bytes int, wanted bool) (at int, onChip bool) {
		end := &l.poolBytes
		bytes = roundUp(bytes, scratchAlign)
		if onChip = wanted && room > 0 && l.shared+bytes <= room; onChip {
			end = &l.shared
		}
		*end += bytes
		return *end - bytes, onChip
	}
	l.slotsOffset, l.slotsOnChip = place(slotBytes, slotBytes <= collectiveShared)
	l.scratchStart = l.shared
	for i, r := range n.scratch[:n.count] {
		bytes := r.Count * r.Size
		if r.PerThread {
			bytes *= size
		}
		at, onChip := place(bytes, r.Level == 0)
		l.ids[i], l.offsets[i] = r.ID, at
		if onChip {
			l.onChip |= 1 << i
		} else if r.Level == 0 {
			l.spilled = true
		}
	}
	l.poolBytes = roundUp(l.poolBytes, cacheLine)
}

// Scratch returns the elements that r reserves for t's team or thread.
func Scratch[T any](t Team, r machine.Reservation) []T {
	if machine.Compiled() {
		base, slot := t.locate(r)
		if machine.Const(r.PerThread) {
			return unsafe.Slice(machine.At[T](machine.Scratch(base, slot, r.Count, sizeOf[T](), t.size), t.Rank()*r.Count), r.Count)
		}
		return unsafe.Slice(machine.At[T](machine.Scratch(base, slot, r.Count, sizeOf[T](), 1), 0), r.Count)
	} else {
		return plainScratch[T](t, r)
	}
}

// locate returns the start of what r reserves for the whole team, and its slot. In a probe it makes the reservation.
func (t Team) locate(r machine.Reservation) (machine.Address, int) {
	if t.probing {
		return t.memory, machine.Slot(r, nil)
	}
	slot := machine.Slot(r, &t.league.ids)
	return t.address(t.league.offsets[slot], machine.Const(t.league.onChip)>>uint(slot)&1 != 0), slot
}

// slots returns the storage of the team's collectives, and reserves it for values of T.
func slots[T any](t Team, kind exchange) machine.Address {
	if machine.Compiled() {
		if t.probing {
			class := 0
			for 1<<class < sizeOf[T]() {
				class++
			}
			machine.Slot(exchanges[kind][class], nil)
		}
		return t.address(t.league.slotsOffset, machine.Const(t.league.slotsOnChip))
	} else {
		return machine.Address{P: unsafe.Pointer(&stored[T](t.store, exchangeID, 1)[0])}
	}
}

func (t Team) address(at int, onChip bool) machine.Address {
	if onChip {
		return offset(machine.Shared(), at)
	}
	return offset(t.memory, at)
}

// A store is a team's memory in plain Go, where no compiler can say beforehand what a body will use.
type store []storeEntry

type storeEntry struct {
	id   int
	data any // a slice
}

// stored returns the n elements of type T that s keeps for id, and makes them on first use.
func stored[T any](s *store, id, n int) []T {
	for _, e := range *s {
		if data, ok := e.data.([]T); ok && e.id == id {
			return data
		}
	}
	data := make([]T, n)
	*s = append(*s, storeEntry{id, data})
	return data
}

func plainScratch[T any](t Team, r machine.Reservation) []T {
	copies, own := 1, 0
	if r.PerThread {
		copies, own = t.size, t.Rank()
	}
	err := checkReservation(r)
	if bytes := copies * r.Count * r.Size; err == nil && bytes > maxScratch {
		err = tooMuchScratch(r.Level, bytes)
	}
	if err != nil {
		panic(&fault.Error{Reason: err.Error()})
	}
	return stored[T](t.store, r.ID, copies*r.Count)[own*r.Count:][:r.Count:r.Count]
}

package schedule

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/fault"
)

// HoldsPointers is the Size of a reservation whose element type cannot be in scratch.
const HoldsPointers = -1

// exchangeID stands for the slots of the collectives, among those of each Scratch.
const exchangeID = -1

// scratchAlign suits every type, and a device's widest loads.
const scratchAlign = 16

// needs are what a body asks of each team.
type needs struct {
	scratch            [machine.MaxReservations]machine.Reservation
	count              int
	perTeam, perThread [2]int                     // bytes, by level
	exchanged          [machine.ExchangeKinds]int // the size of the largest value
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
	offsets     [machine.MaxReservations]int // in units of scratchAlign, so that a device's compiler sees the alignment
	slotsOffset int                          // likewise
	pool        machine.Address
	poolBytes   int     // of a piece
	stores      []store // in place of the pool, in plain Go

	// These are compiled in, so that a device knows which memory an access goes to.
	onChip      uint32 // a bit for each of the offsets
	slotsOnChip bool
	scratches   int

	shared       int  // bytes on chip, with those of the pattern
	scratchStart int  // of those, the ones that are not scratch
	spilled      bool // some of level 0 is in the pool
}

// arrange places the collectives' slots and then each Scratch, on chip while they fit between taken and room.
func (l *layout) arrange(n *needs, size, slotBytes, taken, room int) {
	*l = layout{shared: roundUp(taken, scratchAlign), scratches: n.count}
	place := func(bytes int, wanted bool) (at int, onChip bool) {
		end := &l.poolBytes
		bytes = roundUp(bytes, scratchAlign)
		if onChip = wanted && room > 0 && l.shared+bytes <= room; onChip {
			end = &l.shared
		}
		*end += bytes
		return (*end - bytes) / scratchAlign, onChip
	}
	l.slotsOffset, l.slotsOnChip = place(slotBytes, slotBytes <= collectiveShared)
	l.scratchStart = l.shared
	for i, r := range n.scratch[:n.count] {
		bytes := r.Count * r.Size
		if r.PerThread {
			bytes *= size
		}
		at, onChip := place(bytes, r.Level == 0)
		l.offsets[i] = at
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
		slot := machine.Slot(r)
		base := t.scratch[slot]
		if machine.Const(r.PerThread) {
			return unsafe.Slice(machine.At[T](machine.Scratch(base, slot, r.Count, sizeOf[T](), t.size), t.Rank()*r.Count), r.Count)
		}
		return unsafe.Slice(machine.At[T](machine.Scratch(base, slot, r.Count, sizeOf[T](), 1), 0), r.Count)
	} else {
		return plainScratch[T](t, r)
	}
}

// slots returns the storage of the team's collectives, and reserves it for values of T.
func slots[T any](t Team, kind machine.ExchangeKind) machine.Address {
	if machine.Compiled() {
		machine.Exchange(kind, sizeOf[T]())
		return t.slots
	} else {
		return machine.Address{P: unsafe.Pointer(&stored[T](t.store, exchangeID, 1)[0])}
	}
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
		panic((&fault.Report{Reason: err.Error()}).Err())
	}
	return stored[T](t.store, r.ID, copies*r.Count)[own*r.Count:][:r.Count:r.Count]
}

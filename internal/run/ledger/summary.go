package ledger

import (
	"cmp"
	"slices"
)

// A Summary gathers the accesses of several steps into those of one piece of work. The zero value is empty.
//
// It keeps the parts of an allocation apart, since a write of the range around them would mend what lies between.
type Summary struct {
	accesses []Access
	places   map[*Marks][]int // in accesses
	writes   []int            // the place of each write so far
}

// maxParts bounds the accesses to one allocation, whose cost in each run of the work is quadratic.
const maxParts = 32

// Add notes the accesses of the next step, which has the given number.
// A read of what an earlier step wrote is no read of what the memory held before the work.
func (s *Summary) Add(accesses []Access, step uint32) {
	if s.places == nil {
		s.places = map[*Marks][]int{}
	}
	for i := range accesses {
		a := &accesses[i]
		a.Reads = a.Reads && !slices.ContainsFunc(s.places[a.Marks], func(place int) bool {
			return s.accesses[place].Writes && s.accesses[place].covers(a)
		})
	}
	for _, a := range accesses {
		if a.Reads || a.Writes {
			a.Step = step
			s.add(a)
		}
	}
}

func (s *Summary) add(a Access) {
	places := s.places[a.Marks]
	i := slices.IndexFunc(places, func(place int) bool { return s.accesses[place].covers(&a) && a.covers(&s.accesses[place]) })
	if i < 0 && len(places) < maxParts {
		i, places = len(places), append(places, len(s.accesses))
		s.places[a.Marks], s.accesses = places, append(s.accesses, a)
	} else if i < 0 {
		// The last part grows around the rest. It counts as read, so that it mends nothing without returning the failure.
		i, a.Reads = len(places)-1, true
		s.accesses[places[i]].Gaps = Gaps{}
	}
	part := &s.accesses[places[i]]
	part.Lo, part.Hi, part.Reads = min(part.Lo, a.Lo), max(part.Hi, a.Hi), part.Reads || a.Reads
	if a.Writes {
		part.Writes, part.Step, s.writes = true, a.Step, append(s.writes, places[i])
	}
}

// Writes returns how many there have been, for [Summary.Postpone].
func (s *Summary) Writes() int { return len(s.writes) }

// Postpone counts the writes from the given one on as those of a step, which is the latest.
// So the failure of any step up to that spoils them, as it must in a loop that would have made them again.
func (s *Summary) Postpone(from int, step uint32) {
	for _, place := range s.writes[from:] {
		s.accesses[place].Step = step
	}
}

// Accesses returns those of the whole work. Of two that write one range, the later step's is last, and so leaves its mark.
func (s *Summary) Accesses() []Access {
	return slices.SortedStableFunc(slices.Values(s.accesses), func(a, b Access) int { return cmp.Compare(a.Step, b.Step) })
}

package schedule

import (
	"github.com/grainhpc/grain/internal/launch"
	"github.com/grainhpc/grain/internal/machine"
)

// The launch's counters, a line apart.
const (
	ticketCounter = iota * cacheLine
	doneCounter
	counterBytes
)

// counter returns one of the stream's counters. Asking for all of them keeps those handed out earlier in place.
func counter(s *launch.Stream, which int) (machine.Address, error) {
	all, err := s.Counters(counterBytes)
	if err != nil {
		return machine.Address{}, err
	}
	return offset(all, which), nil
}

// takeTicket returns the next of count numbers. Every group calls it until it gets one that is too large,
// and the last to do so leaves the counter at zero.
func takeTicket(t machine.Thread, tickets machine.Address, count int) int {
	next := machine.At[int](tickets, 0)
	ticket := machine.Fetch(machine.Add, next, 1)
	if ticket == count+t.Groups-1 {
		machine.Store(next, 0, machine.Relaxed)
	}
	return ticket
}

// Shares deals numbered pieces of work to groups. On a device there is one for each group.
type Shares struct {
	count   int
	dynamic bool
	tickets machine.Address
}

// Plan sets the number of shares. The host's workers take dynamic ones in order, as each becomes free.
// Otherwise each has a contiguous run, and so comes back to the same memory in every launch.
func (sh *Shares) Plan(s *launch.Stream, count int, dynamic bool) (err error) {
	sh.count, sh.dynamic = count, dynamic && s.Info().Target.OnHost() && !s.Info().Target.Strict() // one worker would take them all in order
	if sh.dynamic {
		sh.tickets, err = counter(s, ticketCounter)
	}
	return err
}

// Each calls f for the shares of t's group.
func (sh *Shares) Each(t machine.Thread, f func(share int)) {
	if machine.OnDevice() {
		f(t.Group)
		return
	}
	share, end := part(sh.count, t.Groups, t.Group)
	for ; ; share++ {
		if machine.Const(sh.dynamic) {
			share, end = takeTicket(t, sh.tickets, sh.count), sh.count
		}
		if share >= end {
			return
		}
		f(share)
	}
}

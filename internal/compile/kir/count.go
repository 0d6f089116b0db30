package kir

import "slices"

// A Count describes a counted Loop, whose number of turns is known when it starts, unless it takes another exit:
//
//	loop counted … First … → … Counter … {
//	  if not (lt Counter Limit) {…}    the Exit, which leaves the loop
//	  …
//	  jump … (add Counter Step) …
//	}
//
// The Limit is invariant. The test is a le if it is Inclusive, and has its operands the other way round if the Step is negative.
type Count struct {
	Counter, First, Limit, Exit *Value
	Step                        int64
	Inclusive                   bool
}

// Count returns that of a Loop that is Counted.
func (loop *Value) Count() Count {
	c, _ := loop.count()
	return c
}

func (loop *Value) count() (c Count, ok bool) {
	exit, again := loop.Body.Stmts[0], loop.Body.Last()
	if again.Target != loop || exit.Op != If || !exit.Body.Exits() || !exit.Else.Empty() || exit.Args[0].Op != Not {
		return c, false
	}
	test := exit.Args[0].Args[0]
	if test.Op != Lt && test.Op != Le || test.Type.IsVector() || !test.Args[0].Type.IsSigned() {
		return c, false
	}
	c = Count{Counter: test.Args[0], Limit: test.Args[1], Exit: exit, Inclusive: test.Op == Le}
	down := c.Counter.Pin < loop.ID
	if down {
		c.Counter, c.Limit = c.Limit, c.Counter
	}
	i := slices.Index(loop.Phis, c.Counter)
	if i < 0 || c.Limit.Pin > loop.ID {
		return c, false
	}
	next := again.Args[i]
	if next.Op != Add || next.Args[0] != c.Counter || next.Args[1].Op != Const {
		return c, false
	}
	c.First, c.Step = loop.Args[i], next.Args[1].Int()
	return c, c.Step < 0 == down
}

// MarkCounted sets the flag Counted of a Loop that has the form of a Count, and clears that of any other.
func (loop *Value) MarkCounted() {
	loop.Flags &^= Counted
	if _, ok := loop.count(); ok {
		loop.Flags |= Counted
	}
}

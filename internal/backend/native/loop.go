package native

// A Loop ends a body of launches in a list, and sends the pool back to the first of those, which has a barrier.
type Loop struct {
	Launches int   // in the body
	Turns    int   // the most, and at least one
	Stop     *bool // unless it is nil, the loop ends after a turn that leaves it true

	taken int // turns since the loop was entered
}

// Launch returns what stands in the list after the loop's body.
func (l *Loop) Launch() Launch { return Launch{Loop: l, Barrier: true} }

// Reset makes l ready for another run, after one that a failure may have ended inside it.
func (l *Loop) Reset() { l.taken = 0 }

// endTurn returns the distance from l to the launch that comes next. It runs outside Go.
//
//go:nosplit
//go:norace
func (l *Loop) endTurn() int {
	if l.taken++; l.taken < l.Turns && (l.Stop == nil || !*l.Stop) {
		return -l.Launches
	}
	l.taken = 0
	return 1
}

package wavefront

// A use is the bytes of a view that are read, and that are written.
type use struct{ read, written int }

func (u use) touched() int { return max(u.read, u.written) }

// moved returns the bytes that pass to and from memory. The cache reads a line before it lets a core write to that.
func (u use) moved() int { return u.touched() + u.written }

// uses returns what a launch does with each view.
func (l *Launch) uses() map[int]use {
	uses, most := map[int]use{}, map[int]int{}
	for _, f := range l.Footprints {
		u := uses[f.View]
		if most[f.View] = max(most[f.View], f.All.Hi-f.View); f.Written {
			u.written = min(u.written+f.Bytes, most[f.View])
		} else {
			u.read = min(u.read+f.Bytes, most[f.View])
		}
		uses[f.View] = u
	}
	return uses
}

// A traffic estimates the bytes that some launches move, if their views are too large for the cache.
type traffic struct {
	apart int         // if they run one after another
	views map[int]use // the most that any of them does with each
}

func (t *traffic) add(l *Launch) {
	if t.views == nil {
		t.views = map[int]use{}
	}
	for view, u := range l.uses() {
		if l.Streams && u.read == 0 {
			t.apart += u.written
		} else {
			t.apart += u.moved()
		}
		t.views[view] = use{max(t.views[view].read, u.read), max(t.views[view].written, u.written)}
	}
}

// together returns the bytes that they move as one run, and the bytes that they touch.
func (t *traffic) together() (moved, touched int) {
	for _, u := range t.views {
		moved, touched = moved+u.moved(), touched+u.touched()
	}
	return moved, touched
}

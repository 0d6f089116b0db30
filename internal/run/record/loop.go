package record

import (
	"cmp"
	"iter"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/stream"
)

// A loop is entries that run again and again. Its turns and its stop are those of a [backend.Loop].
type loop struct {
	body  []entry
	turns int
	stop  uintptr
}

// A mark is the place in a recording where a loop's body starts.
type mark struct{ entries, writes, digests, temporaries int }

// Loop calls body, and makes the launches that it records run up to turns > 0 times: all of those, or until they leave a bool in stop true.
// If there is an error, they stay, and run once. The caller does not hold the stream, and nor does body.
func (r *Recorder) Loop(turns int, stop *strided.Window, body func() error) error {
	c := &r.turns
	var start mark
	var checks bool
	err := r.hold(func() error {
		start, checks = mark{len(r.entries), r.account.Writes(), len(c.digests), len(c.temporaries)}, turns > 1 && !c.second
		c.depth++
		return nil
	})
	if err != nil {
		return err
	}
	defer r.hold(c.leaveLoop) // even if body panics
	if err = body(); err == nil && checks {
		err = r.checkSecondTurn(start, body)
	}
	if err != nil {
		return err
	}
	return r.hold(func() error {
		c.addLoop(start, turns, stop)
		switch {
		case c.second:
		case stop != nil:
			return r.repeatUntil(start, turns, *stop)
		default:
			r.repeat(start, turns)
		}
		return nil
	})
}

// unrolledEntries is the most entries that the copies of a short body add up to. Launches are tiled together
// only within one turn, and a device pays for each turn with a kernel of its own.
const unrolledEntries = 128

// repeat makes the launches since start run count > 0 times.
func (r *Recorder) repeat(start mark, count int) {
	body := r.takeBody(start, count)
	if len(body) == 0 {
		return
	}
	copies := max(unrolledEntries/len(body), 1)
	if slices.ContainsFunc(body, func(e entry) bool { return e.loop != nil }) {
		copies = 1
	}
	if count/copies > 1 {
		r.addLoop(&loop{body: unroll(body, copies), turns: count / copies})
		count %= copies
	}
	r.entries = append(r.entries, unroll(body, count)...)
}

// repeatUntil makes the launches since start run until they leave the bool in stop true, and at most limit > 0 times.
func (r *Recorder) repeatUntil(start mark, limit int, stop strided.Window) error {
	if err := stop.Block.Check(r.stream.Arena); err != nil {
		return err
	}
	r.summarise([]stream.Use{stream.Reading(stop)})
	r.use(stop.Block, "", false)
	r.keep(stop.Data)
	if body := r.takeBody(start, limit); len(body) > 0 {
		r.addLoop(&loop{body: body, turns: limit, stop: stop.Block.Address(r.stream.Arena, stop.Data)}, span(stop.Data, 1, false))
	}
	return nil
}

// takeBody removes the entries since start, which are to run up to that many times, and returns them.
func (r *Recorder) takeBody(start mark, turns int) []entry {
	if turns > 1 { // A launch that fails skips the later turns of those before it too.
		r.account.Postpone(start.writes, uint32(len(r.fallible)))
	}
	body := slices.Clone(r.entries[start.entries:])
	r.entries = r.entries[:start.entries]
	return body
}

// addLoop adds l as one entry, which touches all that its body does, and more.
func (r *Recorder) addLoop(l *loop, more ...touch) {
	for _, e := range l.body {
		more = append(more, e.touches...)
	}
	r.entries = append(r.entries, entry{loop: l, label: "loop", touches: union(more), obstacle: "it is a loop"})
}

// union returns each range of some touches once, as written if any of them writes it. It reorders its argument.
func union(touches []touch) (distinct []touch) {
	slices.SortFunc(touches, func(a, b touch) int { return cmp.Or(cmp.Compare(a.lo, b.lo), cmp.Compare(a.hi, b.hi)) })
	for _, t := range touches {
		if last := len(distinct) - 1; last >= 0 && distinct[last].lo == t.lo && distinct[last].hi == t.hi {
			distinct[last].written = distinct[last].written || t.written
		} else {
			distinct = append(distinct, t)
		}
	}
	return distinct
}

// unroll returns copies of body. Each has arguments of its own, since a back end may write in those.
func unroll(body []entry, copies int) []entry {
	all := slices.Repeat(body, copies)
	for i := range all {
		e := &all[i]
		e.Args, e.inBands.Args = cloneAligned(e.Args), cloneAligned(e.inBands.Args)
	}
	return all
}

// loopStep returns the step that runs l.
func (r *Recorder) loopStep(l *loop) backend.Step {
	return backend.Step{Loop: &backend.Loop{Body: r.steps("loop", l.body), Turns: l.turns, Stop: l.stop}}
}

// flatten yields the entries that are not loops, and those inside the loops at any depth.
func flatten(entries []entry) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for i := range entries {
			e := &entries[i]
			if e.loop == nil {
				if !yield(e) {
					return
				}
				continue
			}
			for inner := range flatten(e.loop.body) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

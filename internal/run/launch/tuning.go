package launch

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/tune"
)

// Changes says which of a schedule's changes to a launch's shape are to be made.
type Changes = tune.Changes

// Tune returns those of a schedule's changes that it should make in a pattern, which is one launch of a body over some points.
// There are none unless the launch is queued at once on a device that can time it and compile for it. So a recording and a bundle
// hold what the schedule's model chose.
func Tune(b *Batch, body *Body, points, changes int) (chosen Changes) {
	l := b.launcher
	if b.direct == nil || b.info.Baked != nil {
		return 0
	}
	if l.tuner == nil {
		watch, ok := l.stream.Queue.(backend.Stopwatch)
		if !ok {
			return 0
		}
		l.tuner = tune.New(watch)
	}
	chosen, b.sample = l.tuner.Choose(body.Identity(), points, changes)
	return chosen
}

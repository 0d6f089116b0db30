package host

import "github.com/grainhpc/grain/internal/backend"

// Setup builds and starts the pool, if this is the first launch to need it.
func (q *queue) Setup(_ backend.Kernel, g backend.Grid, _ []byte) func() error {
	d := q.device
	if d.pool.Load() != nil || d.runsOnCaller(g) {
		return nil
	}
	return func() error {
		if err := d.enter(); err != nil {
			return err
		}
		defer d.leave()
		_, err := d.workers()
		return err
	}
}

// runsOnCaller reports whether a launch needs no pool.
func (d *device) runsOnCaller(g backend.Grid) bool {
	return d.deepStacks && (g.Groups == 1 || d.info.Units == 1)
}

package host

import "github.com/grainhpc/grain/internal/backend"

// Started implements [backend.Starter].
func (d *device) Started(g backend.Grid, inGraph bool) bool {
	return d.pool.Load() != nil || g.Groups <= 0 || !inGraph && d.runsOnCaller(g)
}

// Start builds and starts the pool.
func (d *device) Start() error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	_, err := d.workers()
	return err
}

// runsOnCaller reports whether a launch needs no pool.
func (d *device) runsOnCaller(g backend.Grid) bool {
	return d.deepStacks && (g.Groups == 1 || d.info.Units == 1)
}

package host

// Started implements [backend.Starter].
func (d *device) Started(groups int, inGraph bool) bool {
	return d.pool.Load() != nil || groups <= 0 || !inGraph && d.runsOnCaller(groups)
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
func (d *device) runsOnCaller(groups int) bool {
	return d.deepStacks && (groups == 1 || d.info.Units == 1)
}

package host

// Started implements [backend.Starter].
func (d *device) Started(groups int, _ bool) bool { return groups <= 1 || d.pool.Started() }

// Start starts the pool's threads.
func (d *device) Start() error {
	if err := d.enter(); err != nil {
		return err
	}
	defer d.leave()
	return d.pool.Start()
}

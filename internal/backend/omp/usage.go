package omp

// Held implements [backend.Pool].
func (d *device) Held() (blocks, bytes int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range d.blocks {
		bytes += b.size
	}
	return len(d.blocks), bytes
}

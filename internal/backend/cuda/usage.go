package cuda

// Held implements [backend.Pool].
func (d *device) Held() (blocks, bytes int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range d.global.blocks {
		bytes += b.size
	}
	return len(d.global.blocks), bytes
}

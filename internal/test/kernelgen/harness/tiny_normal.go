//go:build normal

package harness

// These stand for the subnormal numbers, on a device that does not keep those.
const (
	Tiny    = 1e-3
	tiniest = 0.25
)

//go:build !normal

package harness

// These are subnormal numbers, as a float32 and as a float64.
const (
	Tiny    = 1e-40
	tiniest = 5e-324
)

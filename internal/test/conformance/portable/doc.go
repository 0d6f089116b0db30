// Package portable tests grain's own kernels on simulated GPUs that lack features, or have the least limits.
package portable

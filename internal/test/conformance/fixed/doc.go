// Package fixed keeps a small test of each kind of fault that package kernelgen has found in the compiler.
// It has no code but its tests, which run on the spaces in $GRAIN_TEST_SPACES, or else on the host and on any GPU.
package fixed

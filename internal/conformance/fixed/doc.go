// Package fixed keeps a small test of each kind of fault that package kernelgen has found in the compiler.
// It has no code but its tests, which run on the spaces in $GRAIN_TEST_SPACES, or else on threads and, if it opens, cuda.
package fixed

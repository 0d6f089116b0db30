// Package conformance is the one test suite that every space must pass. It has no code but its tests.
//
// A test takes the space as a parameter, and compares it with the same closure run as plain Go, or with a
// closed form. The files are numbered from simple to hard, so a new back end is best brought up in their order.
// The test binary needs no Go, sources or data where it runs.
//
//	GRAIN_TEST_SPACES  the spaces to test, separated by commas; each must open.
//	                   The default is serial, threads:3, and any GPU.
//	GRAIN_TEST_LARGE   if set, adds the tests that need over 4 GiB on each space.
//
// Property tests are seeded; the flags -rapid.seed and -rapid.checks vary them.
//
// Each distinct kernel costs a compilation, so kernels here are few and dense. Most return a struct with
// a field for each operation, over a table of inputs that is read from a view so that nothing folds.
package conformance

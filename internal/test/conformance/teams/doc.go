// Package teams is the part of the conformance suite that covers teams and thread hierarchies. It has only tests,
// and is a package of its own so that it builds quickly.
//
// They run on the spaces that $GRAIN_TEST_SPACES lists, or else on the host and on any GPU. Those whose kernels fail
// on purpose have Fail in their names, and -short leaves out the largest launches: both help under a sanitizer.
package teams

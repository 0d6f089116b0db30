package mpi

import _ "unsafe" // for linkname

// When a rank exits with status 0, MPICH's launcher kills the others and reports success, without a word.
// The only hook in os.Exit is the one that package testing uses, whose name Go keeps stable.

// panicOnExit0 says whether os.Exit(0) panics with exitPanic instead.
//
//go:linkname panicOnExit0 internal/testlog.SetPanicOnExit0
func panicOnExit0(on bool)

const exitPanic = "unexpected call to os.Exit(0) during test"

//go:build !linux

package mpi

// allowedCores returns the same set in every process, since none is bound.
func allowedCores() coreSet { return coreSet{1} }

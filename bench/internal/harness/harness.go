// Package harness is what all of the benchmark's rows share: their sizes, data, timer and output.
// These are the same as in peers/common.hpp.
package harness

import "log"

// Groups holds the function of each group, by name. A group is rows that share their data.
var Groups = map[string]func(*Bench){}

// Register adds a group to Groups. The init function of the group's file calls it.
func Register(name string, run func(*Bench)) { Groups[name] = run }

// Check ends the program on an error: a benchmark has no use for half a measurement.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must returns v, after a Check of err.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

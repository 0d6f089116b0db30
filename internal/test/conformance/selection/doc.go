// Package selection has one kernel of each pattern, policy and collective, each checked against plain Go.
// It is the part of the conformance suite that is small enough to compile for every target, and to bake for a machine
// that has no compiler. It has no code but its tests.
package selection

package record

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/fusion"
	"github.com/grainhpc/grain/internal/run/plan"
	"github.com/grainhpc/grain/internal/run/wavefront"
	"github.com/grainhpc/grain/profile"
)

// An entry is a launch, a clearing or a loop, as it has been recorded.
type entry struct {
	backend.Step
	label    string
	number   int // among the fallible launches, from 1, or else 0
	touches  []touch
	loop     *loop
	event    *profile.Event // of a launch, if the space is observed
	obstacle string         // to tiling or fusing it

	// On a machine that tiles.
	inBands backend.Step
	cut     wavefront.Launch

	// On a machine that fuses.
	launch   *fusion.Launch
	variant  *plan.Variant      // if the launch's views can be moved
	discards *strided.Footprint // if the entry runs nothing, and stands for a call of Discard
}

// The obstacles that both kinds of machine have.
const (
	unproved     = "it has a check that was not proved away"
	notOverRange = "it is not a For or a ReduceInto over a range"
)

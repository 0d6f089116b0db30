//go:build long

package spoiling

import (
	"github.com/grainhpc/grain/internal/test/ptxsim"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// The tests that are named have too many points for an interpreter.
func init() {
	testspace.Add(ptxsim.Kind,
		"TestFailureStopsTheOtherPoints",
	)
}

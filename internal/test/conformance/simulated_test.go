//go:build long

package conformance

import (
	"github.com/grainhpc/grain/internal/test/ptxsim"
	"github.com/grainhpc/grain/internal/test/testspace"
)

// The tests that are named have too many points for an interpreter.
func init() {
	testspace.Add(ptxsim.Kind,
		"TestUnevenPointsInUnalignedRows", "TestFailuresInPatterns", "TestMDRangeVisitsEachPointOnce", "TestValuesOfAnySize",
		"TestExactSum", "TestRepeatableBits", "TestReduceArraySums", "TestReduceArrayOtherJoins", "TestReduceArrayOfStructs",
		"TestScanAroundTiles", "TestReduceArrayAcceptsTheJoinsOfOtherReducers", "TestLongSumsStayAccurate", "TestLongScansStayAccurate",
		"TestLongScanKeepsItsOrder", "TestLongArraySumsStayAccurate", "TestReduceArrayRepeatsItsBits", "TestFoldAgreesWithALoop",
	)
}

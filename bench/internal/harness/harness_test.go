package harness

import (
	"strings"
	"testing"
)

// The expected values were printed by peers/common.hpp.
func TestSameAsPeers(t *testing.T) {
	if Bits(1, 0) != 0xe610b4866d28e330 || Bits(4, 1<<27-1) != 0x9f11dbe73cd0da5d || Uniform(2, 12345) != 0.87706449617402227 {
		t.Error("the random streams differ")
	}
	var out strings.Builder
	b := &Bench{Out: &out}
	b.Report("triad", 0.001234567, 24e6, "GB/s", false)
	if want := "triad                       1234.57 us      19.44 GB/s     WRONG \n"; out.String() != want || b.Wrong != 1 {
		t.Errorf("got %q and %d wrong, want %q and 1", out.String(), b.Wrong, want)
	}
}

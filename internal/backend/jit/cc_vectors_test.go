package jit

import (
	"runtime"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/backend/sysinfo"
	"github.com/grainhpc/grain/internal/test/testenv"
)

func TestVectorsFollowMarch(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86 has vectors of several widths")
	}
	vectors := func(march string) (int, bool, error) {
		t.Setenv("CC", "cc -march="+march)
		cc, err := FindCC()
		if err != nil {
			testenv.Missing(t, "%v", err)
		}
		return cc.Vectors()
	}
	for _, l := range sysinfo.Levels() {
		if size, fma, err := vectors(l.March); err != nil || l.Runs && (size != l.VectorBytes || fma != l.FMA) {
			t.Errorf("%s: %d bytes and FMA %v, want %d and %v; %v", l.March, size, fma, l.VectorBytes, l.FMA, err)
		}
	}
	if _, _, err := vectors("abacus"); err == nil || !strings.Contains(err.Error(), "abacus") {
		t.Errorf("got %v for an unknown processor", err)
	}
}

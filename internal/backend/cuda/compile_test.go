package cuda

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/bundle"
)

func TestCompatible(t *testing.T) {
	for arch, want := range map[string][]string{
		"sm_90": {"sm_90"}, "sm_72": {"sm_72", "sm_71", "sm_70"}, "sm_121": {"sm_121", "sm_120"},
	} {
		if got := compatible(arch); !slices.Equal(got, want) {
			t.Errorf("%s runs the cubins of %q, want %q", arch, got, want)
		}
	}
}

func TestBundleStandsInForNVRTC(t *testing.T) {
	var b bundle.Bundle
	for _, arch := range []string{"sm_75", "sm_80", "sm_86"} {
		b.Add(arch, "source", []byte("for "+arch))
	}
	t.Setenv("GRAIN_BUNDLE", filepath.Join(t.TempDir(), "kernels"))
	if err := b.Write(os.Getenv("GRAIN_BUNDLE")); err != nil {
		t.Fatal(err)
	}
	const driver = 11 // for which no NVRTC is looked for
	for arch, want := range map[string]string{"sm_80": "for sm_80", "sm_89": "for sm_86"} {
		c, err := newCompiler(arch, driver)
		if err != nil {
			t.Fatal(err)
		}
		if code, err := c.compile("source"); string(code) != want {
			t.Errorf("%s gets %q, want %q; %v", arch, code, want, err)
		}
		if _, err := c.compile("other"); err == nil || !strings.Contains(err.Error(), "lacks it, and it cannot be compiled") {
			t.Errorf("the error for a missing kernel is %v", err)
		}
	}
	if _, err := newCompiler("sm_90", driver); err == nil || !strings.Contains(err.Error(), "is for sm_75, sm_80, sm_86, not sm_90") {
		t.Errorf("the error for a missing architecture is %v", err)
	}
}

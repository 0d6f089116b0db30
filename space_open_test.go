package grain

import (
	"errors"
	"testing"

	"github.com/grainhpc/grain/internal/run/abi"
)

// No other toolchain is at hand, so the verdict on this one is replaced. Package abi tests how a wrong layout is noticed.
func TestOpenRefusesAnUnknownToolchain(t *testing.T) {
	defer func(real func() error) { selfTest = real }(selfTest)
	unknown := errors.New("closures are laid out in another way")
	selfTest = func() error { return unknown }
	t.Setenv("GRAIN_SPACE", "")
	for _, name := range []string{"", "serial", "threads", "cuda", "omp", "vulkan"} {
		if !abi.Enabled() && name != "serial" {
			continue
		}
		// Plain Go reads no closure, and so works on any toolchain.
		s, err := Open(name)
		if abi.Enabled() && !errors.Is(err, unknown) || !abi.Enabled() && err != nil {
			t.Errorf("Open(%q) gave %v", name, err)
		}
		if err == nil {
			s.Close()
		}
	}
}

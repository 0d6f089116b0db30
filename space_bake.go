package grain

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/grainhpc/grain/internal/backend/bundle"
	"github.com/grainhpc/grain/internal/backend/registry"
	"github.com/grainhpc/grain/internal/run/launch"
)

// addShadows makes a new stream compile its kernels for other machines too, in a trial run or in grain's own tests.
func addShadows(s *launch.Stream) error {
	if trial := bundle.CurrentTrial(); trial != nil {
		if !s.Compiled() {
			return errors.New("a trial run needs compiled kernels: " + s.Info().Uncompiled)
		}
		for _, target := range trial.Targets {
			devices, err := registry.Dry(target)
			if err == nil {
				err = s.Bake(trial, target, devices)
			}
			if err != nil {
				return fmt.Errorf("baking for %s: %w", target, err)
			}
		}
	}
	if !s.Info().Host || !s.Compiled() {
		return nil
	}
	for target := range strings.FieldsSeq(os.Getenv("GRAIN_TEST_CROSS")) {
		devices, err := registry.Dry(target)
		if err == nil {
			err = s.Shadow(devices[0])
		}
		if err != nil {
			return fmt.Errorf("GRAIN_TEST_CROSS has %s: %w", target, err)
		}
	}
	return nil
}

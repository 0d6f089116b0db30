//go:build race

package native

import (
	"errors"
	"testing"
)

func TestRaceDetectorWithCoverage(t *testing.T) {
	if err, covered := SelfTest(), testing.CoverMode() != ""; errors.Is(err, ErrUnavailable) != covered {
		t.Errorf("with coverage = %v, got %v", covered, err)
	}
}

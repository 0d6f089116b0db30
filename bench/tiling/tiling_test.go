package main

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func TestRowsVerify(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		var out strings.Builder
		if err := run(&out, space, 1000, 2); err != nil || strings.Count(out.String(), "x\n") != len(rows) {
			t.Errorf("got %v, and:\n%s", err, &out)
		}
	})
}

func TestSchedulingHasEveryRow(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		var out strings.Builder
		if err := runScheduling(&out, space, 1000, 10); err != nil || strings.Count(out.String(), "\n") != 1+len(scheduledRows) {
			t.Errorf("got %v, and:\n%s", err, &out)
		}
	})
}

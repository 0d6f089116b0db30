package main

import (
	"io"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
	"github.com/grainhpc/grain/graintest"
)

func TestCellsFindEveryPair(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		for _, c := range []struct{ n, side int }{{200, 3}, {1500, 7}, {300, 12}} {
			position, velocity := scatter(c.n, c.side)
			g, err := newGas(space, c.side, position, velocity)
			check(t, err)
			check(t, g.sortIntoCells())
			check(t, verify(g, position, velocity))
			want := 0
			for i, x := range position {
				for _, y := range position[:i] {
					if near(x, y, c.side) {
						want++
					}
				}
			}
			if got, err := g.pairs(); err != nil || got != want || want == 0 {
				t.Errorf("%+v: got %d pairs, %v; trying them all gives %d", c, got, err, want)
			}

			check(t, algo.Reverse(space, g.velocity))
			if verify(g, position, velocity) == nil {
				t.Error("verify accepts particles with each other's velocities")
			}
			check(t, algo.Reverse(space, g.position))
			check(t, algo.Reverse(space, g.id))
			if verify(g, position, velocity) == nil {
				t.Error("verify accepts particles out of their cells")
			}
		}
	})
}

func TestRun(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		for _, n := range []int{1, 5000} {
			var out strings.Builder
			if check(t, run(&out, space, n, 4)); !strings.Contains(out.String(), "order: verified") {
				t.Errorf("the output is %q", out.String())
			}
		}
		if err := run(io.Discard, space, 1<<40, 1); err == nil || !strings.Contains(err.Error(), "from 1 to") {
			t.Errorf("too many particles: got %v", err)
		}
		if err := run(io.Discard, space, 10, 0); err == nil || !strings.Contains(err.Error(), "at least 1") {
			t.Errorf("no steps: got %v", err)
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

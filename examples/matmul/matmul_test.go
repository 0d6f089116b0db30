package main

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func TestMultiply(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		random := rand.New(rand.NewPCG(5, 6))
		for _, size := range [][3]int{{32, 32, 32}, {33, 70, 31}, {65, 9, 97}, {9, 0, 9}} {
			rows, depth, cols := size[0], size[1], size[2]
			hostA, hostB, want := integers(random, rows*depth), integers(random, depth*cols), make([]float64, rows*cols)
			for p := range want {
				for k := range depth {
					want[p] += hostA[p/cols*depth+k] * hostB[k*cols+p%cols]
				}
			}
			a, err := upload(space, "A", hostA, rows, depth)
			check(t, err)
			b, err := upload(space, "B", hostB, depth, cols)
			check(t, err)
			for _, team := range [][2]int{{1, 1}, {8, 32}} { // the host's shape and the GPU's, each on both
				c, err := upload(space, "C", integers(random, rows*cols), rows, cols)
				check(t, err)
				check(t, multiply(space, team[0], team[1], c, a, b))
				got, err := c.Download()
				check(t, err)
				if !slices.Equal(got, want) {
					t.Errorf("size %v, team %v: the product is wrong", size, team)
				}
			}
		}
	})
}

func TestRun(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		var out strings.Builder
		if check(t, run(&out, space, 70)); !strings.Contains(out.String(), "product: verified") {
			t.Errorf("the output is %q", out.String())
		}
		if err := run(io.Discard, space, 1<<40); err == nil || !strings.Contains(err.Error(), "from 1 to 8192") {
			t.Errorf("a huge size: got %v", err)
		}
		m := grain.Wrap2(make([]float64, 6), 2, 3)
		if err := multiply(space, 1, 1, m, m, m); err == nil || !strings.Contains(err.Error(), "[2 3] and [2 3]") {
			t.Errorf("shapes that do not fit: got %v", err)
		}
	})
}

func TestVerifyFindsAnyWrongElement(t *testing.T) {
	a, b, c := []float64{1, 2, 3, 4}, []float64{5, 6, 7, 8}, []float64{19, 22, 43, 50}
	check(t, verify(c, a, b, 2))
	for i := range c {
		wrong := slices.Clone(c)
		if wrong[i]++; verify(wrong, a, b, 2) == nil {
			t.Errorf("%v passes", wrong)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

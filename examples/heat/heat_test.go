package main

import (
	"bytes"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/internal/test/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m, main) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSecondOrder(t *testing.T) {
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		var errs []float64
		for _, n := range []int{16, 32} {
			c, err := newCube(mpitest.World, space, n, 1.0/128)
			check(t, err)
			check(t, c.advance(c.steps))
			worst, err := c.maxError()
			check(t, err)
			if bound := c.errorBound(); !(worst <= bound && worst > bound/2) {
				t.Errorf("%d cells: the error is %g, want a little under %g", n, worst, bound)
			}
			errs = append(errs, worst)
		}
		if order := math.Log2(errs[0] / errs[1]); !(math.Abs(order-2) < 0.1) {
			t.Errorf("errors %v are of order %.2f, want 2", errs, order)
		}
	})
}

func TestPicture(t *testing.T) {
	const n, end = 24, 0.005
	peak := 0.0
	for p := range n * n {
		peak = max(peak, math.Abs(exact(float64(p/n)/n, float64(p%n)/n, 0.5, end)))
	}
	graintest.Run(t, func(t *testing.T, space *grain.Space) {
		file := filepath.Join(t.TempDir(), "heat.png")
		var progress strings.Builder
		check(t, run(io.Discard, &progress, mpitest.World, space, options{cells: n, end: end, picture: file}))
		if !strings.Contains(progress.String(), "/24)") {
			t.Errorf("the progress bar does not count to 24 steps: %q", progress.String())
		}
		data, err := os.ReadFile(file)
		check(t, err)
		img, err := png.Decode(bytes.NewReader(data))
		check(t, err)
		zoom := img.Bounds().Dx() / (n + 1)
		for i := range n + 1 {
			for j := range n + 1 {
				_, got, _, _ := img.At(i*zoom, (n-j)*zoom).RGBA()
				want := shade(exact(float64(i)/n, float64(j)/n, 0.5, end) / peak).G
				if math.Abs(float64(got>>8)-float64(want)) > 3 {
					t.Fatalf("point (%d, %d) has green %d, want %d", i, j, got>>8, want)
				}
			}
		}
	})
}

func TestBadArguments(t *testing.T) {
	space, err := grain.Open("serial")
	check(t, err)
	defer space.Close()
	for _, c := range []struct {
		n    int
		end  float64
		want string
	}{{7, 0.1, "7 cells"}, {1 << 40, 0.1, "to 4096"}, {16, 0, "time is 0"}, {16, math.NaN(), "time is NaN"}} {
		if _, err := newCube(mpitest.World, space, c.n, c.end); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestRanks(t *testing.T) {
	const n, end = 22, 0.005
	// Of the modes, only the first has any total. The others are odd about the middle along some axis.
	want := math.Exp(-3*math.Pi*math.Pi*end) * math.Pow(2/math.Pi, 3)
	results := regexp.MustCompile(`(?s)(error: .*?\n).*total: (\S+)`)
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		var first string
		for _, ranks := range []int{1, 2, 4} {
			file := filepath.Join(t.TempDir(), "heat.png")
			out := m.RunMain(t, ranks, "-exact", "-n", strconv.Itoa(n), "-o", file)
			match := results.FindStringSubmatch(out)
			if match == nil || strings.Contains(out, "ranks:") != (ranks > 1) {
				t.Fatalf("%d ranks printed %q", ranks, out)
			}
			if total, err := strconv.ParseFloat(match[2], 64); err != nil || !(math.Abs(total/want-1) < 0.01) {
				t.Errorf("%d ranks: the total is %s, want about %g", ranks, match[2], want)
			}
			picture, err := os.ReadFile(file)
			check(t, err)
			if got := match[1] + match[2] + string(picture); ranks == 1 {
				first = got
			} else if got != first {
				t.Errorf("%d ranks give %.70q and a picture, which differ from one rank's %.70q", ranks, got, first)
			}
		}
	})
}

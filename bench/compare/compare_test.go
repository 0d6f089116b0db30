package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/bench/internal/suite"
)

// All the figures here are made up.
const (
	grainOnGPU  = "# grain cuda:0, concurrency 8, sizes gpu\n"
	grainOnHost = "# grain threads:2 (uncompiled), concurrency 2, sizes host\n"
	kokkosOnGPU = "# Kokkos 50200 Cuda, concurrency 8\n"
)

func add(t *testing.T, r *results, s side, output string) {
	t.Helper()
	if err := r.add(s, output); err != nil {
		t.Fatal(err)
	}
}

func table(t *testing.T, r *results) string {
	t.Helper()
	var b strings.Builder
	if err := r.writeTable(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTable(t *testing.T) {
	var r results
	for _, us := range []float64{400, 100, 80} {
		add(t, &r, grain, grainOnGPU+fmt.Sprintf("triad %12.2f us %10.4g GB/s     ok \n", us, 90000/us)+
			"mdreduce3 50.00 us 500 GB/s ok\nhist 10.00 us 6.4 Gitem/s ok\nlaunch_async 4.00 us 0 - ok\n")
		add(t, &r, kokkos, kokkosOnGPU+"triad 150.00 us 600 GB/s ok\ntriad_tuned 120.00 us 750 GB/s ok StaticBatchSize 4\n"+
			"mdreduce3 250.00 us 100 GB/s ok\nhist_tuned 20.00 us 3.2 Gitem/s ok bins in team scratch\nlaunch_async 6.00 us 0 - ok\n")
		add(t, &r, cub, "# CUB 300001 on a GPU\r\ncopy 60.00 us 1e+03 GB/s ok\r\ntriad 95.00 us 947 GB/s ok hand\r\n"+
			"reduce_flat 45.00 us 555 GB/s ok\r\nhist_cub 9.00 us 7 Gitem/s ok\r\nhist_hand 8.00 us 8 Gitem/s ok\r\n")
	}
	const want = `- grain cuda:0, concurrency 8, sizes gpu
- Kokkos 50200 Cuda, concurrency 8
- CUB 300001 on a GPU

Times are medians in µs. A ratio is the peer's time over grain's: above 1, grain is faster.
Bandwidth is grain's share of 1000 GB/s, the best triad or copy of this run.

| row          |  grain | Kokkos | ratio | Kokkos tuned | ratio | CUB or hand | ratio | bandwidth |
| ------------ | -----: | -----: | ----: | -----------: | ----: | ----------: | ----: | --------: |
| triad        | 100.00 | 150.00 | 1.50x |       120.00 | 1.20x |       95.00 | 0.95x |       90% |
| mdreduce3    |  50.00 | 250.00 | 5.00x |            - |     - |       45.00 | 0.90x |       50% |
| hist         |  10.00 |      - |     - |        20.00 | 2.00x |        8.00 | 0.80x |         - |
| launch_async |   4.00 |   6.00 | 1.50x |            - |     - |           - |     - |         - |

- Geometric mean against Kokkos's plain rows, patterns: 2.74x, without dot, scan_i64, stencil7, reduce_flat, mdreduce2, mdreduce4, mdreduce6, team_yAx, nbody.
- Worst row against Kokkos's best: 1.20x, triad.
`
	if got := table(t, &r); got != want || r.wrong() != nil {
		t.Errorf("got %v and\n%s\nwant\n%s", r.wrong(), got, want)
	}
}

func TestSummaryAndChart(t *testing.T) {
	var r results
	ours, theirs := grainOnHost+"add_flat 9.00 us 1 GB/s ok\nadd_rank3 10.00 us 1 GB/s ok\n", "# Kokkos 50200 OpenMP, concurrency 2\n"
	add(t, &r, grain, ours)
	if err := r.writeChart(io.Discard); err == nil {
		t.Error("a chart of no ratios is not an error")
	}
	for i, name := range appRows { // ratios from 1/4 to 16
		ours += name + " 4.00 us 0 - ok\n"
		theirs += fmt.Sprintf("%s %d us 0 - ok\n", name, 1<<i)
	}
	add(t, &r, grain, ours)
	add(t, &r, kokkos, theirs)
	want := []string{
		"Geometric mean against Kokkos's plain rows, applications: 2.00x.",
		"Worst row against Kokkos's best: 0.25x, cg_large.",
		"grain's range of rank 3 against its flat one: 0.90x.",
	}
	if got := r.summary(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	var svg strings.Builder
	if err := r.writeChart(&svg); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{"<svg": true, ">mandelbrot<": true, ">0.25x<": true, ">16x<": true, ">Kokkos<": true, "add_flat": false, "CUB": false} {
		if strings.Contains(svg.String(), text) != want {
			t.Errorf("the chart has %q: %v", text, !want)
		}
	}
}

func TestWrongInOneRoundGivesNoRatio(t *testing.T) {
	var r results
	for _, verdict := range []string{"WRONG", "ok"} {
		add(t, &r, grain, grainOnHost+"triad 1.00 us 900 GB/s "+verdict+"\n")
		add(t, &r, kokkos, "# Kokkos 50200 OpenMP, concurrency 2\ntriad 30.00 us 30 GB/s ok\n")
	}
	got := strings.Join(strings.Fields(table(t, &r)), " ")
	for _, want := range []string{"CUB was not run", "share of 30 GB/s", "| triad | WRONG | 30.00 | - | - | - | - | - | - |"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
	if err := r.wrong(); err == nil || !strings.Contains(err.Error(), "grain's triad") {
		t.Errorf("got %v, want an error for grain's triad", err)
	}
}

func TestMeansOfKernels(t *testing.T) {
	var r results
	ours, theirs := grainOnGPU, kokkosOnGPU
	for _, name := range suite.Kernels {
		us := 1
		if slices.Contains(suite.HeldOut, name) {
			us = 8
		}
		ours += name + " 1.00 us 0 - ok checksum 100\n"
		theirs += fmt.Sprintf("%s %d us 0 - ok checksum 100.0001\n", name, us)
	}
	add(t, &r, grain, ours)
	add(t, &r, kokkos, theirs)
	want := []string{
		"Geometric mean against Kokkos's plain rows, tuned-on kernels: 1.00x.",
		"Geometric mean against Kokkos's plain rows, held-out kernels: 8.00x.",
		"Geometric mean against Kokkos's plain rows, all kernels: 2.00x.",
		"Worst row against Kokkos's best: 1.00x, butterfly.",
	}
	if got := r.summary(); !slices.Equal(got, want) || r.wrong() != nil {
		t.Errorf("got %v and %q, want %q", r.wrong(), got, want)
	}
}

func TestDifferentChecksumsGiveNoRatio(t *testing.T) {
	var r results
	add(t, &r, grain, grainOnGPU+"weno 1.00 us 0 - ok checksum 100\n")
	add(t, &r, kokkos, kokkosOnGPU+"weno 2.00 us 0 - ok checksum 100.1\n")
	if err := r.wrong(); err == nil || !strings.Contains(err.Error(), "checksum of weno") || r.summary() != nil {
		t.Errorf("got %v and %q, want an error for weno and no figure", err, r.summary())
	}
}

func TestBadOutput(t *testing.T) {
	for _, c := range []struct {
		side         side
		output, want string
	}{
		{kokkos, "", `no line starts with "# Kokkos"`},
		{cub, kokkosOnGPU, `no line starts with "# CUB"`},
		{kokkos, kokkosOnGPU, "one side ran on a GPU"},
		{cub, "# CUB 300001 on a GPU\n", "one side ran on a GPU"},
		{grain, grainOnHost + "triad 1.00 us 9", "is not a benchmark's row"},
		{grain, grainOnHost + "triad nan us 9 GB/s ok", "bad time or rate"},
		{grain, grainOnHost + "weno 1.00 us 9 GB/s ok checksum x", "bad checksum"},
	} {
		var r results
		add(t, &r, grain, grainOnHost)
		if err := r.add(c.side, c.output); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want an error with %q", c.output, err, c.want)
		}
	}
}

func TestMedianOfEvenRounds(t *testing.T) {
	if got := median([]float64{9, 1, 4, 2}); got != 3 {
		t.Errorf("got %v, want 3", got)
	}
}

// Bench times plainly written grain kernels, and verifies their results.
//
// Usage:
//
//	go tool grain run ./bench [-sizes host|gpu|small] [-once] [-wake duration] [-describe] [group or set...]
//
// The sets are patterns, tuned-on, held-out, kernels (which is those two) and all. The default is all but held-out,
// whose rows must not be timed while grain is being tuned.
//
// Its groups, rows, sizes, data, timer and output are those of the Kokkos and CUB programs in peers/, and
// the command in compare/ runs them side by side. $GRAIN_SPACE chooses where it runs.
// The exit status is 1 if any result is wrong.
//
// Under Vulkan, NVIDIA's driver lowers the clock of a GPU that is mostly idle, as it is while results are verified: an H200's from
// 1980 MHz to 700 within seconds. It takes 300 ms of work to raise it again. So time that space with -wake 350ms.
//
// A new group needs its name in internal/suite, a function in internal/patterns or internal/kernels, and another in peers/kokkos.
// The comparison pairs their rows by name, and takes a Kokkos row whose name ends in _tuned for an expert's version.
package main

import (
	"flag"
	"log"
	"os"
	"runtime/debug"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
	_ "github.com/grainhpc/grain/bench/internal/kernels"
	_ "github.com/grainhpc/grain/bench/internal/patterns"
	"github.com/grainhpc/grain/bench/internal/suite"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	sizes := flag.String("sizes", "", "host, gpu, or small to check results rather than to measure (default: by the space)")
	once := flag.Bool("once", false, "time each row once, which is enough for a trial run of bake")
	wake := flag.Duration("wake", 0, "keep the space busy for so long before timing each row, to raise its clock")
	describe := flag.Bool("describe", false, "print only the first line, which names the space")
	flag.Parse()
	chosen := harness.Must(suite.Choose(flag.Args()))

	b := &harness.Bench{Space: harness.Must(grain.Open("")), Out: os.Stdout, Sizes: *sizes, Once: *once, Wake: *wake}
	switch {
	case b.Sizes == "" && b.Space.IsHost():
		b.Sizes = harness.HostSizes
	case b.Sizes == "":
		b.Sizes = harness.GPUSizes
	case !slices.Contains([]string{harness.HostSizes, harness.GPUSizes, harness.SmallSizes}, b.Sizes):
		log.Fatalf("-sizes is %q, but must be host, gpu or small", b.Sizes)
	}
	b.Describe()
	if *describe {
		chosen = nil
	}
	for _, group := range chosen {
		harness.Groups[group](b)
		debug.FreeOSMemory() // so that the collector has nothing to do while the next group is timed
	}
	harness.Check(b.Space.Close())
	if b.Wrong > 0 {
		log.Fatalf("wrong results: %d", b.Wrong)
	}
}

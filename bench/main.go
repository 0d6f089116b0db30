// Bench times plainly written grain kernels, and verifies their results.
//
// Usage:
//
//	go tool grain run ./bench [-sizes host|gpu|small] [-once] [-describe] [group...]
//
// Its groups, rows, sizes, data, timer and output are those of the Kokkos and CUB programs in peers/, and
// the command in compare/ runs them side by side. $GRAIN_SPACE chooses where it runs.
// The exit status is 1 if any result is wrong.
//
// A new group is two new files: one here, which calls addGroup, and one in peers/kokkos, which defines a Group.
// The comparison pairs their rows by name, and takes a Kokkos row whose name ends in _tuned for an expert's version.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"

	"github.com/grainhpc/grain"
)

// A group is rows that share their data.
type group struct {
	name string
	run  func(*bench)
}

// groups is in the order of the files' names.
var groups []group

// addGroup is called by the init function of a group's file.
func addGroup(name string, run func(*bench)) { groups = append(groups, group{name, run}) }

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	sizes := flag.String("sizes", "", "host, gpu, or small to check results rather than to measure (default: by the space)")
	once := flag.Bool("once", false, "time each row once, which is enough for a trial run of bake")
	describe := flag.Bool("describe", false, "print only the first line, which names the space")
	flag.Parse()
	chosen, err := choose(flag.Args())
	check(err)

	b := &bench{space: must(grain.Open("")), out: os.Stdout, sizes: *sizes, once: *once}
	switch {
	case b.sizes == "" && b.space.IsHost():
		b.sizes = hostSizes
	case b.sizes == "":
		b.sizes = gpuSizes
	case !slices.Contains([]string{hostSizes, gpuSizes, smallSizes}, b.sizes):
		log.Fatalf("-sizes is %q, but must be host, gpu or small", b.sizes)
	}
	b.describe()
	if *describe {
		chosen = nil
	}
	for _, g := range chosen {
		g.run(b)
		debug.FreeOSMemory() // so that the collector has nothing to do while the next group is timed
	}
	check(b.space.Close())
	if b.wrong > 0 {
		log.Fatalf("wrong results: %d", b.wrong)
	}
}

// choose returns the named groups, or all if there are no names.
func choose(names []string) ([]group, error) {
	var known []string
	var chosen []group
	for _, g := range groups {
		known = append(known, g.name)
		if len(names) == 0 || slices.Contains(names, g.name) {
			chosen = append(chosen, g)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no group %q; the groups are %v", name, known)
		}
	}
	return chosen, nil
}

// check ends the program on an error: a benchmark has no use for half a measurement.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

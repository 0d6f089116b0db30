// Package harness runs generated kernels on the spaces that the program's arguments name, and compares them with plain Go.
// Package kernelgen copies it into each program.
//
// Each kernel is launched on several sizes, strides, overlaps and captures. If no point fails as plain Go, every output
// must have the same bits, but for those of a NaN. Otherwise the launch must fail as one of the points does: on its line,
// and with its index and extent or its reason. A refusal is a mismatch too, unless the kernel is marked as Refusable.
package harness

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/grainhpc/grain"
)

var kernels []Kernel

// Register adds a kernel to those that [Main] tests.
func Register(k Kernel) { kernels = append(kernels, k) }

var (
	jobs    = flag.Int("j", runtime.NumCPU(), "how many kernels to test at once")
	from    = flag.Uint64("from", 0, "skip the kernels with lower seeds")
	only    = flag.Uint64("only", 0, "test just the kernel with this seed")
	verbose = flag.Bool("v", false, "name each kernel as it starts, to find one that crashes")
)

// A tally counts what has been compared.
type tally struct {
	sync.Mutex
	kernels, launches, failing, refused, mismatches int
}

func (t *tally) print() {
	fmt.Printf("%d kernels on %s, in %d launches each of which %d fail: %d refused as allowed, %d mismatches\n",
		t.kernels, strings.Join(flag.Args(), " and "), t.launches, t.failing, t.refused, t.mismatches)
}

// Main tests the kernels, as many at once as there are processors, and ends the program if any mismatches.
func Main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 || *jobs < 1 {
		log.Fatal("usage: [-j jobs] [-from seed] [-only seed] [-v] space...")
	}
	var spaces []*grain.Space
	for _, name := range flag.Args() {
		s, err := grain.Open(name)
		if err != nil {
			log.Fatal(err)
		}
		if strings.Contains(s.Name(), "uncompiled") {
			log.Fatalf("%s would compare plain Go with itself: build with `go tool grain`", s.Name())
		}
		spaces = append(spaces, s)
	}
	var (
		total   tally
		workers sync.WaitGroup
		queue   = make(chan Kernel)
	)
	for range *jobs {
		workers.Go(func() {
			host := must(grain.Open("serial"))
			var streams []*grain.Space
			for _, s := range spaces {
				streams = append(streams, must(s.Stream()))
			}
			for k := range queue {
				if k.Inexact {
					total.compare(k, streams)
				} else {
					total.test(k, host, streams)
				}
			}
		})
	}
	for _, k := range kernels {
		if k.Seed >= *from && (*only == 0 || k.Seed == *only) {
			queue <- k
		}
	}
	close(queue)
	workers.Wait()
	if total.print(); total.mismatches > 0 || total.kernels == 0 {
		os.Exit(1)
	}
}

func (t *tally) test(k Kernel, host *grain.Space, streams []*grain.Space) {
	if *verbose {
		log.Print("kernel ", k.Seed)
	}
	trials, report, refused := k.trials(host), "", false
	for _, s := range streams {
		c := newClosure(k, s)
		for _, trial := range trials {
			err := c.repeat(trial)
			if k.Refusable && isRefusal(err) {
				refused = true
			} else if err != nil {
				report += fmt.Sprintf("MISMATCH in kernel %d on %s: %v\n\twith %+v\n", k.Seed, s.Name(), err, trial.Setting)
				break
			}
		}
		c.fixture.release()
	}
	t.Lock()
	defer t.Unlock()
	t.refused += Bit(refused)
	if report != "" {
		fmt.Print(report)
		t.mismatches++
	}
	for _, trial := range trials {
		t.launches++
		t.failing += Bit(len(trial.failures) > 0)
	}
	if t.kernels++; t.kernels%100 == 0 {
		t.print()
	}
}

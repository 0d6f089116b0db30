// Nas runs three of the NAS Parallel Benchmarks, and checks them against the values that NASA publishes.
//
// Usage:
//
//	go tool grain run ./examples/nas ep|is|mg S|W|A
//
// EP tallies Gaussian deviates, IS ranks integer keys, and MG solves a Poisson problem by multigrid.
// Class S is the smallest. It fails unless every value agrees. $GRAIN_SPACE chooses where it runs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/grainhpc/grain"
	"github.com/schollz/progressbar/v3"
)

const usage = "usage: nas ep|is|mg S|W|A"

// A problem is one class of one benchmark: its size, and its published values.
type problem interface {
	fmt.Stringer
	// prepare does what NPB leaves out of the timing. That includes a first launch of each kernel, which compiles it.
	prepare(*grain.Space) (benchmark, error)
}

// A benchmark is a problem that is ready to be timed.
type benchmark interface {
	// work returns the number of rounds, and the operations that NPB counts for all of them.
	work() (rounds int, operations float64)
	// round queues the round with the given number, from 0.
	round(int) error
	// results returns what the rounds computed.
	results() ([]result, error)
}

var problems = map[string]map[string]problem{"EP": epClasses, "IS": isClasses, "MG": mgClasses}

func main() {
	log.SetFlags(0)
	log.SetPrefix("nas: ")
	flag.Usage = func() { fmt.Fprintln(flag.CommandLine.Output(), usage) }
	flag.Parse()
	p, err := choose(flag.Args())
	if err != nil {
		log.Fatalf("%v\n%s", err, usage)
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(run(os.Stdout, os.Stderr, space, p), space.Close()); err != nil {
		log.Fatal(err)
	}
}

func choose(args []string) (problem, error) {
	if len(args) != 2 {
		return nil, fmt.Errorf("the arguments are %q, but must be a benchmark and a class", args)
	}
	classes, ok := problems[strings.ToUpper(args[0])]
	if !ok {
		return nil, fmt.Errorf("the benchmark is %q, but must be ep, is or mg", args[0])
	}
	p, ok := classes[strings.ToUpper(args[1])]
	if !ok {
		return nil, fmt.Errorf("the class is %q, but must be S, W or A", args[1])
	}
	return p, nil
}

func run(out, progress io.Writer, space *grain.Space, p problem) error {
	fmt.Fprintf(out, "space: %s\nproblem: %v\n", space.Name(), p)
	b, err := p.prepare(space)
	if err != nil {
		return err
	}
	if err := space.Fence(); err != nil {
		return err
	}

	rounds, operations := b.work()
	bar := progressbar.NewOptions(rounds, progressbar.OptionSetWriter(progress), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	var elapsed time.Duration
	for r := range rounds {
		// Launches may return before they run, so wait for each round before the clock and the bar claim it.
		start := time.Now()
		if err := errors.Join(b.round(r), space.Fence()); err != nil {
			return err
		}
		elapsed += time.Since(start)
		if err := bar.Add(1); err != nil {
			return err
		}
	}

	results, err := b.results()
	if err != nil {
		return err
	}
	if err := report(out, results); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "time: %v\nrate: %.1f Mop/s\n", elapsed.Round(time.Microsecond), operations/elapsed.Seconds()/1e6)
	return err
}

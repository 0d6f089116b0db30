// Message times a message between two ranks' host views, beside MPI_Send and MPI_Recv called from C.
//
// Usage:
//
//	go run ./bench/message [-mpicc mpicc] [-mpirun "mpirun flags"] [-bytes n] [-trips n] [-rounds n]
//
// It builds the C program, starts the two in turn, and prints half the median round trip of each.
// Both verify what they receive.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/grainhpc/grain/mpi"
)

//go:embed peer/message.c
var peerSource []byte

// warmups are the first trips of a job, which are not counted.
const warmups = 5

type options struct {
	mpicc, mpirun        string
	bytes, trips, rounds int
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("message: ")
	var o options
	flag.StringVar(&o.mpicc, "mpicc", "mpicc", "the MPI's C `compiler`")
	flag.StringVar(&o.mpirun, "mpirun", "mpirun", "its `launcher`, with any flags")
	flag.IntVar(&o.bytes, "bytes", 8<<20, "the message's `size`, a multiple of 8")
	flag.IntVar(&o.trips, "trips", 200, "the `number` of round trips in a job")
	flag.IntVar(&o.rounds, "rounds", 3, "the `number` of jobs in each language")
	asRank := flag.Bool("rank", false, "be one of the two ranks, as this command starts them")
	flag.Parse()
	err := o.check()
	if err == nil && *asRank {
		err = mpi.Run(func(world *mpi.Comm) error { return bounce(world, o.bytes/8, warmups+o.trips) })
	} else if err == nil {
		err = compare(os.Stdout, o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) check() error {
	switch {
	case o.bytes < 8 || o.bytes%8 != 0 || o.bytes > math.MaxInt32:
		return fmt.Errorf("the size is %d, but must be a positive multiple of 8 below 2 GiB", o.bytes)
	case o.trips < 1 || o.trips > 1e7 || o.rounds < 1:
		return fmt.Errorf("there are %d trips and %d rounds, but must be from 1 to 10,000,000 trips, and a round", o.trips, o.rounds)
	case strings.TrimSpace(o.mpirun) == "":
		return errors.New("the launcher is empty")
	}
	return nil
}

func compare(w io.Writer, o options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "grain-message-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	peer := filepath.Join(dir, "message")
	if err := os.WriteFile(peer+".c", peerSource, 0o600); err != nil {
		return err
	}
	if out, err := exec.Command(o.mpicc, "-O2", "-o", peer, peer+".c").CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", o.mpicc, err, out)
	}

	programs := [2][]string{
		{peer, strconv.Itoa(o.bytes / 8), strconv.Itoa(warmups + o.trips)},
		{self, "-rank", "-bytes", strconv.Itoa(o.bytes), "-trips", strconv.Itoa(o.trips)},
	}
	var trips [2][]float64
	for range o.rounds {
		for i, program := range programs {
			seconds, err := o.job(program)
			if err != nil {
				return err
			}
			trips[i] = append(trips[i], seconds...)
		}
	}
	var oneWay [2]float64
	for i, name := range []string{"C", "grain"} {
		slices.Sort(trips[i])
		oneWay[i] = trips[i][len(trips[i])/2] / 2
		fmt.Fprintf(w, "%-5s  %d bytes  %10.2f µs  %7.3f GB/s\n", name, o.bytes, oneWay[i]*1e6, float64(o.bytes)/oneWay[i]/1e9)
	}
	_, err = fmt.Fprintf(w, "grain runs at %.2fx the speed of C\n", oneWay[0]/oneWay[1])
	return err
}

// job runs a program on two ranks, and returns the seconds of the trips that count.
func (o options) job(program []string) (seconds []float64, err error) {
	words := slices.Concat(strings.Fields(o.mpirun), []string{"-n", "2"}, program)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "MPICC="+o.mpicc), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", cmd, err, out)
	}
	for line := range strings.Lines(string(out)) {
		var s float64
		if _, err := fmt.Sscanf(line, "trip %f", &s); err == nil {
			seconds = append(seconds, s)
		}
	}
	if len(seconds) != warmups+o.trips {
		return nil, fmt.Errorf("%v made %d trips, not %d:\n%s", cmd, len(seconds), warmups+o.trips, out)
	}
	return seconds[warmups:], nil
}

// Single times functions of math on float32, beside the same functions on float64.
//
// Usage:
//
//	go tool grain run ./bench/single [-space serial] [-n points] [-launches n] [-rounds n]
//
// It prints the least time of a point in any round. By default the data fit in a core's cache.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/grainhpc/grain"
)

type options struct {
	space               string
	n, launches, rounds int
}

var functions = []struct {
	name string
	f    func(x, y float64) float64
}{
	{"Exp", func(x, _ float64) float64 { return math.Exp(x) }},
	{"Log", func(x, _ float64) float64 { return math.Log(x) }},
	{"Sin", func(x, _ float64) float64 { return math.Sin(x) }},
	{"Pow", math.Pow},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("single: ")
	var o options
	flag.StringVar(&o.space, "space", "serial", "the `space` to run on")
	flag.IntVar(&o.n, "n", 1<<14, "the `number` of points")
	flag.IntVar(&o.launches, "launches", 20, "the `number` of launches in a round")
	flag.IntVar(&o.rounds, "rounds", 200, "the `number` of rounds")
	flag.Parse()
	if err := compare(os.Stdout, o); err != nil {
		log.Fatal(err)
	}
}

func compare(w io.Writer, o options) error {
	if min(o.n, o.launches, o.rounds) < 1 {
		return errors.New("-n, -launches and -rounds must be positive")
	}
	s, err := grain.Open(o.space)
	if err != nil {
		return err
	}
	defer s.Close()
	for _, function := range functions {
		double, err := measure[float64](s, o, function.f)
		if err != nil {
			return err
		}
		single, err := measure[float32](s, o, function.f)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s  float64 %.3f ns  float32 %.3f ns  %.2fx\n", function.name, double, single, double/single)
	}
	return nil
}

// measure returns the nanoseconds that f takes for a point, having checked its results against plain Go's.
func measure[F float32 | float64](s *grain.Space, o options, f func(x, y float64) float64) (float64, error) {
	xs, ys := make([]F, o.n), make([]F, o.n)
	for i := range xs {
		xs[i], ys[i] = 0.01+F(i*37%1000)/100, F(i*11%100)/16-3
	}
	x, errX := grain.Upload(s, "x", xs)
	y, errY := grain.Upload(s, "y", ys)
	z, errZ := grain.NewView1[F](s, "z", o.n)
	if err := errors.Join(errX, errY, errZ); err != nil {
		return 0, err
	}
	defer x.Free()
	defer y.Free()
	defer z.Free()
	body := func(i int) { z.Set(i, F(f(float64(x.At(i)), float64(y.At(i))))) }

	least := time.Duration(math.MaxInt64)
	for range o.rounds + 1 { // the first compiles
		start := time.Now()
		for range o.launches {
			if err := grain.For(s, z.Range(), body); err != nil {
				return 0, err
			}
		}
		if err := s.Fence(); err != nil {
			return 0, err
		}
		least = min(least, time.Since(start))
	}

	zs, err := z.Download()
	for i, got := range zs {
		if want := f(float64(xs[i]), float64(ys[i])); !(math.Abs(float64(got)-want) <= 1e-6*math.Abs(want)) {
			return 0, fmt.Errorf("point %d is %v, want %v", i, got, want)
		}
	}
	return float64(least.Nanoseconds()) / float64(o.launches*o.n), err
}

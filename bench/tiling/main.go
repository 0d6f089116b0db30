// Tiling times sequences of launches, recorded and one by one. The views of most do not fit in the cache.
//
// Usage:
//
//	go tool grain run ./bench/tiling [-rounds n] [-mib size] [-record launches]
//
// Each form runs on views of its own, in alternating rounds, and the two must end with the same bits. $GRAIN_SPACE chooses where.
// With -record it measures the making of recordings instead, up to that many launches.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"github.com/grainhpc/grain"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("tiling: ")
	rounds := flag.Int("rounds", 7, "the number of `rounds`, of which the best counts")
	mib := flag.Int("mib", 128, "the `size` of a view, in MiB")
	most := flag.Int("record", 0, "measure grain.Record instead, on up to this many `launches`")
	if flag.Parse(); flag.NArg() > 0 || *most < 0 || *rounds < 1 || *mib < 1 || *mib > 1<<20 {
		log.Fatal("usage: tiling [-rounds n] [-mib size] [-record launches], with at least one of each")
	}
	space, err := grain.Open("")
	if err != nil {
		log.Fatal(err)
	}
	if elements := *mib << 20 / 8; *most > 0 {
		err = runScheduling(os.Stdout, space, elements, *most)
	} else {
		err = run(os.Stdout, space, elements, *rounds)
	}
	if err := errors.Join(err, space.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, space *grain.Space, elements, rounds int) error {
	fmt.Fprintf(out, "%-12s %16s %16s   on %s\n", "", "one by one, ms", "recorded, ms", space.Name())
	for _, row := range rows {
		apart, recorded, err := compare(space, row.make, elements, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		fmt.Fprintf(out, "%-12s %16.3f %16.3f   %.2fx\n", row.name, 1e3*apart.Seconds(), 1e3*recorded.Seconds(), float64(apart)/float64(recorded))
	}
	return nil
}

func compare(space *grain.Space, newSequence maker, elements, rounds int) (apart, recorded time.Duration, err error) {
	first, err := newSequence(space, elements)
	if err != nil {
		return 0, 0, err
	}
	defer first.free()
	second, err := newSequence(space, elements)
	if err != nil {
		return 0, 0, err
	}
	defer second.free()
	recording, err := grain.Record(space, second.launch)
	if err != nil {
		return 0, 0, err
	}
	defer recording.Free()
	var times [2][]time.Duration
	for range rounds {
		for i, do := range []func() error{func() error { return first.launch(space) }, recording.Replay} {
			start := time.Now()
			if err := errors.Join(do(), space.Fence()); err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	want, err := first.result()
	got, other := second.result()
	if err = errors.Join(err, other); err == nil && !slices.Equal(got, want) {
		err = errors.New("the recording gives other bits than its launches")
	}
	return slices.Min(times[0]), slices.Min(times[1]), err
}

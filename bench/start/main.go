// Start times a short program of twelve kernels as a whole process, to show what starting costs.
//
// Usage, from grain's module:
//
//	go run ./bench/start [-runs n]
//
// It builds ./program, and runs it once with empty caches and then many times with what this has left in them.
// Only a device has a cache. One more run with empty ones times the compilation of each kernel.
// Each run must print what the program does as plain Go. $GRAIN_SPACE chooses where it runs.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const program = "github.com/grainhpc/grain/bench/start/program"

func main() {
	log.SetFlags(0)
	log.SetPrefix("start: ")
	runs := flag.Int("runs", 21, "the number of `runs` with a warm cache")
	flag.Parse()
	if *runs < 1 {
		log.Fatalf("-runs is %d, but must be at least 1", *runs)
	}
	if err := measure(*runs); err != nil {
		log.Fatal(err)
	}
}

func measure(runs int) error {
	dir, err := os.MkdirTemp("", "grain-start")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "program")
	want, plainErr := output([]string{"GRAIN_SPACE=serial"}, "go", "run", program)
	_, buildErr := output(nil, "go", "tool", "grain", "build", "-o", binary, program)
	if err := errors.Join(plainErr, buildErr); err != nil {
		return err
	}
	times := make([]float64, 1+runs)
	for i := range times {
		start := time.Now()
		got, err := output(caches(filepath.Join(dir, "warm")), binary)
		times[i] = time.Since(start).Seconds()
		if err != nil {
			return err
		}
		if !bytes.Equal(got, want) {
			return fmt.Errorf("the program printed\n%sbut as plain Go it prints\n%s", got, want)
		}
	}
	warm := slices.Sorted(slices.Values(times[1:]))
	fmt.Printf("empty cache   %6.3f s\nwarm, median  %6.3f s\nwarm, least   %6.3f s\n", times[0], warm[runs/2], warm[0])
	out, err := output(caches(filepath.Join(dir, "cold")), binary, "-compiling")
	os.Stdout.Write(bytes.TrimPrefix(out, want))
	return err
}

// caches returns the settings that put grain's cache, and that of NVIDIA's driver, in a folder.
func caches(dir string) []string {
	return []string{"GRAIN_CACHE=" + filepath.Join(dir, "grain"), "CUDA_CACHE_PATH=" + filepath.Join(dir, "driver")}
}

// output runs a command with more settings in its environment, and returns what it prints.
func output(settings []string, name string, args ...string) ([]byte, error) {
	var messages bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), settings...), &messages
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", cmd, err, &messages)
	}
	return out, nil
}

// Compare runs grain's benchmarks and their peers in turn on one machine, and prints the ratios of their speeds.
//
// Usage:
//
//	go run ./bench/compare [-rounds N] [-chart FILE] [-dir FOLDER] [-grain FILE] [-kokkos FILE] [-cub FILE] [group or set...]
//	go run ./bench/compare -check [-dir FOLDER] [-grain FILE] [-kokkos FILE] [group or set...]
//
// The groups and sets are those of the benchmark, so the set held-out runs only if it is named. -check runs the kernels,
// held out or not, at sizes too small to show their speed, and says only whether they are right.
//
// It builds each program that no flag names: Kokkos's with cmake, which finds Kokkos through $Kokkos_ROOT and
// heeds $CXX, $CXXFLAGS and $LDFLAGS, and on a GPU also CUB's with nvcc. A peer that cannot be built is left out,
// with the reason. $GRAIN_SPACE chooses grain's space, and Kokkos must be built for the same kind of processor.
//
// The table goes to standard output, and each program's own lines to standard error.
// The exit status is 1 if a program fails or any result is wrong, or if two sides' checksums of a row differ.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/grainhpc/grain/bench/internal/suite"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("compare: ")
	var files [sides]string
	flag.StringVar(&files[grain], "grain", "", "grain's benchmark, as a ready-made `program`")
	flag.StringVar(&files[kokkos], "kokkos", "", "the Kokkos benchmark, as a ready-made `program`")
	flag.StringVar(&files[cub], "cub", "", "the CUB benchmark, as a ready-made `program`")
	rounds := flag.Int("rounds", 5, "how many `times` to run each program")
	chart := flag.String("chart", "", "also draw the ratios, as SVG, in this `file`")
	dir := flag.String("dir", "", "build in this `folder`, and keep it for the next run")
	check := flag.Bool("check", false, "only verify the kernels, and that both sides compute the same")
	flag.Parse()
	if *rounds < 1 {
		log.Fatalf("-rounds is %d, but must be at least 1", *rounds)
	}
	names, job := flag.Args(), func(files [sides]string, groups []string) error { return compare(files, groups, *rounds, *chart) }
	if *check {
		job = checkKernels
		if len(names) == 0 {
			names = suite.Kernels
		}
	}
	groups, err := suite.Choose(names)
	if err == nil {
		err = withPrograms(files, *dir, func(files [sides]string) error { return job(files, groups) })
	}
	if err != nil {
		log.Fatal(err)
	}
}

// withPrograms builds the programs that files does not name, in dir or else in a temporary folder, and calls use with them all.
func withPrograms(files [sides]string, dir string, use func([sides]string) error) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "grain-compare"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if dir, err = filepath.Abs(dir); err != nil { // a program's bare name would be looked for on the PATH
		return err
	}
	if files, err = buildMissing(dir, files); err != nil {
		return err
	}
	return use(files)
}

// checkKernels runs grain's and Kokkos's programs once, at their small sizes.
func checkKernels(files [sides]string, groups []string) error {
	if !slices.Contains(suite.Kernels, groups[0]) { // the kernels come last
		return fmt.Errorf("-check takes only kernels, and %s is not one", groups[0])
	}
	if files[kokkos] == "" {
		return errors.New("-check needs the Kokkos benchmark")
	}
	var all results
	for s, small := range [...]string{grain: "-sizes=small", kokkos: "-small"} {
		if err := measure(&all, side(s), files[s], append([]string{small}, groups...)); err != nil {
			return err
		}
		for _, group := range groups {
			if all.find(side(s), group) == nil {
				return fmt.Errorf("%s has no row %s", files[s], group)
			}
		}
	}
	if err := all.wrong(); err != nil {
		return err
	}
	_, err := fmt.Printf("The kernels, %d in all, are right, and their checksums agree.\n", len(groups))
	return err
}

// compare runs the programs in turn, and prints the table.
func compare(files [sides]string, groups []string, rounds int, chart string) (err error) {
	var all results
	for round := range rounds {
		log.Printf("round %d of %d", round+1, rounds)
		for s, file := range files {
			if file == "" {
				continue
			}
			if err := measure(&all, side(s), file, groups); err != nil {
				return err
			}
		}
	}
	if err := all.writeTable(os.Stdout); err != nil {
		return err
	}
	if chart != "" {
		var svg bytes.Buffer
		if err = all.writeChart(&svg); err == nil {
			err = os.WriteFile(chart, svg.Bytes(), 0o666)
		}
	}
	return errors.Join(all.wrong(), err)
}

// measure runs one program once. A wrong result makes it exit with status 1, and is left for the table to show.
func measure(all *results, s side, file string, args []string) error {
	var out bytes.Buffer
	cmd := exec.Command(file, args...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&out, os.Stderr), os.Stderr
	if s == kokkos {
		// Kokkos asks for these settings. They come first so that the user's own win.
		cmd.Env = append([]string{"OMP_PROC_BIND=spread", "OMP_PLACES=threads"}, os.Environ()...)
	}
	runErr := cmd.Run()
	if cmd.ProcessState.ExitCode() == 1 && bytes.Contains(out.Bytes(), []byte(" WRONG")) {
		runErr = nil
	}
	if runErr != nil {
		return fmt.Errorf("%s: %w", file, runErr)
	}
	if err := all.add(s, out.String()); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// output runs a command, and puts what it printed into its error.
func output(name string, args ...string) (string, error) {
	out, err := exec.Command(name, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s: %w\n%s%s", name, err, out, exit.Stderr)
	}
	return string(bytes.TrimSpace(out)), err
}

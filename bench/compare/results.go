package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A side is one of the programs.
type side int

const (
	grain side = iota
	kokkos
	cub
	sides
)

func (s side) String() string { return [...]string{"grain", "Kokkos", "CUB"}[s] }

// A row is one benchmark of one side, over all rounds.
type row struct {
	name, unit   string
	times, rates []float64 // in µs, and in the unit
	wrong        bool      // in any round
	checksum     float64   // of its output, or 0 if it prints none
}

// results holds what the programs have printed.
type results struct {
	headings [sides]string
	rows     [sides][]*row
}

var (
	rowLine       = regexp.MustCompile(`^(\S+) +(\S+) us +(\S+) (\S+) +(ok|WRONG)\b(?: checksum (\S+))?`)
	kokkosOnAHost = regexp.MustCompile(`^# Kokkos \d+ (Serial|OpenMP|Threads|HPX),`)
)

// onGPU tells from a program's first line whether it ran on a GPU, and so with the GPU's sizes.
func onGPU(s side, heading string) bool {
	switch s {
	case grain:
		return strings.HasSuffix(heading, "sizes gpu")
	case kokkos:
		return !kokkosOnAHost.MatchString(heading)
	}
	return true
}

// add takes in the output of one run. grain's must come first.
func (r *results) add(s side, output string) error {
	heading := ""
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "# "+s.String()+" "):
			heading = line
		case line != "" && line[0] != '#':
			if err := r.addRow(s, line); err != nil {
				return err
			}
		}
	}
	if heading == "" {
		return fmt.Errorf("no line starts with \"# %v\": is this %[1]v's benchmark?", s)
	}
	r.headings[s] = heading
	small := strings.HasSuffix(r.headings[grain], "sizes small") // those are the same everywhere
	if !small && onGPU(s, heading) != onGPU(grain, r.headings[grain]) {
		return fmt.Errorf("one side ran on a GPU and the other did not: %q and %q", r.headings[grain], heading)
	}
	return nil
}

func (r *results) addRow(s side, line string) error {
	m := rowLine.FindStringSubmatch(line)
	if m == nil {
		return fmt.Errorf("%q is not a benchmark's row", line)
	}
	time, timeErr := strconv.ParseFloat(m[2], 64)
	rate, rateErr := strconv.ParseFloat(m[3], 64)
	if timeErr != nil || rateErr != nil || !(time >= 0 && rate >= 0) || math.IsInf(time+rate, 0) {
		return fmt.Errorf("%q has a bad time or rate", line)
	}
	w := r.find(s, m[1])
	if w == nil {
		w = &row{name: m[1], unit: m[4]}
		r.rows[s] = append(r.rows[s], w)
	}
	w.times, w.rates = append(w.times, time), append(w.rates, rate)
	w.wrong = w.wrong || m[5] == "WRONG"
	if m[6] != "" && !w.wrong {
		var err error
		if w.checksum, err = strconv.ParseFloat(m[6], 64); err != nil {
			return fmt.Errorf("%q has a bad checksum", line)
		}
	}
	return nil
}

// differs reports whether two rows that are right by their own references computed different things.
// The tolerance allows for float32.
func (w *row) differs(peer *row) bool {
	return !w.wrong && !peer.wrong && !(math.Abs(w.checksum-peer.checksum) <= 1e-5*math.Abs(w.checksum))
}

// find returns the fastest of the named rows, or nil if the side has none of them.
func (r *results) find(s side, names ...string) *row {
	var best *row
	for _, w := range r.rows[s] {
		if slices.Contains(names, w.name) && (best == nil || median(w.times) < median(best.times)) {
			best = w
		}
	}
	return best
}

// bandwidth returns the best GB/s of any side's triad or copy, or 0.
func (r *results) bandwidth() float64 {
	best := 0.0
	for _, w := range slices.Concat(r.rows[:]...) {
		if !w.wrong && slices.Contains([]string{"triad", "triad_tuned", "copy"}, w.name) {
			best = max(best, median(w.rates))
		}
	}
	return best
}

// wrong returns an error for each row that was ever wrong, or that is not the same on the two sides.
func (r *results) wrong() error {
	var errs []error
	for s, rows := range r.rows {
		for _, w := range rows {
			if w.wrong {
				errs = append(errs, fmt.Errorf("%v's %s gave a wrong result", side(s), w.name))
			}
		}
	}
	for _, ours := range r.rows[grain] {
		if peer := r.find(kokkos, ours.name); peer != nil && ours.differs(peer) {
			errs = append(errs, fmt.Errorf("the checksum of %s is %v for grain, but %v for Kokkos", ours.name, ours.checksum, peer.checksum))
		}
	}
	return errors.Join(errs...)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

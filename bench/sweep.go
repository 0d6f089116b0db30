package main

import "fmt"

// A sweep is one row that is run in several shapes, as the peers' tuned rows are. The fastest counts, and all must be right.
type sweep struct {
	seconds float64
	shape   string
	wrong   bool
}

func (s *sweep) add(seconds float64, ok bool, shape string) {
	if s.shape == "" || seconds < s.seconds {
		s.seconds, s.shape = seconds, shape
	}
	s.wrong = s.wrong || !ok
}

// reportBest is report for a sweep. A comment follows, with the shape that won.
func (b *bench) reportBest(name string, s sweep, work int, unit string) {
	b.report(name, s.seconds, work, unit, !s.wrong)
	fmt.Fprintf(b.out, "# %s: %s\n", name, s.shape)
}

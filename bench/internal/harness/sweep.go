package harness

import "fmt"

// A Sweep is one row that is run in several shapes, as the peers' tuned rows are. The fastest counts, and all must be right.
type Sweep struct {
	seconds float64
	shape   string
	wrong   bool
}

// Add takes in the result of one shape.
func (s *Sweep) Add(seconds float64, ok bool, shape string) {
	if s.shape == "" || seconds < s.seconds {
		s.seconds, s.shape = seconds, shape
	}
	s.wrong = s.wrong || !ok
}

// ReportBest is Report for a sweep. A comment follows, with the shape that won.
func (b *Bench) ReportBest(name string, s Sweep, work int, unit string) {
	b.Report(name, s.seconds, work, unit, !s.wrong)
	fmt.Fprintf(b.Out, "# %s: %s\n", name, s.shape)
}

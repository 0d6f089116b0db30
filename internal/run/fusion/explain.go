package fusion

import (
	"fmt"
	"slices"
	"strings"
)

// Name returns the labels of a step's entries, each once.
func (p *Plan) Name(s *Step) string {
	var labels []string
	for _, i := range s.Entries {
		if label := p.entries[i].Label; label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	if s.way == homeward {
		return "grain.Copy"
	}
	return strings.Join(labels, " + ")
}

// Explain says which entries are fused, and why others are not.
func (p *Plan) Explain() string {
	var out strings.Builder
	moved, apart := 0, 0
	for i := range p.Steps {
		s := &p.Steps[i]
		moved, apart = moved+s.Moved, apart+s.apart
		if s.way == homeward {
			fmt.Fprintf(&out, "a view is copied back from the recording's memory, to move about %.1f MB\n", megabytes(s.Moved))
			continue
		}
		out.WriteString(numbers(s.Entries))
		if name := p.Name(s); name != "" {
			fmt.Fprintf(&out, " (%q)", name)
		}
		because := ", since "
		if s.way == alone {
			out.WriteString(": not fused")
		} else {
			how := [...]string{pointwise: "fused point by point", inStrips: "fused in strips", merged: "merged"}[s.way]
			fmt.Fprintf(&out, ": %s, to move about %.1f MB in place of %.1f", how, megabytes(s.Moved), megabytes(s.apart))
			because = "; it ends, since "
		}
		if s.why != "" {
			out.WriteString(because + s.why)
		}
		out.WriteByte('\n')
	}
	fmt.Fprintf(&out, "in all: about %.1f MB in place of %.1f\n", megabytes(moved), megabytes(apart))
	return out.String()
}

func megabytes(bytes int) float64 { return float64(bytes) / 1e6 }

// numbers lists some entries, counted from 1, with a range for those that are consecutive.
func numbers(entries []int) string {
	var parts []string
	for len(entries) > 0 {
		n := 1
		for n < len(entries) && entries[n] == entries[0]+n {
			n++
		}
		if part := fmt.Sprint(entries[0] + 1); n > 1 {
			parts = append(parts, fmt.Sprintf("%s to %d", part, entries[0]+n))
		} else {
			parts = append(parts, part)
		}
		entries = entries[n:]
	}
	return strings.Join(parts, ", ")
}

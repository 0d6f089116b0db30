package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// cubNames lists the rows of CUB's program that do the job of one of grain's, where the names differ.
var cubNames = map[string][]string{
	"hist":           {"hist_cub", "hist_hand"},
	"team_transpose": {"transpose"},
	"mdreduce2":      {"reduce_flat"},
	"mdreduce3":      {"reduce_flat"},
	"mdreduce4":      {"reduce_flat"},
	"mdreduce6":      {"reduce_flat"},
}

var peerNames = [...]string{"Kokkos", "Kokkos tuned", "CUB or hand"}

// peers returns the rows that do the job of grain's named one. Some may be nil.
func (r *results) peers(name string) [len(peerNames)]*row {
	name = strings.TrimSuffix(name, "_fold") // the same job as the row without grain.Fold
	return [...]*row{r.find(kokkos, name), r.find(kokkos, name+"_tuned"), r.find(cub, append([]string{name}, cubNames[name]...)...)}
}

// writeTable writes a Markdown table with a line for each of grain's rows, and then the summary.
func (r *results) writeTable(w io.Writer) error {
	var b strings.Builder
	for s, heading := range r.headings {
		if heading == "" {
			heading = fmt.Sprintf("%v was not run", side(s))
		}
		fmt.Fprintf(&b, "- %s\n", strings.TrimPrefix(heading, "# "))
	}
	b.WriteString("\nTimes are medians in µs. A ratio is the peer's time over grain's: above 1, grain is faster.\n")
	bandwidth := r.bandwidth()
	if bandwidth > 0 {
		fmt.Fprintf(&b, "Bandwidth is grain's share of %.4g GB/s, the best triad or copy of this run.\n\n", bandwidth)
	} else {
		b.WriteString("Bandwidth is measured by the group stream, which is missing.\n\n")
	}

	table := [][]string{{"row", "grain", peerNames[0], "ratio", peerNames[1], "ratio", peerNames[2], "ratio", "bandwidth"}}
	for _, ours := range r.rows[grain] {
		line := []string{ours.name, timeCell(ours)}
		for _, peer := range r.peers(ours.name) {
			line = append(line, timeCell(peer), ratioCell(ours, peer))
		}
		share := "-"
		if ours.unit == "GB/s" && !ours.wrong && bandwidth > 0 {
			share = fmt.Sprintf("%.0f%%", 100*median(ours.rates)/bandwidth)
		}
		table = append(table, append(line, share))
	}
	b.WriteString(markdown(table))
	if lines := r.summary(); lines != nil {
		b.WriteString("\n- " + strings.Join(lines, "\n- ") + "\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func timeCell(w *row) string {
	switch {
	case w == nil:
		return "-"
	case w.wrong:
		return "WRONG"
	}
	return fmt.Sprintf("%.2f", median(w.times))
}

func ratioCell(ours, peer *row) string {
	if x, ok := ratio(ours, peer); ok {
		return fmt.Sprintf("%.2fx", x)
	}
	return "-"
}

// markdown lays out a table whose first line is its heading, with all columns but the first aligned right.
func markdown(table [][]string) string {
	widths := make([]int, len(table[0]))
	for _, line := range table {
		for c, cell := range line {
			widths[c] = max(widths[c], utf8.RuneCountInString(cell))
		}
	}
	rule := []string{strings.Repeat("-", widths[0])}
	for _, width := range widths[1:] {
		rule = append(rule, strings.Repeat("-", width-1)+":")
	}
	var b strings.Builder
	for _, line := range slices.Insert(table, 1, rule) {
		fmt.Fprintf(&b, "| %-*s |", widths[0], line[0])
		for c := 1; c < len(line); c++ {
			fmt.Fprintf(&b, " %*s |", widths[c], line[c])
		}
		b.WriteByte('\n')
	}
	return b.String()
}

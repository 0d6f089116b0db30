package observe

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/grainhpc/grain/profile"
)

// A summary is the hook that adds up the events of one space, and prints them when it is closed.
type summary struct {
	out io.Writer

	mu                       sync.Mutex
	kernels, copies, regions table
	labels, memories         table // of allocations, by label and in all
}

type table map[key]*row

// A key holds those fields of an event that tell the rows of a table apart.
type key struct {
	name, file       string
	line             int
	source, from, to string
}

type row struct {
	key
	calls         int
	time, compile time.Duration
	bytes, peak   int
}

func newSummary(out io.Writer) *summary {
	return &summary{out: out, kernels: table{}, copies: table{}, regions: table{}, labels: table{}, memories: table{}}
}

func (t table) row(k key) *row {
	if t[k] == nil {
		t[k] = &row{key: k}
	}
	return t[k]
}

func keyOf(e *profile.Event) key { return key{e.Name, e.File, e.Line, e.Source, e.From, e.To} }

func (s *summary) Begin(e profile.Event) {
	if e.Kind != profile.Memory {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.holders(&e) {
		r.calls, r.bytes = r.calls+1, r.bytes+e.Bytes
		r.peak = max(r.peak, r.bytes)
	}
}

func (s *summary) holders(e *profile.Event) [2]*row {
	return [2]*row{s.labels.row(keyOf(e)), s.memories.row(key{name: "all at once", to: e.To})}
}

func (s *summary) End(e profile.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e.Kind {
	case profile.Kernel:
		s.kernels.add(&e)
	case profile.Copy:
		s.copies.add(&e)
	case profile.Region:
		s.regions.add(&e)
	case profile.Compile:
		s.kernels.row(keyOf(&e)).compile += e.Duration
	case profile.Memory:
		for _, r := range s.holders(&e) {
			r.bytes -= e.Bytes
		}
	case profile.Open:
		s.out.Write(s.report(&e)) // at once, so that the reports of several processes do not mix
	}
}

func (t table) add(e *profile.Event) {
	r := t.row(keyOf(e))
	if r.time, r.bytes = r.time+e.Duration, r.bytes+e.Bytes; e.Pass == 0 {
		r.calls++
	}
}

// sorted returns the rows, the costliest first.
func (t table) sorted() []*row {
	return slices.SortedFunc(maps.Values(t), func(a, b *row) int {
		return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(b.peak, a.peak), cmp.Compare(a.name, b.name), cmp.Compare(a.to, b.to))
	})
}

func (s *summary) report(open *profile.Event) []byte {
	var b bytes.Buffer
	b.WriteString("grain: profile of " + open.Space)
	if n, ok := rank(); ok {
		fmt.Fprintf(&b, " on rank %d", n)
	}
	fmt.Fprintf(&b, ", open for %s\n", duration(open.Duration))

	section := func(heading string, rows []*row, cells func(r *row) []string) {
		if len(rows) == 0 {
			return
		}
		w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
		fmt.Fprintf(w, "\n%s\n", heading)
		for _, r := range rows {
			fmt.Fprintln(w, strings.Join(cells(r), "\t"))
		}
		w.Flush()
	}
	section("kernel\tcalls\ttime\teach\tmoved\trate\tcompile\tat", s.kernels.sorted(), func(r *row) []string {
		return slices.Concat(r.times(r.name), r.traffic(), []string{duration(r.compile), text(place(r.file, r.line))})
	})
	section("copy\tcalls\ttime\teach\tmoved\trate\tmemory", s.copies.sorted(), func(r *row) []string {
		return slices.Concat(r.times(label(r.source)+" -> "+label(r.name)), r.traffic(), []string{r.from + " -> " + r.to})
	})
	section("region\tcalls\ttime\teach", s.regions.sorted(), func(r *row) []string { return r.times(r.name) })
	section("view\tallocations\tpeak\tmemory", append(s.labels.sorted(), s.memories.sorted()...), func(r *row) []string {
		return []string{text(label(r.name)), strconv.Itoa(r.calls), size(float64(r.peak)), r.to}
	})
	return b.Bytes()
}

func (r *row) times(name string) []string {
	return []string{text(name), strconv.Itoa(r.calls), duration(r.time), duration(r.time / time.Duration(max(r.calls, 1)))}
}

func (r *row) traffic() []string {
	if r.bytes == 0 || r.time == 0 {
		return []string{size(float64(r.bytes)), none}
	}
	return []string{size(float64(r.bytes)), size(float64(r.bytes)/r.time.Seconds()) + "/s"}
}

// none fills a cell that has nothing to say.
const none = "-"

func label(name string) string { return cmp.Or(name, "(no label)") }

// text quotes what would break a table or steer a terminal.
func text(s string) string {
	if quoted := strconv.Quote(s); quoted[1:len(quoted)-1] != s {
		return quoted
	}
	return cmp.Or(s, none)
}

func duration(d time.Duration) string { return scaled(float64(d), "ns", "µs", "ms", "s") }

func size(bytes float64) string { return scaled(bytes, "B", "kB", "MB", "GB", "TB", "PB") }

// scaled prints x to three digits, in the largest unit that it fills. Each is a thousand of the one before.
func scaled(x float64, units ...string) string {
	if x == 0 {
		return none
	}
	for ; x >= 999.5 && len(units) > 1; units = units[1:] {
		x /= 1000
	}
	if x >= 999.5 {
		return fmt.Sprintf("%.0f %s", x, units[0])
	}
	return fmt.Sprintf("%.3g %s", x, units[0])
}

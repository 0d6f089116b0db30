package observe

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/grainhpc/grain/profile"
)

// traceVersion changes when a reader of the old traces would misread the new.
const traceVersion = 1

// A traceFile is the hook that writes the events of every space in the process as a JSON array in Chrome's trace event format.
//
// The file is whole after each write, so that a crash loses nothing and leaves no work to do. An entry is added by
// writing over the closing bracket. It starts with a head of fixed width, which holds its phase and times: an event is
// written as unfinished when it begins, and gets a new head when it ends.
type traceFile struct {
	file   *os.File
	pid    int
	origin time.Time // of the timestamps

	mu         sync.Mutex
	size       int64            // without the closing bracket
	unfinished map[uint64]int64 // by an event's ID, where its head is
	spaces     map[uint64]*tracedSpace
	tracks     int
	opened     int
	err        error // the first, after which nothing is written
}

type tracedSpace struct {
	name   string
	tracks map[track]int
	bytes  map[string]int // by memory
}

// A track is a row of the timeline. The events of one must nest, and the compiler runs beside a GPU's work.
type track struct {
	stream   int
	compiler bool
}

// A traceEntry is the part of a trace event that follows its head.
type traceEntry struct {
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid,omitempty"`
	ID       localID        `json:"id2,omitzero"`
	Args     map[string]any `json:"args,omitempty"`
}

// A localID pairs the two entries of a region within one process, where a plain ID would match those of other ranks.
type localID struct {
	Local string `json:"local"`
}

// The phases of trace events.
const (
	begun       = 'B'
	complete    = 'X'
	regionBegun = 'b' // regions need not nest
	regionEnded = 'e'
	counter     = 'C'
	metadata    = 'M'
)

const (
	headWidth = 72
	closing   = "\n]\n"
)

func newTraceFile(f *os.File) (*traceFile, error) {
	// Counting from midnight lets the traces of one job be joined, and leaves a float64 room for nanoseconds.
	now := time.Now()
	midnight := now.Truncate(24 * time.Hour)
	t := &traceFile{
		file: f, pid: os.Getpid(), origin: now.Add(midnight.Sub(now)), // which keeps the monotonic reading
		unfinished: map[uint64]int64{}, spaces: map[uint64]*tracedSpace{},
	}
	name := "grain"
	if len(os.Args) > 0 {
		name = filepath.Base(os.Args[0])
	}
	if n, ok := rank(); ok {
		name, t.pid = fmt.Sprintf("%s, rank %d", name, n), n+1 // the numbers of processes repeat from node to node
	}
	t.add(metadata, now, traceEntry{Name: "grain_trace", Args: map[string]any{"version": traceVersion, "origin": midnight.UTC()}})
	t.add(metadata, now, traceEntry{Name: "process_name", Args: map[string]any{"name": name}})
	return t, t.err
}

func (t *traceFile) Begin(e profile.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e.Kind {
	case profile.Open:
		t.opened++
		t.spaces[e.ID] = &tracedSpace{fmt.Sprintf("%s #%d", e.Space, t.opened), map[track]int{}, map[string]int{}}
	case profile.Memory:
		t.count(&e, e.Start, e.Bytes)
	case profile.Region:
		t.unfinished[e.ID] = t.add(regionBegun, e.Start, t.describe(&e))
	default:
		t.unfinished[e.ID] = t.add(begun, e.Start, t.describe(&e))
	}
}

func (t *traceFile) End(e profile.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch end := e.Start.Add(e.Duration); e.Kind {
	case profile.Open:
		delete(t.spaces, e.ID)
	case profile.Memory:
		t.count(&e, end, -e.Bytes)
	case profile.Region:
		t.write(t.head(regionBegun, e.Start, 0), t.unfinished[e.ID])
		t.add(regionEnded, end, t.describe(&e))
	default:
		t.write(t.head(complete, e.Start, e.Duration), t.unfinished[e.ID])
	}
	delete(t.unfinished, e.ID)
}

func (t *traceFile) count(e *profile.Event, at time.Time, change int) {
	s := t.spaces[e.SpaceID]
	s.bytes[e.To] += change
	t.add(counter, at, traceEntry{Name: s.name + ": memory on " + e.To, Category: e.Kind.String(), Args: map[string]any{"bytes": s.bytes[e.To]}})
}

func (t *traceFile) describe(e *profile.Event) traceEntry {
	r := traceEntry{Name: title(e), Category: e.Kind.String(), Track: t.track(e), Args: map[string]any{}}
	switch e.Kind {
	case profile.Region:
		r.ID.Local = fmt.Sprintf("%#x", e.ID)
	case profile.Copy:
		r.Args["from"], r.Args["to"] = e.From, e.To
	}
	if e.File != "" {
		r.Args["at"] = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	if e.Bytes > 0 {
		r.Args["bytes"] = e.Bytes
	}
	if e.Pass > 0 {
		r.Args["pass"] = e.Pass
	}
	return r
}

// track returns the number of the row that e belongs in, and names the row if it is new.
func (t *traceFile) track(e *profile.Event) int {
	s, which := t.spaces[e.SpaceID], track{e.Stream, e.Kind == profile.Compile}
	if s.tracks[which] == 0 {
		t.tracks++
		s.tracks[which] = (t.pid<<12 + t.tracks) % math.MaxInt32 // Perfetto takes a number for one thread, whatever its process
		name := s.name
		if which.stream > 0 {
			name += fmt.Sprint(", stream ", which.stream)
		}
		if which.compiler {
			name += ", compiler"
		}
		t.add(metadata, e.Start, traceEntry{Name: "thread_name", Track: s.tracks[which], Args: map[string]any{"name": name}})
	}
	return s.tracks[which]
}

// head returns the start of an entry. Its times are in microseconds.
func (t *traceFile) head(phase byte, at time.Time, d time.Duration) []byte {
	ts := max(at.Sub(t.origin), 0)
	b := fmt.Appendf(nil, `{"ph":"%c","ts":%d.%03d,`, phase, ts/1000, ts%1000)
	if phase == complete {
		b = fmt.Appendf(b, `"dur":%d.%03d,`, d/1000, d%1000)
	}
	return fmt.Appendf(nil, "%-*s", headWidth, b)
}

// add appends an entry, and returns where its head is.
func (t *traceFile) add(phase byte, at time.Time, r traceEntry) int64 {
	r.Process = t.pid
	fields, err := json.Marshal(r)
	if err != nil {
		panic(err) // it holds only strings, integers and a time
	}
	separator := ",\n"
	if t.size == 0 {
		separator = "[\n"
	}
	start, line := t.size, fmt.Appendf(nil, "%s%s%s%s", separator, t.head(phase, at, 0), fields[1:], closing)
	if t.write(line, start) {
		t.size += int64(len(line) - len(closing))
	}
	return start + int64(len(separator))
}

func (t *traceFile) write(b []byte, at int64) bool {
	if t.err != nil {
		return false
	}
	if _, t.err = t.file.WriteAt(b, at); t.err != nil && t.size > 0 {
		// A full disk may have taken a part of the entry. What came before it can still be read.
		t.file.WriteAt([]byte(closing), t.size)
		t.file.Truncate(t.size + int64(len(closing)))
	}
	return t.err == nil
}

func (t *traceFile) failure() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err != nil {
		return fmt.Errorf("grain: GRAIN_TRACE: the trace ends early: %w", t.err)
	}
	return nil
}

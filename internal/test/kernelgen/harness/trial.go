package harness

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/grainhpc/grain"
)

// A failure is what a KernelError must agree on with a panic of plain Go.
type failure struct {
	row           int
	file          string
	line          int
	index, extent []int
	reason        string // if there is no index
}

func (f failure) String() string {
	return fmt.Sprintf("%s:%d: %s %v of %v", f.file, f.line, f.reason, f.index, f.extent)
}

// matches reports whether a launch that failed with f may have been stopped by a point that fails with plain.
func (f failure) matches(plain failure) bool {
	if f.file != plain.file || f.line != plain.line || !slices.Equal(f.index, plain.index) || !slices.Equal(f.extent, plain.extent) {
		return false
	}
	switch {
	case strings.HasPrefix(plain.reason, "slice bounds"): // for a negative bound, Go's text stops short of what it was compared with
		return strings.HasPrefix(f.reason, strings.TrimSuffix(plain.reason, "]"))
	case strings.HasPrefix(plain.reason, "interface conversion"): // only Go's text names the types
		return strings.HasPrefix(f.reason, "interface conversion")
	}
	return f.reason == plain.reason
}

// A trial is a setting, and what plain Go does with it.
type trial struct {
	Setting
	failures []failure // of each point that fails, in order
	outputs  []output
}

// plain runs c as plain Go. Its space is one of the host.
func (c *closure) plain(set Setting) trial {
	c.prepare(set)
	t, sum := trial{Setting: set}, 0
	for i := set.Lo; i < set.Hi; i++ {
		for j := range set.Columns {
			func() {
				defer func() {
					if value := recover(); value != nil {
						t.failures = append(t.failures, caught(i, value))
					}
				}()
				sum += c.call(i, j)
			}()
		}
	}
	t.outputs = c.outputs(sum)
	return t
}

// programFolder holds the source of this package and of the kernels.
var programFolder = func() string {
	_, file, _, _ := runtime.Caller(0)
	return path.Dir(path.Dir(file)) + "/"
}()

// caught describes a panic. It is called by the deferred function that recovered it.
func caught(row int, value any) failure {
	f := failure{row: row, reason: fmt.Sprintf("panic: %v", value)}
	switch v := value.(type) {
	case *grain.KernelError:
		f = reported(v)
		f.row = row
	case runtime.Error:
		f.reason = strings.TrimPrefix(v.Error(), "runtime error: ")
		if strings.HasPrefix(f.reason, "index out of range") { // the text lacks the length if the index is negative
			fields := reflect.ValueOf(v)
			f.reason, f.index, f.extent = "", []int{int(fields.FieldByName("x").Int())}, []int{int(fields.FieldByName("y").Int())}
		}
	}
	stack := make([]uintptr, 32)
	frames := runtime.CallersFrames(stack[:runtime.Callers(3, stack)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.File, programFolder) {
			f.file, f.line = frame.File, frame.Line
			break
		}
	}
	return f
}

func reported(e *grain.KernelError) failure {
	f := failure{file: e.File, line: e.Line, index: e.Index, extent: e.Extent}
	if e.Index == nil {
		f.reason = e.Reason
	}
	return f
}

// isRefusal reports whether err says that a kernel is outside the language.
func isRefusal(err error) bool {
	return err != nil && strings.Contains(err.Error(), "a kernel cannot contain") && !strings.Contains(err.Error(), "internal error")
}

// repeat launches c, and returns an error unless that does what plain Go did.
func (c *closure) repeat(t trial) error {
	c.prepare(t.Setting)
	var failed *grain.KernelError
	sum, err := c.launchAll()
	switch {
	case err == nil && len(t.failures) > 0:
		return fmt.Errorf("no failure, but row %d fails at %v", t.failures[0].row, t.failures[0])
	case err == nil:
	case !errors.As(err, &failed) || len(t.failures) == 0:
		return err
	case slices.ContainsFunc(t.failures, reported(failed).matches):
		return nil
	default:
		return fmt.Errorf("no point fails with %w; row %d fails at %v", err, t.failures[0].row, t.failures[0])
	}
	for i, got := range c.outputs(sum) {
		for j, want := range t.outputs[i].bits {
			if got.bits[j] != want {
				return fmt.Errorf("element %d of %s is %#x, want %#x", j, got.name, got.bits[j], want)
			}
		}
	}
	return nil
}

// trials returns the launches of k. They seek the edge between success and failure, where a proof is most easily wrong.
func (k Kernel) trials(host *grain.Space) (trials []trial) {
	r := rand.New(rand.NewPCG(k.Seed, 2))
	among := func(values ...int) int { return values[r.IntN(len(values))] }
	// Another stride, width, layout or choice of captures is another compilation, so a kernel goes back and forth between two.
	newSetting := func() Setting {
		set := Setting{Columns: 1, Width: among(3, 11), Stride: among(1, 1, 1, 3), Layout: grain.LayoutRight}
		if r.IntN(3) == 0 {
			set.Layout = grain.LayoutLeft
		}
		set.Overlap = Overlap(r.IntN(3))
		return set
	}
	settings := [2]Setting{newSetting(), newSetting()}
	if r.IntN(2) == 0 {
		overlap := settings[1].Overlap
		settings[1] = settings[0]
		settings[1].Overlap = overlap
	}
	settings[1].Other = true
	c := newClosure(k, host)
	defer c.fixture.release()
	for n, height := range []int{among(67, 100, 128), among(1, 7, 9, 33), among(16, 40, 64), among(129, 257, 300)} {
		set := settings[n%2]
		set.Shift = r.IntN(3)
		set.P, set.Q, set.Wild = r.IntN(10), r.IntN(50)-10, edgy(r)
		set.Turns, set.Period = among(0, 1, 3, 8, 9, 16, 23, 37, 64), among(-40, 1, 7, 32, 33, 50, 64, 100)
		switch {
		case k.For2 != nil && k.Numeric:
			set.Columns = among(9, 37, 64, 75)
			height = height/20 + 4
		case k.For2 != nil:
			set.Columns = among(9, 16, 37)
			height = height/8 + 1
		case k.Shifted != nil:
			set.Base = among(-20, 100, 1<<31-20, 1<<32-20, -1<<31-20, math.MinInt, math.MaxInt-height)
		}
		set.Lo, set.Hi, set.Height, set.Extent = 0, height, height, height*set.Columns+among(0, 1, 10, 10)
		trials = append(trials, c.edges(set)...)
	}
	return trials
}

// edges returns the trial of a setting. If that fails, it adds those that only just succeed and only just fail.
func (c *closure) edges(set Setting) []trial {
	const maxExtent = 3000
	t := c.plain(set)
	trials := []trial{t}
	needed := set.Extent
	for _, f := range t.failures {
		if len(f.index) > 0 && f.extent[0] == set.Extent && f.index[0] < maxExtent {
			needed = max(needed, f.index[0]+1)
		}
	}
	for _, extent := range []int{needed - 1, needed} {
		if extent > set.Extent {
			set.Extent = extent
			t = c.plain(set)
			trials = append(trials, t)
		}
	}
	if len(t.failures) == 0 {
		return trials
	}
	lo, hi, from := 0, 0, 0 // the longest run of rows that succeed
	for _, f := range append(slices.Clone(t.failures), failure{row: set.Height}) {
		if f.row-from > hi-lo {
			lo, hi = from, f.row
		}
		from = f.row + 1
	}
	for _, rows := range [][2]int{{lo, hi}, {lo - 1, hi}, {lo, hi + 1}} {
		if set.Lo, set.Hi = rows[0], rows[1]; 0 <= set.Lo && set.Lo < set.Hi && set.Hi <= set.Height {
			trials = append(trials, c.plain(set))
		}
	}
	return trials
}

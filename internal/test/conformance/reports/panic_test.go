package reports

import (
	"errors"
	"fmt"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

type (
	state struct {
		Cell    int32
		density float32
		Flux    [2]complex128
		ok      bool
		name    string
	}
	phase       uint8
	pair[T any] struct{ A, B T }
)

func (p phase) String() string { return [...]string{"solid", "liquid", "gas"}[p%3] }

func fatalf(format string, args ...any) { panic(fmt.Sprintf("fatal: "+format, args...)) }

func complaint(p float64) string {
	if p < 0 {
		return fmt.Sprint("negative: ", p)
	}
	return "too high: " + strconv.FormatFloat(p, 'e', 2, 64)
}

func objection(p float64) string {
	if p < 0 {
		return fmt.Sprintf("%g is negative", p)
	}
	return ""
}

// settings is what the cases capture.
type settings struct {
	title     string
	materials []state
	weights   []float64
	limit     *float64
	table     map[string]int
	cause     error
}

// panics has one kernel for all the cases, since each kernel costs a run of the C compiler.
func (c *settings) panics(which, i int, p float64) {
	switch which {
	case 0:
		panic(fmt.Sprintf("pressure %g", p))
	case 1:
		panic(state{int32(i), float32(p), [2]complex128{1i, complex(p, 2)}, p < 0, c.title[1:]})
	case 2:
		panic(&state{Cell: int32(-i), name: "constant"})
	case 3:
		panic(phase(i))
	case 4:
		panic(pair[phase]{phase(i), 2})
	case 5:
		fatalf("%5.1f%% of %q in %v after %v", p, c.title, phase(i), time.Duration(i)*time.Second)
	case 6:
		panic(complaint(p) + ", " + complaint(-p) + " at " + strconv.Itoa(i))
	case 7:
		panic(fmt.Sprintln(c.materials[i].name, c.materials[i], c.weights[i:i+i%5], *c.limit, c.table, c.cause, nil))
	case 8:
		values := [3]float64{p, 1, 2}
		text := fmt.Sprintf("%v %+v %T", values[:2], &pair[int8]{int8(i), -1}, values)
		values[0] = 0 // which is too late for the text
		panic(text)
	case 9:
		panic(c.limit)
	case 10:
		panic([]int{i, 2})
	case 11:
		var x any = i
		if p < 0 {
			x = struct{ P float64 }{p}
		}
		panic(x)
	case 12:
		panic(complex(float32(p), math.MaxFloat32))
	case 13:
		if text := objection(p); text != "" {
			panic(text)
		}
	case 14:
		type state struct{ local uint16 }
		panic(state{uint16(i)})
	case 15:
		panic(c.materials[i].name)
	}
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

// The expected values are those of the same code as plain Go.
func TestPanicValues(t *testing.T) {
	const n, bad, pressure = 200, 103, -0.375
	c := &settings{"air %d", make([]state, n), make([]float64, n), new(2.5), map[string]int{"a": 1}, errors.New("cause")}
	for i := range n {
		c.materials[i], c.weights[i] = state{Cell: int32(i), name: fmt.Sprint("steel ", i)}, float64(i)/4
	}
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		t.Parallel()
		data := slices.Repeat([]float64{1}, n)
		data[bad] = pressure
		x := upload(t, s, data)
		for which := range 16 {
			want := recovered(func() { c.panics(which, bad, pressure) })
			e := failure(t, s, grain.For(s, x.Range(), func(i int) {
				if p := x.At(i); p < 0 {
					c.panics(which, i, p)
				}
			}))
			if !reflect.DeepEqual(e.Value, want) || e.Reason != fmt.Sprintf("panic: %v", want) || !slices.Equal(e.Point, []int{bad}) {
				t.Errorf("case %d: want the value %#v, got %#v in: %v", which, want, e.Value, e)
			}
			if which == 9 && e.Value != any(c.limit) {
				t.Error("a captured pointer has become another")
			}
		}
	})
}

// A device reports after the launch has returned, when the captures may have changed.
func TestPanicHasTheCapturesOfItsLaunch(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		first := errors.New("first")
		step, name, cause := 1, "one", first
		err := grain.For(s, grain.Range(0, 1), func(int) { panic(fmt.Errorf("step %d, %s: %w", step, name, cause)) })
		step, name, cause = 2, "two", errors.New("second")
		if e := failure(t, s, err); e.Reason != "panic: step 1, one: first" || !errors.Is(e, first) {
			t.Errorf("got %v", e)
		}
	})
}

func TestPanicWithCoordinatesOfFoldedLoops(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		x, err := grain.NewView2[int](s, "x", 9, 7)
		must(t, err)
		must(t, grain.Copy(s, x, grain.Wrap2(oneZero(63, 5*7+3), 9, 7)))
		for want, body := range map[string]func(i, j int){
			"5 3 0": func(i, j int) {
				if x.At(i, j) == 0 {
					panic(fmt.Sprint(i, j, x.At(i, j)))
				}
			},
			"53 1": func(i, j int) {
				if x.At(i, j) == 0 {
					panic(fmt.Sprint(10*i+j, x.At(i, j+1)))
				}
			},
		} {
			if e := failure(t, s, grain.For2(s, x.Range(), body)); e.Value != want {
				t.Errorf("want %q in: %v", want, e)
			}
		}
	})
}

func TestTheTypeOfWhatAPanicLeavesOut(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		const format = "%T, 100%%T, %*T, %-8[1]T|%[4]T"
		x, long := upload(t, s, []int{0}), make([]int, 17)
		e := failure(t, s, grain.For(s, x.Range(), func(i int) { panic(fmt.Sprintf(format, long, 6, i, x)) }))
		if want := fmt.Sprintf(format, long, 6, 0, x); e.Value != want {
			t.Errorf("want %q in: %v", want, e)
		}
	})
}

func TestWhatAPanicLeavesOut(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		x, long, file := upload(t, s, []int{0, 1, 2, 3, 4}), make([]int, 17), "a/b"
		for which, want := range []string{
			"panic: path.Base(file) (its value is left out, because of a call to path.Base)",
			"panic: 1 <[]int left out> <grain.View1[int] left out> 2",
			"panic: long (its value is left out, being past the limits of a report)",
			"panic called with nil argument",
			"index [5] out of range [5]",
		} {
			e := failure(t, s, grain.For(s, grain.Range(which, which+1), func(i int) {
				switch x.At(i) {
				case 0:
					panic(path.Base(file))
				case 1:
					panic(fmt.Sprint(i, long, x, 2))
				case 2:
					panic(long)
				case 3:
					panic(error(nil))
				case 4:
					panic(fmt.Sprint(x.At(i + 1)))
				}
			}))
			if !strings.HasPrefix(e.Reason, want) || (e.Value != nil) != (which == 1) {
				t.Errorf("want %q, got the value %v in: %v", want, e.Value, e)
			}
		}
	})
}

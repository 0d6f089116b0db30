package interfaces

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

type (
	curve   interface{ at(i int) int }
	bounded interface {
		curve
		limit() int
	}

	line   struct{ slope int }  // a value receiver
	offset struct{ by int }     // a pointer receiver, which allows nil
	table  struct{ rows []int } // a pointer receiver that reads through it

	byValue   struct{ line }
	byPointer struct {
		padding int
		*offset
	}
	clamped struct { // overrides the method of an embedded interface
		curve
		most int
	}
	passed struct{ curve } // promotes it

	scaled[T int8 | float32] struct{ by T }
	composed[A, B curve]     struct {
		outer A
		inner B
	}
)

func (l line) at(i int) int { return l.slope * i }

func (o *offset) at(i int) int {
	if o == nil {
		return -i
	}
	return i + o.by
}

func (t *table) at(i int) int         { return t.rows[i%len(t.rows)] }
func (c clamped) at(i int) int        { return min(c.curve.at(i), c.most) }
func (c clamped) limit() int          { return c.most }
func (s scaled[T]) at(i int) int      { return int(s.by * T(i)) }
func (c composed[A, B]) at(i int) int { return c.outer.at(c.inner.at(i)) }

const points = 37

// agrees checks f in a kernel against f in plain Go.
func agrees(t *testing.T, s *grain.Space, what string, f func(i int) int) {
	t.Helper()
	out, err := grain.NewView1[int](s, what, points)
	if err == nil {
		err = grain.For(s, out.Range(), func(i int) { out.Set(i, f(i)) })
	}
	if err != nil {
		t.Errorf("%s: %v", what, err)
		return
	}
	want := make([]int, points)
	for i := range want {
		want[i] = f(i)
	}
	graintest.Equal(t, out, grain.Wrap1(want))
}

// One closure is launched with each dynamic type in turn, and then with the first again.
func TestDynamicTypes(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		var c curve
		f := func(i int) int { return c.at(i) }
		for _, c = range []curve{
			line{3}, &line{4}, &offset{5}, (*offset)(nil),
			byValue{line{6}}, byPointer{1, &offset{7}}, &passed{line{8}}, clamped{&offset{9}, 20}, clamped{passed{line{2}}, 30},
			scaled[int8]{9}, scaled[float32]{1.5}, composed[line, curve]{line{2}, &offset{1}},
			line{-1},
		} {
			agrees(t, s, fmt.Sprintf("%T", c), f)
		}
	})
}

func TestPointeesAreReadAtEachLaunch(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		rows := &table{[]int{1, 2, 3}}
		var c curve = rows
		f := func(i int) int { return c.at(i) }
		agrees(t, s, "before", f)
		rows.rows = []int{9, 8, 7, 6}
		agrees(t, s, "after", f)
	})
}

func TestSliceOfInterfaces(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		terms := []curve{line{2}, nil, &offset{3}, scaled[int8]{5}}
		f := func(i int) (sum int) {
			for _, c := range terms {
				if c != nil {
					sum = 3*sum + c.at(i)
				}
			}
			return sum
		}
		agrees(t, s, "four terms", f)
		terms[0], terms[1] = nil, terms[2]
		agrees(t, s, "other types in the same slice", f)
		terms = nil
		agrees(t, s, "no terms", f)
	})
}

func TestTypeSwitchOfACapture(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		var c curve
		f := func(i int) int {
			switch c := c.(type) {
			case nil:
				return -1
			case line:
				return c.slope
			case *offset, scaled[int8]:
				return 100 + c.at(i)
			case bounded:
				return c.limit() - c.at(i)
			}
			return 0
		}
		for _, c = range []curve{nil, line{3}, &line{3}, scaled[int8]{2}, scaled[float32]{2}, clamped{line{1}, 9}} {
			agrees(t, s, fmt.Sprintf("%T", c), f)
		}
	})
}

type source[T any] interface{ get(i int) T }

type constant[T any] struct{ value T }

func (c constant[T]) get(int) T { return c.value }

func TestGenericInterface(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		var pairs source[[2]int] = constant[[2]int]{[2]int{4, 7}}
		agrees(t, s, "pairs", func(i int) int { return pairs.get(i)[i%2] })
	})
}

func TestFailures(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		const nilPointer = "nil pointer"
		for _, test := range []struct {
			c    curve
			want string
		}{{nil, nilPointer}, {(*table)(nil), nilPointer}, {passed{}, nilPointer}, {&offset{}, "interface conversion"}} {
			c := test.c
			_, err := grain.Reduce(s, grain.Range(0, points), grain.Sum[int](), func(i int) int { return c.at(i) + c.(line).slope })
			if e, ok := errors.AsType[*grain.KernelError](err); !ok || !strings.Contains(e.Reason, test.want) {
				t.Errorf("%T: got %v, want a KernelError with %q", c, err, test.want)
			}
		}
	})
}

package algo

import (
	"fmt"

	"github.com/grainhpc/grain"
)

// An operand is a view that was passed to an algorithm, with the name of its parameter.
type operand struct {
	name string
	grain.Window
	length int // of dimension 0, if it has one
}

func operandOf[V grain.View[T], T any](name string, v V) operand {
	o := operand{name: name, Window: grain.WindowOf(v)}
	if v.Rank() > 0 {
		o.length = v.Extent(0)
	}
	return o
}

func (o operand) String() string {
	if label := o.Label(); label != "" {
		return fmt.Sprintf("%s (view %q)", o.name, label)
	}
	return o.name
}

// opError returns an error of the algorithm op, which is also the label of its kernels.
func opError(op, format string, args ...any) error {
	return fmt.Errorf("%s: %s", op, fmt.Sprintf(format, args...))
}

func needFunc(op, name string, isNil bool) error {
	if isNil {
		return opError(op, "%s is nil", name)
	}
	return nil
}

func sameLength(op string, a, b operand) error {
	if a.length != b.length {
		return opError(op, "%v has length %d, but %v has length %d", a, a.length, b, b.length)
	}
	return nil
}

// needRoom is for a result whose length depends on the data.
func needRoom(op string, out operand, n int) error {
	if out.length < n {
		return opError(op, "%v has length %d, but there are %d results", out, out.length, n)
	}
	return nil
}

// apart returns an error if out shares memory with any of the others.
func apart(op string, out operand, others ...operand) error {
	for _, o := range others {
		if out.Overlaps(o.Window) {
			return opError(op, "%v overlaps %v", out, o)
		}
	}
	return nil
}

// elementwise checks an algorithm that reads element i of in before it writes element i of out, which may be the same.
func elementwise(op string, out, in operand) error {
	if err := sameLength(op, out, in); err != nil {
		return err
	}
	if out.Coincides(in.Window) {
		return nil
	}
	return apart(op, out, in)
}

// temporary returns n undefined elements from the pool of s, and the function that frees them after the queued work.
func temporary[T any](s *grain.Space, op string, n int) (v grain.View1[T], release func(), err error) {
	return grain.NewTemporary[T](s, op+" temporary", n)
}

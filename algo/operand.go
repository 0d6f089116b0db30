package algo

import (
	"fmt"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

// An operand is a view that was passed to an algorithm, with the name of its parameter.
type operand struct {
	name string
	strided.Window
}

func operandOf[V grain.View[T], T any](name string, v V) operand {
	return operand{name, strided.WindowOf(v)}
}

func (o operand) String() string {
	if label := o.Block.Name(); label != "" {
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
	if a.Shape[0] != b.Shape[0] {
		return opError(op, "%v has length %d, but %v has length %d", a, a.Shape[0], b, b.Shape[0])
	}
	return nil
}

// needRoom is for a result whose length depends on the data.
func needRoom(op string, out operand, n int) error {
	if out.Shape[0] < n {
		return opError(op, "%v has length %d, but there are %d results", out, out.Shape[0], n)
	}
	return nil
}

// apart returns an error if out shares memory with any of the others.
func apart(op string, out operand, others ...operand) error {
	for _, o := range others {
		if strided.Overlap(out.Window, o.Window) {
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
	if out.Data == in.Data && out.Size == in.Size && (out.Stride == in.Stride || out.Len() == 1) {
		return nil
	}
	return apart(op, out, in)
}

// temporary returns n undefined elements from the pool of s. The caller must discard them.
func temporary[T any](s *grain.Space, op string, n int) (grain.View1[T], error) {
	return grain.NewView1[T](s, op+" temporary", n, grain.NoInit)
}

// discard frees a temporary after the queued work. Unlike Free, it gives the memory back whatever other streams are doing.
func discard[V grain.View[T], T any](v V) { strided.WindowOf(v).Block.Discard() }

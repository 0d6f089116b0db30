package container

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/bridge"
	"github.com/grainhpc/grain/internal/machine"
	"github.com/grainhpc/grain/internal/strided"
)

const (
	// copyBudget is the most memory that the workers' copies of one target take. Past it, workers rarely meet
	// in one cache line, and summing the copies would cost more than atomics do unless each element gets many additions.
	copyBudget = 1 << 30
	// copyGap keeps two workers' copies off one pair of cache lines, which processors fetch together.
	copyGap = 128

	flushLabel = "container.Scatter.Flush"
)

// A scatter is the core of the scatters of every rank. Q has one more dimension than P.
type scatter[T grain.Number, P, Q strided.Point] struct {
	target  strided.Array[T, P]
	copies  strided.Array[T, Q] // by worker, then as the target is; zero unless private
	private bool
}

func newScatter[T grain.Number, P, Q strided.Point](s *grain.Space, target strided.Window) (scatter[T, P, Q], error) {
	copies, err := newCopies(s, target)
	if err != nil {
		return scatter[T, P, Q]{}, err
	}
	return scatter[T, P, Q]{strided.As[T, P](target), strided.As[T, Q](copies), copies.Block != nil}, nil
}

// newCopies returns a zeroed copy of target for each worker of s, or the zero window where atomics are to be used.
func newCopies(s *grain.Space, target strided.Window) (strided.Window, error) {
	label := target.Block.Name()
	probe, err := grain.NewView1[byte](s, label, 0)
	if err != nil {
		return strided.Window{}, err
	}
	defer probe.Free()
	if err := target.Block.Check(strided.BlockOf(probe).Arena); err != nil {
		return strided.Window{}, err
	}
	stream, _ := bridge.Streams(s)
	workers, pitch := s.Concurrency(), (target.Bytes()+2*copyGap-1)/copyGap*copyGap
	if !s.IsHost() || !stream.Compiled() || target.Bytes() == 0 || pitch > copyBudget/workers {
		return strided.Window{}, nil
	}
	bytes, err := grain.NewView1[byte](s, label, workers*pitch)
	if err != nil {
		return strided.Window{}, err
	}
	first, all := target.Packed(target.Left()), strided.WindowOf(bytes)
	first.Data, first.Block = all.Data, all.Block
	stream.Confine(all.Block, "its scatter was made for another space or stream: make one for each")
	return stacked(first, workers, pitch/target.Size), nil
}

// stacked returns n windows like w, each pitch elements after the last, as one with another dimension in front.
func stacked(w strided.Window, n, pitch int) strided.Window {
	w = w.Padded(w.Rank + 1)
	w.Shape[0], w.Stride[0] = n, pitch
	return w
}

// scatterAdd adds x to element i.
func scatterAdd[T grain.Number, P, Q strided.Point](s *scatter[T, P, Q], i P, x T) {
	if machine.Compiled() && !machine.OnDevice() && machine.Const(s.private) {
		shape, stride, offset := strided.Index[P](s.copies.Block, s.copies.Shape, s.copies.Stride, 0, machine.Worker())
		own := strided.Array[T, P]{Data: strided.Advance(s.copies.Data, offset), Block: s.copies.Block, Shape: shape, Stride: stride}
		*own.Ptr(i) += x
	} else {
		grain.AtomicFetchAdd(s.target.Ptr(i), x)
	}
}

// flush adds the copies, if there are any, to the target, and zeroes them in the same pass.
func flush[T grain.Number](s *grain.Space, target, copies strided.Window) error {
	if copies.Block == nil {
		return nil
	}
	workers, pitch := copies.Shape[0], copies.Stride[0]
	first := strided.NewWindow(copies.Data, copies.Block, copies.Size, copies.Shape[1:copies.Rank], copies.Stride[1:copies.Rank])
	if target, first = strided.Merge(target, first); target.Rank == 1 {
		to, from := strided.As[T, [1]int](target), strided.As[T, [2]int](stacked(first, workers, pitch))
		return grain.For(s, grain.Range(0, to.Shape[0]).Label(flushLabel), func(i int) { gather(to, from, [1]int{i}) })
	}
	to, from := strided.As[T, [6]int](target.Padded(6)), strided.As[T, [7]int](stacked(first.Padded(6), workers, pitch))
	return grain.For(s, grain.MDRange([6]int{}, to.Shape).Label(flushLabel), func(i [6]int) { gather(to, from, i) })
}

// gather is flush for element i.
func gather[T grain.Number, P [1]int | [6]int, Q [2]int | [7]int](target strided.Array[T, P], copies strided.Array[T, Q], i P) {
	var at Q
	for d := 0; d < len(i); d++ {
		at[d+1] = i[d]
	}
	sum := *target.Ptr(i)
	for worker := range copies.Shape[0] {
		at[0] = worker
		part := copies.Ptr(at)
		sum, *part = sum+*part, 0
	}
	*target.Ptr(i) = sum
}

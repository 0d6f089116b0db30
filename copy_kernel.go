package grain

import (
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/launch"
)

// The kernels of Copy and Fill. Their windows are not empty, and are in memory that the space reaches.
// Ranks 4 and 5 run as rank 6 with extents of 1, which keeps down the code in every program.

const (
	copyLabel = "grain.Copy"
	fillLabel = "grain.Fill"
)

// copyKernel copies between windows that do not overlap. It moves the widest words that they are aligned for,
// whatever the type of the elements, so that all types share a few kernels.
// But a device's recording moves elements of four bytes as they are, which is as quick there, so that it can fuse the copy.
func copyKernel(s *Space, dst, src strided.Window) error {
	asTheyAre := dst.Size == 4 && s.isRecorder && !s.info().Host
	return inPieces(dst, src, func(dst, src strided.Window) error {
		if dst.Flat() && src.Flat() { // one long element, which may hold wider words than the short ones do
			dst.Size, dst.Shape[0] = dst.Bytes(), 1
			src.Size, src.Shape[0] = dst.Size, 1
		}
		size, words := 1, copyWords[uint8]
		switch bits := uintptr(dst.Size) | uintptr(dst.Data) | uintptr(src.Data); {
		case bits%8 == 0 && !asTheyAre:
			size, words = 8, copyWords[uint64]
		case bits%4 == 0:
			size, words = 4, copyWords[uint32]
		case bits%2 == 0:
			size, words = 2, copyWords[uint16]
		}
		return inPieces(dst.Split(size), src.Split(size), func(dst, src strided.Window) error { return words(s, dst, src) })
	})
}

// inPieces calls f on merged parts of dst and src that cover them, and whose rank a range can have.
func inPieces(dst, src strided.Window, f func(dst, src strided.Window) error) error {
	dst, src = strided.Merge(dst, src)
	if dst.Rank <= launch.MaxRank {
		return f(dst, src)
	}
	shortest := 0
	for d := range dst.Rank {
		if dst.Shape[d] < dst.Shape[shortest] {
			shortest = d
		}
	}
	for i := range dst.Shape[shortest] {
		if err := inPieces(dst.At(shortest, i), src.At(shortest, i), f); err != nil {
			return err
		}
	}
	return nil
}

func copyWords[W any](s *Space, dst, src strided.Window) error {
	switch dst.Rank {
	case 1:
		to, from := View1[W]{strided.As[W, [1]int](dst)}, View1[W]{strided.As[W, [1]int](src)}
		return For(s, to.Range().Label(copyLabel), func(i int) {
			machine.Tell(machine.Verbatim, 0, 0)
			to.Set(i, from.At(i))
		})
	case 2:
		return copyPoints[W, [2]int](s, dst, src)
	case 3:
		return copyPoints[W, [3]int](s, dst, src)
	}
	return copyPoints[W, [6]int](s, dst.Padded(6), src.Padded(6))
}

func copyPoints[W any, P paddedPoint](s *Space, dst, src strided.Window) error {
	var origin P
	to, from := strided.As[W, P](dst), strided.As[W, P](src)
	return For(s, MDRange(origin, to.Shape).Label(copyLabel), func(p P) {
		machine.Tell(machine.Verbatim, 0, 0)
		strided.Set(to, p, strided.At(from, p))
	})
}

type paddedPoint interface{ [2]int | [3]int | [6]int }

// fillKernel fills a merged window whose rank a range can have.
func fillKernel[T any](s *Space, dst strided.Window, value T) error {
	switch dst.Rank {
	case 1:
		to := strided.As[T, [1]int](dst)
		return For(s, Range(0, to.Shape[0]).Label(fillLabel), func(i int) { strided.Set(to, [1]int{i}, value) })
	case 2:
		return fillPoints[T, [2]int](s, dst, value)
	case 3:
		return fillPoints[T, [3]int](s, dst, value)
	}
	return fillPoints[T, [6]int](s, dst.Padded(6), value)
}

func fillPoints[T any, P paddedPoint](s *Space, dst strided.Window, value T) error {
	to := strided.As[T, P](dst)
	return forFill(s, to.Shape, func(p P) { strided.Set(to, p, value) })
}

// forFill is the part of a fill that all types share.
//
//go:noinline
func forFill[P paddedPoint](s *Space, shape P, body func(P)) error {
	var origin P
	return For(s, MDRange(origin, shape).Label(fillLabel), body)
}

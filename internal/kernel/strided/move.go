package strided

import "unsafe"

// Move copies src to dst on the calling goroutine. They are host memory of one shape, and do not overlap.
func Move(dst, src Window) {
	if dst.Bytes() > 0 {
		dst, src = Merge(dst, src)
		move(&dst, &src, 0, dst.Data, src.Data)
	}
}

func move(dst, src *Window, d int, to, from unsafe.Pointer) {
	n, size := dst.Shape[d], dst.Size
	toStep, fromStep := dst.Stride[d]*size, src.Stride[d]*size
	switch {
	case d < dst.Rank-1:
		for i := range n {
			move(dst, src, d+1, unsafe.Add(to, i*toStep), unsafe.Add(from, i*fromStep))
		}
	case toStep == size && fromStep == size:
		MoveBytes(to, from, n*size)
	case size == 4:
		moveEach[[4]byte](to, from, toStep, fromStep, n)
	case size == 8:
		moveEach[[8]byte](to, from, toStep, fromStep, n)
	default:
		for i := range n {
			MoveBytes(unsafe.Add(to, i*toStep), unsafe.Add(from, i*fromStep), size)
		}
	}
}

// moveEach saves a call for each element of a common size.
func moveEach[T any](to, from unsafe.Pointer, toStep, fromStep, n int) {
	for i := range n {
		*(*T)(unsafe.Add(to, i*toStep)) = *(*T)(unsafe.Add(from, i*fromStep))
	}
}

// MoveBytes copies n bytes of host memory, which may overlap.
func MoveBytes(to, from unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(to), n), unsafe.Slice((*byte)(from), n))
}

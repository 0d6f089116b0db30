package capture

import "unsafe"

// Payload returns the size of the elements of the view or slice at p, without the gaps that its [Span] includes.
func (in *Shape) Payload(p unsafe.Pointer) int {
	span := in.Span(p, false)
	if in.Kind != ViewData || span.Bytes == 0 {
		return span.Bytes
	}
	n := in.Size
	for d := range in.Rank {
		n *= viewAt(p, in.Rank).extent(d)
	}
	return n
}

// Pitches returns the strides, in bytes, of the dimensions of the view at p that have several elements.
func (in *Shape) Pitches(p unsafe.Pointer) (pitches []int) {
	for d := range in.Rank {
		if v := viewAt(p, in.Rank); v.extent(d) > 1 && v.stride(d)*in.Size > 0 {
			pitches = append(pitches, v.stride(d)*in.Size)
		}
	}
	return pitches
}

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

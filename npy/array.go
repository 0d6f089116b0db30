package npy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

// An array is one whose header has been accepted, and whose data are known to be there.
type array struct {
	element element // of the view
	shape   shape   // of the view
	layout  grain.Layout
	stored  dtype // of the file's items
	convert converter
	data    io.Reader
}

func open(src source, t reflect.Type, want demand) (*array, error) {
	e, typeErr := elementOf(t)
	h, err := readHeader(src)
	if err := cmp.Or(typeErr, err); err != nil {
		return nil, err
	}
	a := &array{element: e, stored: h.dtype, data: src}
	if a.convert, err = converterFor(e.item, h.dtype); err != nil {
		return nil, fmt.Errorf("the dtype %.200s cannot be loaded as %v: %w", h.dtype, t, err)
	}
	if h.dtype.size == 0 && e.size > 0 { // then no data would vouch for the shape
		return nil, fmt.Errorf("the dtype %.200s takes no memory, but %v does", h.dtype, t)
	}
	if a.shape, err = want.viewShape(h.shape, t, e.shape); err != nil {
		return nil, err
	}
	if h.fortran {
		a.layout = grain.LayoutLeft
	}
	size, err := h.shape.bytes(h.dtype.size)
	if err != nil {
		return nil, err
	}
	present := src.size - h.size
	if src.size == unknown {
		if a.data, present, err = buffer(src, size); err != nil {
			return nil, cutShort(err, "in the data")
		}
	}
	if present < size {
		return nil, cutShort(io.EOF, fmt.Sprintf("at %d bytes of data, of the %d that the shape %.200s needs", present, size, h.shape))
	}
	return a, nil
}

// buffer reads up to size bytes, into pieces that grow as the bytes arrive, and returns them and their number.
func buffer(r io.Reader, size int) (data io.Reader, present int, err error) {
	const firstPiece, largestPiece = 1 << 16, 1 << 26
	var pieces []io.Reader
	for present < size && err == nil {
		// A small compressed file can hold terabytes, and Go cannot recover from an allocation that fails.
		if present >= largestPiece && size-present > sysinfo.Room() {
			return nil, 0, fmt.Errorf("%w: the array's %d bytes do not fit on the host", grain.ErrOutOfMemory, size)
		}
		piece := make([]byte, min(max(present, firstPiece), largestPiece, size-present))
		var n int
		n, err = io.ReadFull(r, piece)
		pieces, present = append(pieces, bytes.NewReader(piece[:n])), present+n
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return io.MultiReader(pieces...), present, err
}

// viewShape returns the shape of a file without the inner dimensions, which are within an element of type t.
func (want demand) viewShape(whole shape, t reflect.Type, inner shape) (shape, error) {
	rank := len(whole) - len(inner)
	switch {
	case rank < 0 || !slices.Equal(whole[rank:], inner):
		return nil, fmt.Errorf("the shape is %.200s, but must end in %s for elements of %v", whole, inner, t)
	case want.shape != nil && !slices.Equal(whole[:rank], want.shape):
		return nil, fmt.Errorf("the shape is %.200s, but the view needs %s", whole, slices.Concat(want.shape, inner))
	case want.rank != unknown && rank != want.rank:
		return nil, fmt.Errorf("the shape is %.200s, but a View%d[%v] needs rank %d", whole, want.rank, t, want.rank+len(inner))
	}
	return whole[:rank], nil
}

// read fills the memory of a view of the array's shape and layout.
func (a *array) read(memory []byte) error {
	e := a.element
	scattered := a.layout == grain.LayoutLeft && e.items() > 1
	switch {
	case len(memory) == 0:
		return nil
	case !scattered && e.item.code == a.stored.code && e.item.kind != structKind && e.item.kind != boolKind:
		_, err := io.ReadFull(a.data, memory)
		return cutShort(err, "in the data")
	}
	clear(memory)
	if !scattered {
		return a.readItems(series{memory, e.item.size}, len(memory)/e.item.size)
	}
	// In Fortran order, the file has the first item of every element, then the second of every element, and so on.
	for k := range e.items() {
		if err := a.readItems(series{memory[e.shape.rowMajor(k)*e.item.size:], e.size}, len(memory)/e.size); err != nil {
			return err
		}
	}
	return nil
}

// readItems converts the next n items, in batches that stay in the cache while each field is taken from them.
func (a *array) readItems(dst series, n int) error {
	const batchBytes = 1 << 16
	size := a.stored.size
	batch := min(max(batchBytes/size, 1), n)
	raw := make([]byte, batch*size)
	for done := 0; done < n; done += batch {
		count := min(batch, n-done)
		if _, err := io.ReadFull(a.data, raw[:count*size]); err != nil {
			return cutShort(err, "in the data")
		}
		a.convert(dst.from(done*dst.stride), series{raw, size}, count)
	}
	return nil
}

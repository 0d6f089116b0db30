package npy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/strided"
)

// Load returns the array of a file as a new view on s, labelled with the file's name.
// V gives the type and rank that it must have, as in Load[grain.View2[float64]], or with [grain.View] the type alone.
//
// The file's size is checked before any memory is allocated. The error for one that is cut short wraps [io.ErrUnexpectedEOF].
func Load[V grain.View[T], T any](s *grain.Space, path string) (V, error) {
	return loadFile[V](s, path, demandOf[V]())
}

// LoadInto copies the array of a file to dst, which must have its shape, and may have any layout and strides.
// If the file is refused, dst is left as it was.
func LoadInto[V grain.View[T], T any](s *grain.Space, dst V, path string) error {
	shape := strided.WindowOf(dst).Extents()
	src, err := loadFile[grain.View[T]](s, path, demand{len(shape), shape})
	if err != nil {
		return err
	}
	defer src.Free()
	return failed(path, grain.Copy(s, grain.View[T](dst), src))
}

// Read is [Load] from a reader, such as a member of an .npz archive. It reads one array, and nothing past it.
// It takes memory in proportion to the bytes that arrive, whatever the header claims.
func Read[V grain.View[T], T any](s *grain.Space, label string, r io.Reader) (V, error) {
	return load[V](s, label, source{r, label, unknown}, demandOf[V]())
}

const unknown = -1

// A source is where an array comes from.
type source struct {
	io.Reader
	name string
	size int // in bytes, or unknown
}

// A demand is what the caller needs of the view's shape.
type demand struct {
	rank  int   // or unknown
	shape []int // or nil
}

func demandOf[V interface{ Rank() int }]() demand {
	var v V
	if reflect.TypeFor[V]().Kind() != reflect.Struct {
		return demand{rank: unknown}
	}
	return demand{rank: v.Rank()}
}

func loadFile[V grain.View[T], T any](s *grain.Space, path string, want demand) (v V, err error) {
	f, err := os.Open(path)
	if err != nil {
		return v, failed("", err)
	}
	defer f.Close()
	src := source{f, path, unknown}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		src.size = int(info.Size())
	}
	return load[V](s, filepath.Base(path), src, want)
}

func load[V grain.View[T], T any](s *grain.Space, label string, src source, want demand) (v V, err error) {
	a, err := open(src, reflect.TypeFor[T](), want)
	if err != nil {
		return v, failed(src.name, err)
	}
	view, err := newView[T](s, label, a.shape, a.layout)
	if err != nil {
		return v, failed(src.name, err)
	}
	if v, ok := view.(V); !ok {
		err = fmt.Errorf("%v is not a view type", reflect.TypeFor[V]())
	} else if err = fill(s, view, a); err == nil {
		return v, nil
	}
	view.Free()
	return v, failed(src.name, err)
}

func fill[T any](s *grain.Space, view grain.View[T], a *array) error {
	if s.IsHost() {
		return a.read(strided.WindowOf(view))
	}
	staged, err := newView[T](s, view.Label(), a.shape, a.layout, grain.Pinned)
	if err != nil {
		return err
	}
	defer staged.Free()
	if err := a.read(strided.WindowOf(staged)); err != nil {
		return err
	}
	return grain.Copy(s, view, staged)
}

// An array is one whose header has been accepted, and whose data are known to be there.
type array struct {
	element element
	shape   []int // of the view
	layout  grain.Layout
	swapped bool
	data    io.Reader
}

func open(src source, t reflect.Type, want demand) (*array, error) {
	e, typeErr := elementOf(t)
	h, err := readHeader(src)
	if err := cmp.Or(typeErr, err); err != nil {
		return nil, err
	}
	a := &array{element: e, data: src}
	if a.swapped, err = e.match(h.dtype); err != nil {
		return nil, err
	}
	if a.shape, err = want.viewShape(h, e); err != nil {
		return nil, err
	}
	if h.fortran {
		a.layout = grain.LayoutLeft
	}
	size, err := h.dataSize(int(e.item.Size()))
	if err != nil {
		return nil, err
	}
	present := src.size - h.size
	if src.size == unknown {
		data, err := io.ReadAll(io.LimitReader(src, int64(size)))
		if err != nil {
			return nil, cutShort(err, "in the data")
		}
		a.data, present = bytes.NewReader(data), len(data)
	}
	if present < size {
		return nil, cutShort(io.EOF, fmt.Sprintf("at %d bytes of data, of the %d that the shape %.200s needs", present, size, tuple(h.shape)))
	}
	return a, nil
}

// viewShape returns the shape of h without the dimensions that are within an element.
func (want demand) viewShape(h header, e element) ([]int, error) {
	rank := len(h.shape) - len(e.shape)
	switch {
	case rank < 0 || !slices.Equal(h.shape[rank:], e.shape):
		return nil, fmt.Errorf("the shape is %.200s, but must end in %s for elements of %v", tuple(h.shape), tuple(e.shape), e.typ)
	case want.shape != nil && !slices.Equal(h.shape[:rank], want.shape):
		return nil, fmt.Errorf("the shape is %.200s, but the view needs %s", tuple(h.shape), tuple(slices.Concat(want.shape, e.shape)))
	case want.rank != unknown && rank != want.rank:
		return nil, fmt.Errorf("the shape is %.200s, but a View%d[%v] needs rank %d", tuple(h.shape), want.rank, e.typ, want.rank+len(e.shape))
	case h.fortran && e.shape != nil:
		return nil, errors.New("the array is in Fortran order, which scatters an element that is an array: read it as a view of a higher rank")
	}
	return h.shape[:rank], nil
}

// read fills a host window of the array's shape and layout.
func (a *array) read(w strided.Window) error {
	data := bytesOf(w)
	if _, err := io.ReadFull(a.data, data); err != nil {
		return cutShort(err, "in the data")
	}
	a.element.decode(data, a.swapped)
	return nil
}

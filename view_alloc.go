package grain

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/host"
	"github.com/grainhpc/grain/internal/memory"
	"github.com/grainhpc/grain/internal/strided"
)

// Upload returns a new view on s that holds a copy of data, which the caller may then reuse.
func Upload[T any](s *Space, label string, data []T) (View1[T], error) {
	v, err := NewView1[T](s, label, len(data), NoInit)
	if err != nil {
		return View1[T]{}, err
	}
	if err := Copy(s, v, Wrap1(data)); err != nil {
		v.a.Block.Discard()
		return View1[T]{}, err
	}
	return v, nil
}

// newArray is NewViewN for every rank.
func newArray[T any, P strided.Point](s *Space, label string, shape P, opts []ViewOption) (strided.Array[T, P], error) {
	if err := checkElement[T](); err != nil {
		return strided.Array[T, P]{}, viewError(label, err)
	}
	w, err := newWindow(s, label, strided.Array[T, P]{Shape: shape}.Window(), opts)
	return result[T, P](w, err)
}

// result gives a window its type back, or returns the zero array with err.
func result[T any, P strided.Point](w strided.Window, err error) (strided.Array[T, P], error) {
	if err != nil {
		return strided.Array[T, P]{}, err
	}
	return strided.As[T, P](w), nil
}

func viewError(label string, err error) error {
	return fmt.Errorf("grain: %s: %w", describe(label), err)
}

func checkElement[T any]() error {
	if t := reflect.TypeFor[T](); hasPointers(t) {
		return fmt.Errorf("the element type %v holds pointers", t)
	}
	return nil
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if hasPointers(f.Type) {
				return true
			}
		}
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.Map, reflect.Pointer, reflect.Slice, reflect.String, reflect.UnsafePointer:
		return true
	}
	return false
}

// checkShape returns an error unless w's extents are valid, and its size and strides fit in an int.
func checkShape(w strided.Window) error {
	room := math.MaxInt
	for d, n := range w.Extents() {
		if n < 0 {
			return fmt.Errorf("extent %d of dimension %d is negative", n, d)
		}
		room /= max(n, 1)
	}
	if room == 0 || w.Len() > 0 && room < w.Size {
		return fmt.Errorf("the size of %v elements of %d bytes overflows", w.Extents(), w.Size)
	}
	return nil
}

// newWindow allocates a dense window on s, with the shape and element size of like.
func newWindow(s *Space, label string, like strided.Window, opts []ViewOption) (strided.Window, error) {
	if slices.Contains(opts, nil) {
		return like, viewError(label, errors.New("an option is nil"))
	}
	o := gatherOptions(opts)
	if o.layout != LayoutRight && o.layout != LayoutLeft {
		return like, viewError(label, fmt.Errorf("%v is not a layout", o.layout))
	}
	if err := checkShape(like); err != nil {
		return like, viewError(label, err)
	}
	w := like.Packed(o.layout == LayoutLeft)
	if err := s.allocate(&w, label, o.flags); err != nil {
		return like, err
	}
	w.Block.Left = o.layout == LayoutLeft
	return w, nil
}

// allocate gives w, which is contiguous, new memory on s.
func (s *Space) allocate(w *strided.Window, label string, flags viewFlag) (err error) {
	if err := s.begin(); err != nil {
		return err
	}
	defer s.stream.End()
	n := w.Bytes()
	w.Block, w.Data, err = s.device.arena.Alloc(label, n, flags&Pinned != 0)
	if err != nil {
		return viewError(label, err)
	}
	w.Block.Owner = s
	switch {
	case flags&NoInit != 0 || n == 0:
	case w.Block.Pinned(): // host code may read it before the queue gets this far
		clear(unsafe.Slice((*byte)(w.Data), n))
	default:
		err = s.stream.Zero(w.Data, n)
	}
	runtime.KeepAlive(w.Block)
	return err
}

// heap is the host, as a source of memory that no space owns. Unlike make, it reports a size that does not fit.
var heap = sync.OnceValues(func() (backend.Device, error) { return host.Open("serial", 1, false) })

// newHostWindow allocates a dense window that belongs to no space, with undefined contents and the shape and element size of like.
func newHostWindow(label string, like strided.Window, left bool) (strided.Window, error) {
	d, err := heap()
	if err != nil {
		return like, err
	}
	w := like.Packed(left)
	if w.Block, w.Data, err = memory.Unowned(d, label, w.Bytes()); err != nil {
		return like, viewError(label, err)
	}
	w.Block.Left = left
	return w, nil
}

// resize is ViewN.Resize for every rank.
func resize[T any, P strided.Point](a strided.Array[T, P], shape P) (strided.Array[T, P], error) {
	if err := checkElement[T](); err != nil { // a zero view can have any type
		return strided.Array[T, P]{}, viewError(a.Block.Name(), err)
	}
	w, err := resizeWindow(a.Window(), strided.Array[T, P]{Shape: shape}.Window())
	return result[T, P](w, err)
}

func resizeWindow(old, like strided.Window) (w strided.Window, err error) {
	label := old.Block.Name()
	if err := usable(old); err != nil {
		return w, err
	}
	if err := checkShape(like); err != nil {
		return w, viewError(label, err)
	}
	s := home(old.Block)
	if s != nil {
		opts := []ViewOption{LayoutRight}
		if old.Left() {
			opts[0] = LayoutLeft
		}
		if old.Block.Pinned() {
			opts = append(opts, Pinned)
		}
		w, err = newWindow(s, label, like, opts)
	} else if w, err = newHostWindow(label, like, old.Left()); err == nil {
		clear(unsafe.Slice((*byte)(w.Data), w.Bytes()))
	}
	if err != nil {
		return w, err
	}
	common := w
	for d := range w.Rank {
		common.Shape[d] = min(w.Shape[d], old.Shape[d])
	}
	old.Shape = common.Shape
	if err = copyAtHome(common, old); err != nil {
		w.Block.Discard()
	}
	return w, err
}

package grain

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/internal/sealed"
)

// A Window is a view whose rank and element type are known only at run time. It is for the host code of libraries, which
// check and rearrange views of any kind with it, and are compiled once rather than for each.
type Window struct{ sealedWindow }

type sealedWindow = sealed.Value[strided.Window]

// WindowOf returns the window on the elements of v.
func WindowOf[V View[T], T any](v V) Window { return Window{sealed.Seal(v.window())} }

func (w *Window) core() *strided.Window { return sealed.Inside(&w.sealedWindow) }

// Label returns the name that the view was made with.
func (w Window) Label() string { return w.core().Block.Name() }

// Shape returns the extents, one for each dimension.
func (w Window) Shape() []int { return slices.Clone(w.core().Shape[:w.core().Rank]) }

// Strides returns the distance, in elements, between neighbours in each dimension.
func (w Window) Strides() []int { return slices.Clone(w.core().Stride[:w.core().Rank]) }

// Overlaps reports whether two windows share a byte. Those that interleave, as two columns of a matrix do, do not.
// For the rare strides that would take long to settle, it reports true.
func (w Window) Overlaps(other Window) bool { return strided.Overlap(*w.core(), *other.core()) }

// Coincides reports whether two windows have one shape, and the same bytes at each index.
// A kernel whose points each read an index of one and write it in the other is then safe, although they overlap.
func (w Window) Coincides(other Window) bool {
	a, b := w.core(), other.core()
	if a.Data != b.Data || a.Size != b.Size || a.Rank != b.Rank || a.Shape != b.Shape {
		return false
	}
	for d, n := range a.Shape[:a.Rank] {
		if n > 1 && a.Stride[d] != b.Stride[d] {
			return false
		}
	}
	return true
}

// Home returns the space that works on w when the caller names none, as Download does: the one that the view was made on or,
// if that is a stream that has been closed, the one that [Open] returned. It is nil for host memory that no space made.
// The error says that the memory is gone, or that the caller is inside [Record], where no launch has run yet.
func (w Window) Home() (*Space, error) {
	return home(w.core().Block), cmp.Or(usable(*w.core()), outsideRecord())
}

// CheckAccess returns the error that a launch on s would, if s is closed or its kernels may not touch one of the windows.
// A library calls it before the first of several launches, so that it does not fail half way.
func (s *Space) CheckAccess(windows ...Window) error {
	err := s.ready()
	for i := 0; i < len(windows) && err == nil; i++ {
		err = windows[i].core().Block.Check(s.device.arena)
	}
	return err
}

// ViewOf returns a view of type V on the memory of w, with any rank and element type. It shares the elements.
// Its first element is offset bytes after that of w, and its strides count its own elements.
//
//	pairs, err := grain.ViewOf[grain.View2[float64]](grain.WindowOf(z), 0, []int{z.Len(), 2}, []int{2, 1}) // z is a View1[complex128]
//
// It is an error if an element would be misaligned, or outside the bytes from the first of w to its last, or if the strides
// are negative or do not nest, so that two indices could share an element. Gaps in w count as its memory.
func ViewOf[V View[T], T any](w Window, offset int, shape, strides []int) (v V, err error) {
	result, err := restride(*w.core(), reflect.TypeFor[V](), (*T)(nil), offset, shape, strides)
	if err != nil {
		return v, viewError(w.Label(), err)
	}
	setView(unsafe.Pointer(&v), result)
	return v, nil
}

func restride(from strided.Window, view reflect.Type, e element, offset int, shape, strides []int) (w strided.Window, err error) {
	elem := typeOf(e)
	if err := checkViewType(view, elem, shape); err != nil {
		return w, err
	}
	if len(strides) != len(shape) || len(strides) > 0 && slices.Min(strides) < 0 {
		return w, fmt.Errorf("the shape %v cannot have the strides %v", shape, strides)
	}
	w = strided.NewWindow(from.Data, from.Block, int(elem.Size()), shape, strides)
	if err := checkShape(w); err != nil || w.Bytes() == 0 {
		return w, err
	}
	room := 0
	if from.Data != nil && from.Bytes() > 0 {
		room = from.Span()
	}
	outside := func() error {
		return fmt.Errorf("the shape %v with strides %v, of %v from byte %d, is not within its %d bytes", shape, strides, elem, offset, room)
	}
	if offset < 0 || offset > room-w.Size {
		return w, outside()
	}
	order := []int{0, 1, 2, 3, 4, 5, 6, 7}[:w.Rank]
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(w.Stride[a], w.Stride[b]) })
	last, most := 0, (room-offset)/w.Size-1 // the furthest element that the shorter strides reach, and that there is room for
	for _, d := range order {
		switch steps := w.Shape[d] - 1; {
		case steps == 0:
		case w.Stride[d] <= last:
			return w, fmt.Errorf("the strides %v of the shape %v do not nest", strides, shape)
		case w.Stride[d] > (most-last)/steps:
			return w, outside()
		default:
			last += steps * w.Stride[d]
		}
	}
	if w.Data = unsafe.Add(from.Data, offset); uintptr(w.Data)%uintptr(elem.Align()) != 0 {
		return w, fmt.Errorf("byte %d is not aligned to the %d bytes of %v", offset, elem.Align(), elem)
	}
	return w, nil
}

// checkViewType returns an error unless view is the view type of the shape's rank, and can hold elem.
func checkViewType(view, elem reflect.Type, shape []int) error {
	if view.Kind() != reflect.Struct || view.PkgPath() != reflect.TypeFor[Space]().PkgPath() {
		return fmt.Errorf("%v is not one of View0 to View8", view)
	}
	if err := strided.CheckElement(elem); err != nil {
		return err
	}
	if rank := reflect.Zero(view).Interface().(windowed).window().Rank; len(shape) != rank {
		return fmt.Errorf("the shape %v is not of rank %d", shape, rank)
	}
	return nil
}

// setView stores w in the view of its rank at v. A type switch would compile all nine ranks for each type of element.
func setView(v unsafe.Pointer, w strided.Window) {
	head := (*struct {
		data  unsafe.Pointer
		block *memory.Block
	})(v)
	head.data, head.block = w.Data, w.Block
	if w.Rank > 0 {
		dims := unsafe.Slice((*int)(unsafe.Add(v, unsafe.Sizeof(*head))), 2*w.Rank)
		copy(dims, w.Extents())
		copy(dims[w.Rank:], w.Stride[:])
	}
}

package grain

import (
	"cmp"

	"github.com/grainhpc/grain/internal/bridge"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/stream"
)

func init() {
	bridge.Home = func(w strided.Window) (any, error) { return home(w.Block), cmp.Or(usable(w), outsideRecord()) }
	bridge.Copy = func(s any, dst, src strided.Window) error { return copyWindow(s.(*Space), dst, src) }
	bridge.Heap = func(label string, n int) (strided.Window, error) {
		return newHostWindow(label, strided.NewWindow(nil, nil, 1, []int{n}, nil), false)
	}
	bridge.Streams = func(s any) (own, root *stream.Stream) { return s.(*Space).stream, s.(*Space).device.root.stream }
	bridge.Target = func(s any) *target.Target { return &s.(*Space).info().Target }
	bridge.Records = func(s any) bool { return s.(*Space).opened() && s.(*Space).records }
	bridge.Temporary = func(s any, label string, size, n int) (strided.Window, func(), error) {
		return s.(*Space).temporary(label, size, n)
	}
	bridge.Reducer = func(r any) (any, error) { return r.(interface{ inside() (any, error) }).inside() }
}

func (r *Reducer[T]) inside() (any, error) { return &r.r, r.check("") }

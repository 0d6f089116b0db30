package record

import (
	"fmt"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/run/memory"
)

// A variable is Go's memory that a recording's kernels read and write through a view.
// A device has a copy, which each replay sends first and fetches last.
type variable struct {
	home  extent
	block *memory.Block
	data  unsafe.Pointer // of the view
	first string         // the bytes that it had when it was first asked for
}

func (e extent) bytes() []byte { return unsafe.Slice((*byte)(e.p), e.n) }

func (e extent) overlaps(f extent) bool {
	a, b := span(e.p, e.n, false), span(f.p, f.n, false)
	return max(a.lo, b.lo) < min(a.hi, b.hi)
}

// Variable returns the block and the element of a view that stands for the n bytes at p. They are the same each time.
func (r *Recorder) Variable(label string, p unsafe.Pointer, n int) (_ *memory.Block, data unsafe.Pointer, err error) {
	home := extent{p, n}
	if i, ok := r.homes[home]; ok {
		v := &r.variables[i]
		return v.block, v.data, v.unchanged()
	}
	for i := range r.variables { // A device would have two copies of what they share.
		if v := &r.variables[i]; v.home.overlaps(home) {
			return nil, nil, fmt.Errorf("grain: the recorded variable %q overlaps %q: record the one that holds the other", label, v.block.Label)
		}
	}
	v := variable{home: home, block: &memory.Block{Label: label, Host: true}, data: p, first: string(home.bytes())}
	if !r.stream.Info.Host {
		if v.block, v.data, err = r.stream.Alloc(label, n, false); err != nil {
			return nil, nil, err
		}
	}
	r.homes[home], r.variables = len(r.variables), append(r.variables, v)
	r.written[home] = struct{}{}
	r.adopt(v.block)
	r.owned = append(r.owned, v.block)
	return v.block, v.data, nil
}

// unchanged returns an error if host code has changed v during the recording, which no replay would do again.
func (v *variable) unchanged() error {
	if string(v.home.bytes()) != v.first {
		return fmt.Errorf("grain: host code changed the %s inside Record, which a replay would not do: change it between replays", v.block.Label)
	}
	return nil
}

// moveVariables sends them to a device, or waits for that and fetches them.
func (r *Recording) moveVariables(dir backend.Direction) error {
	for i := 0; i < len(r.variables) && !r.stream.Info.Host; i++ {
		v := &r.variables[i]
		dst, src := v.data, v.home.p
		if dir == backend.ToHost {
			dst, src = src, dst
		}
		if err := r.stream.Queue.Copy(dst, src, v.home.n, dir); err != nil {
			return err
		}
	}
	return nil
}

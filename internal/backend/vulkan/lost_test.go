//go:build linux && (amd64 || arm64) && !grain_nodl

package vulkan

import (
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/backend/vulkan/vk"
)

// replace has a command do something else until the test ends.
func replace(t *testing.T, c *vk.Command, with any) {
	real := c.Func
	c.Func = ffi.Func(purego.NewCallback(with))
	t.Cleanup(func() { c.Func = real })
}

func TestALostDeviceIsAnError(t *testing.T) {
	lost := func() int32 { return vk.ErrorDeviceLost }
	dropped := func() int32 { return 0 } // the work never runs, so only noticing the loss can end a wait
	for name, lose := range map[string]func(t *testing.T){
		"in a submission": func(t *testing.T) { replace(t, vk.QueueSubmit2, lost) },
		"in a wait": func(t *testing.T) {
			replace(t, vk.QueueSubmit2, dropped)
			replace(t, vk.WaitSemaphores, lost)
		},
		"by the greatest value": func(t *testing.T) {
			replace(t, vk.QueueSubmit2, dropped)
			replace(t, vk.WaitSemaphores, dropped)
			replace(t, vk.GetSemaphoreCounterValue, func(_, _ uintptr, value *uint64) int32 {
				*value = 1<<64 - 1
				return 0
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			k, p, other := r.step(), r.zeroed(4*smallWords), r.newQueue()
			g, err := r.q.Graph([]backend.Step{{Zero: p, Bytes: 4}}, nil)
			must(t, err)
			must(t, r.q.Wait())
			lose(t)
			r.q.Launch(k, small, stepArgs(p, 1)) // which may notice already
			const want = "vulkan:0 is lost"
			wantError(t, r.q.Wait(), want)
			_, allocating := r.Alloc(8)
			_, opening := r.NewQueue()
			for _, err := range []error{
				allocating, opening, g.Launch(), other.Launch(k, small, stepArgs(p, 1)), other.After(r.q), other.Zero(p, 4),
				other.Copy(unsafe.Pointer(new(uint32)), p, 4, backend.ToHost), other.Wait(), other.Close(), r.Close(),
			} {
				wantError(t, err, want)
			}
		})
	}
}

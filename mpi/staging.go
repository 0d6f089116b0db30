package mpi

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/ffi"
	"github.com/grainhpc/grain/internal/kernel/strided"
	"github.com/grainhpc/grain/internal/run/heap"
	"github.com/grainhpc/grain/internal/run/memory"
	"github.com/grainhpc/grain/mpi/internal/post"
)

// A place is a kind of memory for a stage.
type place int

const (
	onHeap place = iota
	pinned
	onDevice
)

// A mode says which devices' addresses MPI is given.
type mode int

const (
	noDevice mode = iota
	cudaOnly
	cudaAndOpenMP
)

func chooseMode(readsCUDA bool) (mode, error) {
	switch setting := os.Getenv("GRAIN_MPI_DEVICE"); {
	case setting == "direct":
		return cudaAndOpenMP, nil
	case setting == "" && readsCUDA:
		return cudaOnly, nil
	case setting == "" || setting == "staged":
		return noDevice, nil
	default:
		return noDevice, fmt.Errorf("GRAIN_MPI_DEVICE=%q is neither direct nor staged", setting)
	}
}

const (
	stageLabel = "mpi stage"

	// Pinning takes far longer than a copy, so the host's stages are kept for reuse, up to these limits.
	maxIdle      = 256
	maxIdleBytes = 512 << 20
)

// staging decides where views travel, and keeps the stages.
type staging struct {
	mode mode

	mu        sync.Mutex
	gpu       string           // the one whose context MPI has
	idle      []strided.Window // the latest last
	idleBytes int
}

// A contextDevice is a device whose addresses mean something only in its context.
type contextDevice interface {
	LendContext() (context uintptr, makeCurrent ffi.Func, err error)
}

// An offloader is a device whose addresses the OpenMP run time knows.
type offloader interface{ Offloads() }

// addresses reports whether MPI can be given the addresses of d. It serves one NVIDIA GPU in a process, the first.
func (s *staging) addresses(d backend.Device, box *post.Box) bool {
	gpu, isCUDA := d.(contextDevice)
	if s.mode == noDevice || !isCUDA {
		_, offloads := d.(offloader)
		return s.mode == cudaAndOpenMP && offloads
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gpu == "" {
		if context, makeCurrent, err := gpu.LendContext(); err == nil { // else the staging copy meets the error
			box.UseContext(context, makeCurrent)
			s.gpu = d.Info().Name
		}
	}
	return s.gpu == d.Info().Name
}

// stage makes p travel in other memory than its view's.
func (s *staging) stage(p *parcel, where place) (err error) {
	if where == pinned && p.view.Block.Arena.Device.Info().Unmapped { // it has no such memory
		where = onHeap
	}
	n := p.buffer.Bytes
	var v grain.View1[byte]
	switch where {
	case onHeap:
		if p.stage = s.reuse(nil, n); !p.staged() {
			p.stage, err = heap.Bytes(stageLabel, n)
		}
	case pinned:
		if p.stage = s.reuse(p.view.Block.Arena, n); !p.staged() {
			v, err = grain.NewView1[byte](p.device, stageLabel, n, grain.Pinned)
			p.stage = windowOf(v)
		}
	case onDevice:
		// The device has a pool of its own, whose memory may still be in use by queued work.
		if v, err = grain.NewView1[byte](p.device, stageLabel, n, grain.NoInit); err == nil {
			p.stage, err = windowOf(v), p.device.Fence()
		}
	}
	err = cmp.Or(err, p.hold.End())
	p.buffer.Data, p.hold = p.stage.Data, p.stage.Block.Hold()
	return err
}

// reuse takes an idle stage of about n bytes that is pinned for a, or with no arena is on the heap.
func (s *staging) reuse(a *memory.Arena, n int) strided.Window {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := len(s.idle) - 1; i >= 0; i-- {
		if w := &s.idle[i]; w.Block.Arena == a && n <= w.Shape[0] && w.Shape[0]/2 <= n {
			return s.take(i)
		}
	}
	return strided.Window{}
}

func (s *staging) take(i int) strided.Window {
	w := s.idle[i]
	s.idle, s.idleBytes = slices.Delete(s.idle, i, i+1), s.idleBytes-w.Shape[0]
	return w
}

// release lets go of the memory that p travelled in.
func (s *staging) release(p *parcel) error {
	if p.staged() {
		s.retire(p.stage)
	}
	return p.hold.End()
}

// retire keeps a stage for reuse, or frees it.
func (s *staging) retire(stage strided.Window) {
	if !stage.Block.Host || stage.Shape[0] > maxIdleBytes {
		stage.Block.Discard()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle, s.idleBytes = append(s.idle, stage), s.idleBytes+stage.Shape[0]
	for len(s.idle) > maxIdle || s.idleBytes > maxIdleBytes {
		s.take(0).Block.Discard()
	}
}

// Package ptxsim is a GPU for tests on a machine that has none. It interprets the PTX that grain generates, and no other.
//
// Importing it adds the space "simulated", or "simulated:N" with the seed N, which plans launches as an sm_90 with two multiprocessors would.
// It is stricter than a GPU. A launch returns an error if a thread reads a register that it has not set, makes an access that is
// misaligned or outside its memory, or waits for ever; or if the launch writes bytes that it also reads with ld.global.nc.
// New memory holds junk. The groups of a launch, and the steps of a graph, run in a random order among those that are allowed.
//
// The spaces [Unfair], [Small] and [Minimal] lack features. They suspend one group of a launch at a barrier until all others have ended,
// and return an error if the threads of a group do not all reach the same barrier, unless one has failed.
//
// It does not model time, the limit on registers or a weak order of memory, and its queues never run side by side.
package ptxsim

import (
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/backend/registry"
	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/sealed"
)

// Kind is the name of the space.
const Kind = "simulated"

func init() {
	for i, m := range models {
		registry.Add(m.kind, "the seed", func(seed int) (backend.Device, error) { return newDevice(i, seed) })
	}
}

// Open returns a simulated space that only the test uses, and that lasts as long. It skips the test if kernels are not compiled.
func Open(t testing.TB) *grain.Space {
	t.Helper()
	return OpenKind(t, Kind)
}

// OpenKind is [Open] for any of the package's spaces.
func OpenKind(t testing.TB, name string) *grain.Space {
	t.Helper()
	if !abi.Enabled() {
		t.Skip(registry.HowToBuild)
	}
	s, err := grain.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("closing %s: %v", s.Name(), err)
		}
	})
	return s
}

// Counts say what kernels have done. Copies and the clearing of memory are not kernels.
type Counts struct {
	Launches     int64
	Instructions int64 // summed over threads

	// Loaded and Stored are bytes of global memory, summed over threads as if there were no cache. An atomic update counts in both.
	// They include the few bytes with which each thread looks for a failure.
	Loaded, Stored int64
}

// Count calls f, and returns what the kernels of all the streams of the simulated space s did meanwhile, with the error of f.
func Count(s *grain.Space, f func() error) (Counts, error) {
	stream, _ := sealed.Open(s).Streams()
	d := stream.Arena.Device.(*device)
	before := d.counts()
	err := f()
	after := d.counts()
	return Counts{after.Launches - before.Launches, after.Instructions - before.Instructions, after.Loaded - before.Loaded, after.Stored - before.Stored}, err
}

func (d *device) counts() Counts {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Counts{d.launches, d.instructions, d.memory.loaded, d.memory.stored}
}

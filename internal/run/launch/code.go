package launch

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/grainhpc/grain/internal/backend"
)

// loaded is the machine code that a device has for variants.
//
// The code of a variant is unloaded when the collector finds that unreachable. So whatever may still launch the code keeps the
// variant: its plan until that is evicted, the stream that prepared it last, and a recording. The device waits for queued launches.
type loaded struct {
	mu       sync.Mutex
	variants map[variantID]*variantCode
	sources  map[string]*sourceCode
}

// A variantID stands for a variant without keeping it. None is used twice.
type variantID uint64

var variantIDs atomic.Uint64

// A variantCode is the code of one variant, under each name that a profiler has wanted, or else under the empty one.
type variantCode struct {
	byName  map[string]*sourceCode
	cleanup runtime.Cleanup
}

// A sourceCode is the code of one source, which several variants may have.
type sourceCode struct {
	source string
	users  int // guarded by loaded.mu

	mu     sync.Mutex // held while it is compiled or unloaded
	kernel backend.Kernel
}

// maxSymbols bounds the labels that one variant is compiled under, since a program may make a label for each step.
const maxSymbols = 4

// maxRemembered bounds the kernels that a stream finds with no lock.
const maxRemembered = 1024

// code returns the machine code of v, which stays loaded until s is asked for another's.
func (s *Stream) code(v *variant) (k backend.Kernel, err error) {
	s.prepared = v
	if s.observer != nil {
		name, unlabelled := s.observer.Symbols()
		return s.load(v, name, unlabelled)
	}
	if k = s.kernels[v.id]; k != nil {
		return k, nil
	}
	if k, err = s.load(v, "", ""); err == nil {
		if len(s.kernels) >= maxRemembered {
			clear(s.kernels)
		}
		s.kernels[v.id] = k
	}
	return k, err
}

// load returns the code of v under a name or, past maxSymbols, under the other.
// A failure to compile is not remembered, since its cause may pass.
func (s *Stream) load(v *variant, name, other string) (backend.Kernel, error) {
	c := s.loaded.entry(s.arena.Device, v, name, other)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kernel == nil {
		if s.observer != nil {
			defer s.observer.Compiling().End()
		}
		k, err := s.arena.Device.Compile(c.source)
		if err != nil {
			return nil, err
		}
		c.kernel = k
	}
	return c.kernel, nil
}

func (l *loaded) entry(d backend.Device, v *variant, name, other string) *sourceCode {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.variants == nil {
		l.variants, l.sources = map[variantID]*variantCode{}, map[string]*sourceCode{}
	}
	known := l.variants[v.id]
	if known == nil {
		known = &variantCode{byName: map[string]*sourceCode{}}
		known.cleanup = runtime.AddCleanup(v, func(id variantID) { go l.unload(d, id) }, v.id) // which may wait for the device
		l.variants[v.id] = known
	}
	if known.byName[name] == nil && len(known.byName) >= maxSymbols {
		name = other
	}
	if known.byName[name] == nil {
		source := backend.Named(v.Text, name)
		if l.sources[source] == nil {
			l.sources[source] = &sourceCode{source: source}
		}
		known.byName[name] = l.sources[source]
		known.byName[name].users++
	}
	return known.byName[name]
}

// unloading lets one goroutine at a time wait for a device, since each would take a thread.
var unloading sync.Mutex

// unload gives back the code that only a variant which has been collected was using.
func (l *loaded) unload(d backend.Device, id variantID) {
	unloading.Lock()
	defer unloading.Unlock()
	l.mu.Lock()
	known := l.variants[id]
	delete(l.variants, id)
	l.mu.Unlock()
	if known != nil {
		for _, c := range known.byName {
			l.release(d, c)
		}
	}
}

// release keeps c among the sources until it is unloaded, so that a launch that wants it meanwhile waits, and then compiles it again.
func (l *loaded) release(d backend.Device, c *sourceCode) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l.mu.Lock()
	c.users--
	unused := c.users == 0
	l.mu.Unlock()
	if !unused {
		return
	}
	if unloader, ok := d.(backend.Unloader); ok && c.kernel != nil {
		unloader.Unload(c.kernel)
	}
	c.kernel = nil
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.users == 0 {
		delete(l.sources, c.source)
	}
}

// forget is called when the device is closed, which unloads everything. The plans that outlive it then keep nothing of it.
func (l *loaded) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, known := range l.variants {
		known.cleanup.Stop()
	}
	l.variants, l.sources = nil, nil
}

// CloseDevice closes the arena of s, whose streams have all been closed.
func (s *Stream) CloseDevice() error {
	s.loaded.forget()
	for _, shadow := range s.shadows {
		shadow.loaded.forget()
	}
	return s.arena.Close()
}

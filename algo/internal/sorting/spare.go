package sorting

import (
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/grainhpc/grain"
)

const spareLabel = "sort: spare"

// A temporary is borrowed memory with undefined contents.
type temporary[T any] struct {
	column[T]
	release func() // gives the memory back, once the work that is queued is done with it
}

// borrow returns n elements on the sorter's space. A device's pool keeps them for the next sort, and on the host a [slabPool] does.
// A recording keeps its own.
func borrow[T any](s Sorter, n int) (l temporary[T], err error) {
	l.release = func() {}
	switch {
	case n == 0:
	case sizeOf[T]() == 0:
		l.column = wrap(make([]T, n))
	case s.space.IsHost() && !s.space.IsRecorder():
		memory, err := idle.take(s.space, n*sizeOf[T]())
		if err != nil {
			return l, err
		}
		l.column, l.release = wrap(unsafe.Slice((*T)(unsafe.Pointer(&memory.words[0])), n)), func() { idle.put(memory) }
	default:
		l.v, l.release, err = grain.NewTemporary[T](s.space, spareLabel, n)
	}
	return l, err
}

// withSpare calls f with room for n pairs.
func withSpare[K, V any](s Sorter, n int, f func(spare pairs[K, V]) error) error {
	keys, err := borrow[K](s, n)
	if err != nil {
		return err
	}
	defer keys.release()
	values, err := borrow[V](s, n)
	if err != nil {
		return err
	}
	defer values.release()
	return f(pairs[K, V]{keys.column, values.column})
}

// A slab is host memory that is aligned for any type.
type slab struct{ words []uint64 }

// A slabPool keeps slabs between sorts, because Go clears fresh memory on one core, and the system faults it in page by page.
// It holds them weakly, so the next collection frees those that are not in use.
type slabPool struct {
	mu    sync.Mutex
	slabs []weak.Pointer[slab]
}

var idle slabPool

// take returns the smallest slab that holds the bytes, or a new one.
func (pool *slabPool) take(s *grain.Space, bytes int) (*slab, error) {
	words := ceilDiv(bytes, 8)
	if best := pool.remove(words); best != nil {
		return best, nil
	}
	view, err := grain.NewView1[uint64](s, spareLabel, words, grain.NoInit) // unlike make, it reports a size that does not fit
	if err != nil {
		return nil, err
	}
	data, err := view.Data()
	return &slab{data}, err
}

func (pool *slabPool) remove(words int) (best *slab) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	for _, p := range pool.slabs {
		if b := p.Value(); b != nil && len(b.words) >= words && (best == nil || len(b.words) < len(best.words)) {
			best = b
		}
	}
	pool.slabs = slices.DeleteFunc(pool.slabs, func(p weak.Pointer[slab]) bool { return p.Value() == nil || p.Value() == best })
	return best
}

func (pool *slabPool) put(b *slab) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.slabs = append(pool.slabs, weak.Make(b))
}

package launch

import (
	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/machine"
)

// MaxRank is the most coordinates that a range has.
const MaxRank = 6

// A Profile is what the compiler sees of one point of a range, for the values of one launch.
// It is the same in every run, and for any number of workers.
type Profile struct {
	Cost  int  // a rough count of scalar instructions; a loop counts as many turns
	Loops bool // it has a loop that was not unrolled
	Syncs bool // it has atomics or fences
	Bytes int  // loaded and stored, outside loops

	// Order lists the coordinates, from the one that moves addresses least to the one that moves them most.
	Order [MaxRank]int
	// Transposes says that some accesses are contiguous along Order[1] rather than Order[0].
	Transposes bool
	// Neighbors says that a view is read at several points, as by a stencil.
	Neighbors bool
	// Folds[outer][inner] says that stepping outer by 1 does what stepping inner by its whole extent would,
	// and that the checks on both are proved. The two can then run as one, through [machine.Proved].
	Folds [MaxRank][MaxRank]bool
}

// Inspect returns the profile of k, which calls the user's body once, at a point made by [machine.Coordinate].
// It neither compiles nor runs k. For plain Go the order is row-major and nothing folds.
func Inspect[K machine.Kernel](s *Stream, rank int, k *K) (Profile, error) {
	p := Profile{Cost: 100}
	for d := range rank {
		p.Order[d] = rank - 1 - d
	}
	return p, nil
}

// Run queues k on a grid. On the host it returns when k has finished, with its failure.
// It allocates nothing, and k does not escape.
func Run[K machine.Kernel](s *Stream, label string, k *K, g backend.Grid) error {
	return runPlain(*k, label, g.Groups)
}

type compiled struct{ failure error }

func (s *Stream) settle() error      { return nil }
func (s *Stream) drain() error       { return s.queue.Wait() }
func (s *Stream) takeFailure() error { return nil }
func (s *Stream) buffers() []*buffer { return nil }

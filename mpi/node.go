package mpi

import (
	"os"
	"runtime"

	"github.com/grainhpc/grain/internal/backend/registry"
)

// A coreSet has a bit for each core that a process may run on.
type coreSet [16]uint64

func (s *coreSet) meets(other *coreSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// shareNode gives this rank its turn among the devices of its machine, and its share of the cores, until undo.
func shareNode(world *Comm, node int) (undo func(), err error) {
	local, err := world.Split(node, 0)
	if err != nil {
		return nil, err
	}
	sets, err := allGatherValue(local, "Run", allowedCores())
	if err != nil {
		return nil, err
	}
	before := runtime.GOMAXPROCS(0)
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(coreShare(before, sets, local.rank))
	}
	registry.NodeRank.Store(int64(local.rank))
	return func() {
		runtime.GOMAXPROCS(before)
		registry.NodeRank.Store(0)
	}, nil
}

// coreShare divides a rank's cores with the ranks that may run on them too. A launcher may have
// bound each rank to cores of its own, several to a socket, or none at all.
func coreShare(cores int, sets []coreSet, rank int) int {
	sharers, before := 1, 0
	for other := range sets {
		if other != rank && sets[other].meets(&sets[rank]) {
			sharers++
			if other < rank {
				before++
			}
		}
	}
	lo, hi := Block(cores, sharers, before)
	return max(hi-lo, 1)
}

package machine

// A Turn lets one of the threads of [Interleave] give way to the others.
type Turn struct {
	yield func(bool) bool // nil in a compiled kernel
}

// Interleave runs f(0) to f(n-1) on the caller, each until it yields or returns, round and round in that order
// until all have returned. It gives the host the threads of a team. Compiled, it is a state machine that saves what is live at
// each Yield; variables outside f that f assigns are shared by its threads. It does not nest, and is not for devices.
//
//grain:intrinsic
func Interleave(n int, f func(rank int, turn Turn)) { interleave(n, f) }

// Yield lets every other thread run until it too yields or returns, and orders their memory accesses.
//
//grain:intrinsic
func (t Turn) Yield() {
	if !t.yield(true) {
		panic(abandoned{})
	}
}

// Together runs f on the members of a warp that are the lanes of one thread. They compute the same values, and f has its effects once:
// lane 0, which is the warp's thread number first, does each store and atomic operation, and passes on the result.
// Elsewhere than on a device it just calls f.
//
//grain:intrinsic
func Together(members uint32, first, lane, lanes int, f func()) { f() }

// OwnLanes returns the arguments of the [Together] around it. Without one, or where that is suspended, there is a single lane.
// A schedule can ask whether a body calls it.
//
//grain:intrinsic
func OwnLanes() (members uint32, first, lane, lanes int) { return 0, 0, 0, 1 }

// Apart suspends [Together] while it runs f, in which each lane has effects of its own.
//
//grain:intrinsic
func Apart(f func()) { f() }

// ClusterBarrier waits for the threads of the cluster, and orders their memory accesses. It needs a target with clusters.
// Once any thread has failed, the others leave the kernel here.
//
//grain:intrinsic
func ClusterBarrier() { panic(hostOnly) }

// EachValue is [Each] for code with a result, which could not leave f by an assignment.
//
//grain:intrinsic
func EachValue[T any](private bool, f func() T) T { return f() }

package grain

import (
	"math"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/machine"
	"github.com/grainhpc/grain/internal/run/fault"
)

// AtomicFetchAdd adds v to *p, and returns the old value.
//
// Like every atomic, it works in kernels and in host code, and has relaxed order: see [MemoryFence]. Types of 32 and 64 bits
// use the hardware's instructions. Narrower ones go through [AtomicUpdate], and are much slower.
func AtomicFetchAdd[T Number](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.Add, p, v)
	}
	return AtomicUpdate(p, func(x T) T { return x + v })
}

// AtomicFetchMin sets *p to min(*p, v), and returns the old value. Like Go's min, it passes NaN on and puts −0 below +0.
func AtomicFetchMin[T Number](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.Min, p, v)
	}
	return AtomicUpdate(p, func(x T) T { return min(x, v) })
}

// AtomicFetchMax sets *p to max(*p, v), and returns the old value. Like Go's max, it passes NaN on and puts +0 above −0.
func AtomicFetchMax[T Number](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.Max, p, v)
	}
	return AtomicUpdate(p, func(x T) T { return max(x, v) })
}

// AtomicFetchAnd sets *p to *p & v, and returns the old value.
func AtomicFetchAnd[T Integer](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.And, p, v)
	}
	return AtomicUpdate(p, func(x T) T { return x & v })
}

// AtomicFetchOr sets *p to *p | v, and returns the old value.
func AtomicFetchOr[T Integer](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.Or, p, v)
	}
	return AtomicUpdate(p, func(x T) T { return x | v })
}

// AtomicFetchXor sets *p to *p ^ v, and returns the old value.
func AtomicFetchXor[T Integer](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.Xor, p, v)
	}
	return AtomicUpdate(p, func(x T) T { return x ^ v })
}

// AtomicSwap sets *p to v, and returns the old value.
func AtomicSwap[T Number](p *T, v T) (old T) {
	if machine.IsWord[T]() {
		return machine.Fetch(machine.Swap, p, v)
	}
	return AtomicUpdate(p, func(T) T { return v })
}

// AtomicCompareAndSwap sets *p to new if it holds old, and reports whether it did.
// Floats are compared by their bits: a NaN matches itself, and −0 does not match +0.
func AtomicCompareAndSwap[T Number](p *T, old, new T) bool {
	if machine.IsWord[T]() {
		return sameBits(machine.CompareAndSwap(p, old, new), old)
	}
	return old == AtomicUpdate(p, func(x T) T {
		if x == old {
			return new
		}
		return x
	})
}

func sameBits[T Number](a, b T) bool {
	var one T = 1
	switch {
	case one/2 == 0:
		return a == b
	case unsafe.Sizeof(a) == 4:
		return math.Float32bits(float32(a)) == math.Float32bits(float32(b))
	}
	return math.Float64bits(float64(a)) == math.Float64bits(float64(b))
}

// AtomicLoad returns *p.
func AtomicLoad[T Number](p *T) T {
	if machine.IsWord[T]() {
		return machine.Load(p, machine.Relaxed)
	}
	var x T
	machine.Atomically(func() { x, _ = snapshot(p, lockOf(p)) })
	return x
}

// AtomicStore sets *p to v.
func AtomicStore[T Number](p *T, v T) {
	if machine.IsWord[T]() {
		machine.Store(p, v, machine.Relaxed)
	} else {
		AtomicSwap(p, v)
	}
}

// Pause is called in every turn of a loop that waits, with [AtomicLoad], for a thread of another team. It lets that thread run
// and, in a compiled kernel, leaves the kernel if any thread has failed, since what the loop waits for may then never come.
// Wait only for a team that is known to have started, such as one that has taken an earlier number from an atomic counter.
//
// On a space whose [Capabilities] lack Progress even such a team may stand still for ever, so a kernel that calls Pause is refused.
func Pause() {
	if !machine.Has(target.Progress) {
		machine.Refuse("a wait for another team, on a device that does not promise to run it meanwhile",
			"end the kernel there and launch another, or give the wait up after some turns and do without")
	}
	machine.Pause(machine.Thread{})
}

// MemoryFence orders memory accesses: every thread of the space sees those that the caller made before it
// ahead of those that the caller makes after it. A writer puts one between its data and an atomic flag,
// and a reader between the flag and the data.
func MemoryFence() { machine.Fence() }

// AtomicUpdate sets *p to f(*p), and returns the old value. T is any type that a view can hold, so it has no pointers.
// If another thread changes *p meanwhile, f is called again, so it should have no side effects.
//
// An aligned value of 4 or 8 bytes is replaced by a compare-and-swap. Any other goes under a lock, as does one of 8 bytes
// on a space whose [Capabilities] lack WideAtomics. It is then atomic only against other atomics on the same whole value.
func AtomicUpdate[T any](p *T, f func(T) T) (old T) {
	size := unsafe.Sizeof(old)
	if size == 4 || size == 8 && machine.Has(target.WideAtomics) {
		if unsafe.Alignof(old) == size || uintptr(unsafe.Pointer(p))%size == 0 {
			if size == 4 {
				return updateWord((*uint32)(unsafe.Pointer(p)), f)
			}
			return updateWord((*uint64)(unsafe.Pointer(p)), f)
		}
	}
	return updateLocked(p, f)
}

// updateWord is AtomicUpdate for a T that is as large as W.
func updateWord[W uint32 | uint64, T any](p *W, f func(T) T) T {
	seen := machine.Load(p, machine.Relaxed)
	for {
		word := seen // a W rather than a T, which may be less aligned
		old := *(*T)(unsafe.Pointer(&word))
		*(*T)(unsafe.Pointer(&word)) = f(old)
		found := machine.CompareAndSwap(p, seen, word)
		if found == seen {
			return old
		}
		seen = found
	}
}

// updateLocked is AtomicUpdate under a sequence lock: a counter that is odd while held, and that each write advances.
//
// The lock is taken only to store a result, and only if it has not moved since the value was read. So f never runs
// under it, and may fail, or use atomics of its own. A thread takes and releases the lock within one turn of the
// loop, without waiting in between, so it cannot be held up by the threads of its warp that did not get it.
func updateLocked[T any](p *T, f func(T) T) (old T) {
	lock := lockOf(p)
	for done := false; !done; {
		var version uint32
		machine.Atomically(func() { old, version = snapshot(p, lock) })
		next := f(old)
		machine.Atomically(func() {
			if done = acquire(lock, version); done {
				*p = next
				machine.Store(lock, version+2, machine.Release)
			}
		})
	}
	return old
}

// snapshot returns a value of *p that no write has torn, and the even count that its lock had then.
func snapshot[T any](p *T, lock *uint32) (x T, version uint32) {
	machine.Require(p != nil, nil, fault.NilPointer, 0, 0, 0)
	for {
		version = machine.Load(lock, machine.Acquire)
		if version%2 == 0 {
			if machine.Compiled() {
				x = *p
				machine.Fence()
				if machine.Load(lock, machine.Relaxed) == version {
					return x, version
				}
			} else if acquire(lock, version) { // to Go, a read that races is a fault even if it is thrown away
				x = *p
				machine.Store(lock, version, machine.Release)
				return x, version
			}
		}
		machine.Pause(machine.Thread{})
	}
}

// acquire takes lock if it is still at version, which is even.
func acquire(lock *uint32, version uint32) bool {
	taken := machine.CompareAndSwap(lock, version, version+1) == version
	if taken {
		machine.Fence()
	}
	return taken
}

// lockOf picks a lock by Fibonacci hashing, which spreads the addresses of an array's elements evenly.
func lockOf[T any](p *T) *uint32 {
	hash := uint64(uintptr(unsafe.Pointer(p))) * 0x9e3779b97f4a7c15
	return machine.At[uint32](machine.Locks(), int(hash/(1<<64/machine.LockCount)))
}

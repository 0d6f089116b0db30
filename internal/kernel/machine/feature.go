package machine

import (
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/target"
)

// Has is the constant that says whether the target has all of some features, which are a constant too.
//
//grain:intrinsic
func Has(f target.Features) bool { return true }

// Count adds one to a counter that is never negative, atomically, and returns the old count.
// Without atomics of 64 bits it uses the lower half, and fails long before that can wrap.
func Count(p *int) int {
	if Has(target.WideAtomics) {
		return Fetch(Add, p, 1)
	}
	old := Fetch(Add, (*uint32)(unsafe.Pointer(p)), 1)
	Require(old < 1<<31, nil, "a count is past the limit of 2^31 on a device without atomics of 64 bits", 0, 0, 0)
	return int(old)
}

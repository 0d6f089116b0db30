package machine

import (
	"github.com/grainhpc/grain/internal/run/fault"
	"github.com/grainhpc/grain/internal/run/memory"
)

// Require fails the kernel unless ok. The format is a constant with up to three %d verbs, for x, y and z.
// The failure names the view of block b, if b is not nil. Like a bounds check, it is proved away where it can be.
//
//grain:intrinsic
func Require(ok bool, b *memory.Block, format string, x, y, z int) {
	if !ok {
		panic(fault.Violated(b.Name(), format, x, y, z).Err())
	}
}

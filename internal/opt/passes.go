// Package opt analyses and improves kernels.
//
// A kernel is cleaned once, after it is specialised. What is then true of one launch, such as which checks cannot fail,
// is found by a [Prover] from that launch's values, and [Variant] compiles a kernel that relies on it.
package opt

import (
	"fmt"

	"github.com/grainhpc/grain/internal/kir"
)

// Assumptions are what a variant of a kernel relies on.
type Assumptions struct {
	Proved map[*kir.Value]bool // checks that pass
	Fits   map[*kir.Value]bool // I64 values that are within 32 bits
	Narrow func(kir.Op) bool   // the operations that are worth doing in 32 bits
}

type pass struct {
	name string
	run  func(k *kir.Kernel, a *Assumptions) *kir.Kernel
}

var (
	cleaning = []pass{
		{"deadcode", deadcode},
		{"preconvert", preconvert}, // after that, since it counts the arguments that are left
	}
	finishing = []pass{
		{"assume", assume}, // first, since the assumptions name the values of the cleaned kernel
		{"deadcode", deadcode},
	}
)

// Clean returns k without its dead code.
func Clean(k *kir.Kernel) (*kir.Kernel, error) { return run(cleaning, k, nil) }

// Variant returns the code for launches of a cleaned kernel in which a holds.
func Variant(k *kir.Kernel, a *Assumptions) (*kir.Kernel, error) { return run(finishing, k, a) }

func run(passes []pass, k *kir.Kernel, a *Assumptions) (*kir.Kernel, error) {
	for _, p := range passes {
		k = p.run(k, a)
		if err := kir.Verify(k); err != nil {
			return nil, fmt.Errorf("grain: internal error in the compiler, after %s: %w", p.name, err)
		}
	}
	return k, nil
}

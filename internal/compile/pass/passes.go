// Package pass holds the passes that turn a specialised kernel into one that a generator has only to translate.
//
// A pass is a function from kernel to kernel, in a file of its own. They run in two stages. [Plan] runs once for all the launches
// that give the specialiser the same answers, and settles everything that a result's bits depend on. [Variant] runs again for each set
// of facts that is proved of those launches. Which variant a launch gets depends on the launches before it, so no pass of that stage may
// change a result's bits.
package pass

import (
	"fmt"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/target"
)

// A Context is what the passes know beside the kernel.
type Context struct {
	Target target.Target

	// For a plan.
	Launch analysis.Launch
	Serial bool // one thread runs all the points, which may therefore depend on each other

	// For a variant. The values are those of the plan's kernel, and the numbers are the launch's for its regions.
	Proved   map[*kir.Value]bool // checks that pass
	Fits     map[*kir.Value]bool // I64 values that are within 32 bits
	Narrow   func(kir.Op) bool   // the operations that are worth doing in 32 bits
	Shared   func(region int) bool
	Streamed map[int]bool // regions whose new contents should bypass the cache
}

// width returns the number of lanes in a vector: as many as a register has room for at 64 bits each.
func (c *Context) width() int { return c.Target.VectorBytes / 8 }

type stage int

const (
	plan stage = iota
	variant
)

// passes lists them all, in the order in which they run.
var passes = []struct {
	stage  stage
	name   string
	run    func(*kir.Kernel, *Context) *kir.Kernel
	wanted func(*target.Target) bool // nil if every target wants it
}{
	{plan, "lanes", lanes, hasVectors}, // before deadcode, which removes the marks that it reads
	{plan, "deadcode", deadcode, nil},
	{plan, "preconvert", preconvert, nil}, // after that, since it counts the arguments that are left

	{variant, "assume", assume, nil}, // first, since the facts name the values of the plan's kernel
	{variant, "deadcode", deadcode, nil},
	{variant, "interleave", interleave, func(t *target.Target) bool { return t.CPUThreads }},
	{variant, "watch", watch, func(t *target.Target) bool { return t.Strict }}, // after deadcode, so that a dead access is no hazard
	{variant, "vectorize", vectorize, hasVectors},                              // after assume, since a check that is kept costs a mask
	{variant, "deadcode", deadcode, hasVectors},
	{variant, "place", place, nil}, // after all that rewrite the kernel
	{variant, "yields", yields, nil},
}

func hasVectors(t *target.Target) bool { return t.VectorBytes > 0 }

// Plan returns the kernel of a plan, from the specialiser's.
func Plan(k *kir.Kernel, c *Context) (*kir.Kernel, error) { return run(plan, k, c) }

// Variant returns the code for those launches of a plan's kernel of which the facts in c hold.
func Variant(k *kir.Kernel, c *Context) (*kir.Kernel, error) { return run(variant, k, c) }

func run(s stage, k *kir.Kernel, c *Context) (*kir.Kernel, error) {
	for _, p := range passes {
		if p.stage != s || p.wanted != nil && !p.wanted(&c.Target) {
			continue
		}
		next := p.run(k, c)
		if next == k {
			continue
		}
		if err := kir.Verify(next); err != nil {
			return nil, fmt.Errorf("grain: internal error in the compiler, after %s: %w", p.name, err)
		}
		k = next
	}
	return k, nil
}

// has reports whether k has a statement of the op.
func has(k *kir.Kernel, op kir.Op) (found bool) {
	k.Body.Walk(func(s *kir.Value) { found = found || s.Op == op })
	return found
}

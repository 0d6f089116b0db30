package ir

import (
	"fmt"
	"strings"
)

// A Refusal says why a function cannot run in a kernel.
type Refusal struct {
	What   string  // the construct: "a map", "recursion"
	Advice string  // what to write instead
	Chain  []Frame // from the construct outwards, through the calls that reach it
}

// A Frame is a line of a function.
type Frame struct {
	Func string // qualified by its package's name
	File string
	Line int
}

func (r *Refusal) Error() string {
	var b strings.Builder
	if len(r.Chain) > 0 {
		fmt.Fprintf(&b, "%s:%d: ", r.Chain[0].File, r.Chain[0].Line)
	}
	fmt.Fprintf(&b, "a kernel cannot contain %s: %s", r.What, r.Advice)
	for i, f := range r.Chain {
		verb := "called from"
		if i == 0 {
			verb = "in"
		}
		fmt.Fprintf(&b, "\n\t%s %s (%s:%d)", verb, f.Func, f.File, f.Line)
	}
	return b.String()
}

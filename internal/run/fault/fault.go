// Package fault describes the failure of a kernel, the same way whether it was compiled or ran as plain Go.
package fault

import (
	"fmt"
	"strings"
)

// An Error is a failure inside a kernel. Package grain exports it as KernelError.
type Error struct {
	File          string // where the user's code failed
	Line          int
	Kernel, View  string // labels
	Index, Extent []int  // of a failed bounds check
	Lower         []int  // its lower bounds, if the view has them
	Other         Place  // of the other access or barrier, in a report of the space check
	Reason        string // what went wrong: "index [10 0] out of range [1 2]", "integer divide by zero", "panic: negative mass"
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString("grain: ")
	if e.File != "" {
		fmt.Fprintf(&b, "%s:%d: ", e.File, e.Line)
	}
	if e.Kernel != "" {
		fmt.Fprintf(&b, "kernel %q: ", e.Kernel)
	}
	if e.View != "" {
		fmt.Fprintf(&b, "view %q: ", e.View)
	}
	b.WriteString(e.Reason)
	return b.String()
}

// Labelled adds a kernel's label to an error of its launch, which may be nil.
func Labelled(label string, err error) error {
	if failure, ok := err.(*Error); ok {
		failure.Kernel = label
		return failure
	}
	if label == "" || err == nil {
		return err
	}
	return fmt.Errorf("kernel %q: %w", label, err)
}

// OutOfRange returns the failure of a bounds check.
func OutOfRange(view string, index, extent []int) *Error {
	return &Error{View: view, Index: index, Extent: extent, Reason: fmt.Sprintf("index %v out of range %v", index, extent)}
}

// OutOfBounds is [OutOfRange] for a view with lower bounds.
func OutOfBounds(view string, index, extent, lower []int) *Error {
	bounds := make([]string, len(index))
	for d := range bounds {
		bounds[d] = fmt.Sprintf("%d:%d", lower[d], lower[d]+extent[d])
	}
	return &Error{View: view, Index: index, Extent: extent, Lower: lower, Reason: fmt.Sprintf("index %v out of range %v", index, bounds)}
}

// Violated returns the failure whose reason is format, with as many of args as it has verbs.
func Violated(view, format string, args ...int) *Error {
	operands := make([]any, strings.Count(format, "%d"))
	for i := range operands {
		operands[i] = args[i]
	}
	return &Error{View: view, Reason: fmt.Sprintf(format, operands...)}
}

// The reasons that Go's run time gives.
const (
	DivideByZero  = "integer divide by zero"
	NilPointer    = "invalid memory address or nil pointer dereference"
	NegativeShift = "negative shift amount"
)

// Package specialize turns a launch into a kernel: it is a partial evaluator from package ir to package kir.
//
// It runs the kernel's Run method on symbolic values. What the launch fixes (types, func and interface values, unit
// strides) is computed now, and every call is inlined; what is left is emitted as scalar code. Structs and small arrays
// become their scalars, and so do variables reached through pointers and closures, for as long as it is known which
// variable each refers to. One for which that fails is moved to memory, and the evaluation starts again.
//
// Loops are evaluated optimistically: a variable is taken to be invariant until a turn of the loop is seen to change it.
// The result depends only on the answers that the [capture.Reader] records.
package specialize

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/run/capture"
	"github.com/grainhpc/grain/internal/run/fault"
)

// The limits of a kernel, past which it is refused.
const (
	MaxDepth  = 200     // of nested calls
	MaxValues = 1 << 20 // scalar operations evaluated, after inlining
)

// Options are what a kernel depends on beside the launch's values.
type Options struct {
	Target    target.Target
	Unchecked bool // leave out bounds checks
}

// A Result is a kernel, and how to find its inputs.
type Result struct {
	Kernel *kir.Kernel
	Inputs []capture.Input // by their kir.Input
	Reader *capture.Reader

	Reservations []capture.Loc // of each machine.Reservation that the kernel uses
	Prints       []Print
	Messages     []Source // of the panics that are kir.PanickedText

	overlaps map[[2]int]bool // see Overlap
}

// Kernel specialises the Run method of the machine.Kernel of type t at root.
// What cannot run on a device gives an *ir.Refusal.
func Kernel(t reflect.Type, root unsafe.Pointer, opts Options) (*Result, error) {
	m := newMemo(root, opts, newUniverse(nil))
	for {
		if r, err := m.attempt(t); r != nil || err != nil {
			return r, err
		}
		if m.successor != nil { // what m has learnt is in terms of other types
			m = newMemo(root, opts, m.successor)
		}
	}
}

func newMemo(root unsafe.Pointer, opts Options, u *universe) *memo {
	return &memo{
		Options:  opts,
		universe: u,
		reader:   capture.NewReader(root),
		root:     new(context),
		inMemory: map[origin]bool{},
		resolved: map[capture.Loc]bool{},
		resliced: map[capture.Loc]bool{},
	}
}

// A memo is what outlasts an attempt.
type memo struct {
	Options
	*universe
	reader   *capture.Reader
	root     *context
	inMemory map[origin]bool
	resolved map[capture.Loc]bool // captured slices whose elements are read one by one
	resliced map[capture.Loc]bool // the elements of those that the kernel may extend to their capacity
	volatile []hostPointer        // captured values that the kernel writes through an alias
	inPlace  bool                 // no captured array may travel among the arguments
	oneStore bool                 // a func, interface or string that is stored in any local may be loaded from any other
}

// An evaluator is one attempt at a kernel.
type evaluator struct {
	*memo
	*kir.Builder
	state
	inputs
	statics
	locals
	watching
	reaches

	kernel   kir.Kernel
	frame    *frame
	steps    int // calls evaluated
	prints   []Print
	messages []Source

	lanes   *kir.Value    // the innermost machine.Lanes
	each    *eachRegion   // the innermost machine.Each
	acc     *accumulator  // the innermost machine.Accumulators
	warp    *warpRegion   // the innermost machine.Together, unless it is suspended
	threads *threadRegion // the machine.Interleave
}

// An attempt ends early by a panic with one of these.
type (
	restart struct{}
	abandon struct{ err error }
)

// attempt returns nil, nil if it has to be made again.
func (m *memo) attempt(t reflect.Type) (r *Result, err error) {
	e := &evaluator{memo: m, Builder: kir.NewBuilder(), frame: &frame{context: m.root}}
	e.state, e.inputs, e.statics, e.locals = newState(), newInputs(), newStatics(), newLocals()
	defer func() {
		switch p := recover().(type) {
		case nil, restart:
		case abandon:
			err = p.err
		case unknownType:
			err = Refuse(e.frame.position(), "a value of the type argument "+p.String()+", which the binary does not describe", "declare a variable of that type in the function that has it as a parameter")
		default:
			err = fmt.Errorf("grain: internal error in the compiler: %v\n%v", p, Refuse(e.frame.position(), "this", "please report it"))
		}
	}()
	kernel, run := e.reflected(t), methodCall{selector: "Run"}
	thread := e.findMethod(kernel, run, true).signature.fields()[0].typ
	place := e.expand(zeroValue{}, thread)
	for i, p := range []kir.Place{kir.Group, kir.Groups, kir.Rank, kir.Size} {
		place[i] = e.builtin(p)
	}
	e.untilFailure(func() {
		e.callMethod(hostValue{}, kernel, run, []value{&aggregate{place}}, nil)
	})
	e.kernel.Body = e.Block
	e.settleReaches()
	if e.findVolatile(&e.kernel) {
		return nil, nil
	}
	return &Result{Kernel: &e.kernel, Inputs: e.inputs.list, Reader: m.reader, Reservations: e.reservations, Prints: e.prints, Messages: e.messages, overlaps: map[[2]int]bool{}}, nil
}

func (e *evaluator) onDevice() bool { return !e.Target.HasWorkers() }

func (e *evaluator) builtin(p kir.Place) *kir.Value {
	switch {
	case p == kir.Shared || p.Passed():
		return e.Pure(kir.Builtin, kir.Ptr, p)
	case p == kir.Rank && !e.onDevice():
		return e.Int(0)
	case p == kir.Size && !e.onDevice():
		return e.Int(1)
	}
	return e.Pure(kir.Builtin, kir.I64, p)
}

// refuse ends the evaluation, because of a construct at the current position.
func (e *evaluator) refuse(what, advice string) {
	panic(abandon{Refuse(e.frame.position(), what, advice)})
}

// reject ends the evaluation with a callee's error, to which it adds the calls that led there.
func (e *evaluator) reject(err error) {
	if r, ok := err.(*ir.Refusal); ok {
		whole := Refuse(e.frame.position(), r.What, r.Advice)
		whole.Chain = slices.Concat(r.Chain, whole.Chain)
		err = whole
	}
	panic(abandon{err})
}

// Refuse returns the refusal of a construct at a position. Its chain has the user's frames, each once.
func Refuse(at *kir.Frame, what, advice string) *ir.Refusal {
	r := &ir.Refusal{What: what, Advice: advice}
	for f := at; f != nil; f = f.Caller {
		frame := ir.Frame{Func: f.Func, File: f.File, Line: f.Line}
		if fault.Blames(f.Pkg, f.File) && !slices.Contains(r.Chain, frame) {
			r.Chain = append(r.Chain, frame)
		}
	}
	return r
}

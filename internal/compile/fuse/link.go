package fuse

import "github.com/grainhpc/grain/internal/compile/kir"

// A Relocation returns where the memory is now that a launch found at an address.
type Relocation func(address uint64) uint64

// A linker numbers the inputs of a fused kernel, which all its functions share.
type linker struct {
	relocate Relocation
	inputs   []Input
	numbers  map[origin]kir.Input
}

// An origin is where an input comes from. Regions and the sizes of the grid are known by their values, so that equal ones are shared.
// The scalars of launches are not, since the code would then depend on which of those happen to be equal.
type origin struct {
	Input
	launch *Kernel
	number int
}

func newLinker(relocate Relocation) *linker {
	return &linker{relocate: relocate, numbers: map[origin]kir.Input{}}
}

func (l *linker) number(o origin) kir.Input {
	n, ok := l.numbers[o]
	if !ok {
		n = kir.Input(len(l.inputs))
		l.numbers[o], l.inputs = n, append(l.inputs, o.Input)
	}
	return n
}

// A writer writes one function of a fused kernel.
type writer struct {
	*linker
	kir.Rewriter
}

// write returns a function with the signature and the bounds of like, and the statements that emit gives it.
func (l *linker) write(like *kir.Func, emit func(w *writer)) *kir.Func {
	w := &writer{linker: l}
	return w.Build(like, func() { emit(w) })
}

// size returns an I64 that the launch passes, so that grids of different sizes share their code.
func (w *writer) size(n int) *kir.Value {
	if n == 0 || n == 1 {
		return w.Int(n)
	}
	return w.Pure(kir.Param, kir.I64, w.number(origin{Input: Input{Bits: uint64(n), Size: 8}}))
}

// region returns the address of one.
func (w *writer) region(in Input) *kir.Value {
	return w.Pure(kir.Param, kir.Ptr, w.number(origin{Input: in}))
}

func (w *writer) add(x, y *kir.Value) *kir.Value { return w.Op(kir.Add, x, y) }
func (w *writer) sub(x, y *kir.Value) *kir.Value { return w.Op(kir.Sub, x, y) }
func (w *writer) mul(x, y *kir.Value) *kir.Value { return w.Op(kir.Mul, x, y) }
func (w *writer) and(x, y *kir.Value) *kir.Value { return w.Op(kir.And, x, y) }

// clamp returns the integer nearest to x from lo to last.
func (w *writer) clamp(x, lo, last *kir.Value) *kir.Value {
	return w.Op(kir.Min, w.Op(kir.Max, x, lo), last)
}

// between reports whether lo <= x < hi.
func (w *writer) between(x, lo, hi *kir.Value) *kir.Value {
	return w.and(w.Op(kir.Le, lo, x), w.Op(kir.Lt, x, hi))
}

// when emits a branch around what then emits.
func (w *writer) when(condition *kir.Value, then func()) {
	w.Emit(kir.If, kir.Void, condition).Body = w.Nest(then)
}

// reinterpret returns the bits of x as a t of the same size.
func (w *writer) reinterpret(t kir.Type, x *kir.Value) *kir.Value {
	switch {
	case x.Type == t:
		return x
	case t == kir.Bool:
		return w.Op(kir.Not, w.Op(kir.Eq, x, w.Const(x.Type, 0)))
	case x.Type == kir.Bool:
		return w.Convert(t, x)
	}
	return w.Bitcast(t, x)
}

// copying makes w copy the code of a launch from now on. Special is offered each value first, as a Rewriter's Replace is.
func (w *writer) copying(launch *Kernel, special func(*kir.Value) (*kir.Value, bool)) {
	w.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if c, ok := special(v); ok {
			return c, true
		}
		_, isCoordinate := v.Axis()
		switch {
		case v.Op == kir.Param || v.Op == kir.Inline:
			return w.input(launch, v), true
		case v.Op == kir.Check && !v.Args[0].IsConst(0): // the launch has proved it
			return nil, true
		case isCoordinate: // one that runs on through the dimensions outside it leaves its bounds
			return w.Value(v.Args[0]), true
		case (v.Op == kir.Add || v.Op == kir.Sub) && v.Type.IsFloat():
			return w.Op(v.Op, w.term(v.Args[0]), w.term(v.Args[1])), true
		case v.Op == kir.Div && v.Type.IsFloat(): // a fused kernel no longer waits for memory while a slow division runs
			return w.Flagged(kir.OftenZero, v.Op, v.Type, nil, w.Values(v.Args)...), true
		}
		return nil, false
	}
}

func asItIs(*kir.Value) (*kir.Value, bool) { return nil, false }

func (w *writer) input(launch *Kernel, v *kir.Value) *kir.Value {
	in := launch.Inputs[v.Input()]
	if in.Region {
		in.Bits = w.relocate(in.Bits)
		return w.region(in)
	}
	return w.Flagged(v.Flags, v.Op, v.Type, w.number(origin{in, launch, v.Input()}))
}

// term returns the copy of an operand of a sum of floats. If only the copy is a product, it is kept from being fused into the sum,
// which would round otherwise than the launch does.
func (w *writer) term(v *kir.Value) *kir.Value {
	c := w.Value(v)
	if c.Op == kir.Mul && v.Op != kir.Mul {
		return w.Op(kir.Opaque, c)
	}
	return c
}

// coordinates returns the arguments of a stage's body, for the cell at some offsets in its box.
func (w *writer) coordinates(s *Stage, offsets [Axes]*kir.Value) []*kir.Value {
	args := make([]*kir.Value, len(s.Body.Params))
	for d := range args {
		args[d] = w.Int(0)
		if d < len(s.Lo) {
			args[d] = w.lower(s, d)
		}
	}
	for a, axis := range s.Axes {
		args[axis.Dim] = w.add(args[axis.Dim], w.mul(offsets[a], w.size(axis.Step)))
	}
	return args
}

// lower returns the lower bound of a stage's coordinate. Where that is the coordinate itself, it is no more of a constant than in the launch.
func (w *writer) lower(s *Stage, d int) *kir.Value {
	for _, axis := range s.Axes {
		if axis.Dim == d && axis.Step != 0 {
			return w.size(s.Lo[d])
		}
	}
	return w.Pure(kir.Param, kir.I64, w.number(origin{Input{Bits: uint64(s.Lo[d]), Size: 8}, s.Kernel, -1 - d}))
}

// calling returns a function for [writer.copying] that makes a schedule call another body, and jam at most so many calls of it.
func (w *writer) calling(body *kir.Func, jammed int) func(*kir.Value) (*kir.Value, bool) {
	run := 0
	return func(v *kir.Value) (*kir.Value, bool) {
		if v.Op != kir.Call {
			return nil, false
		}
		call := w.Call(body, w.Values(v.Args)...)
		run++
		if v.Is(kir.Batched) && run <= jammed {
			call.Flags = kir.Batched
		} else {
			run = 1
		}
		w.MapAll(v.Phis, call.Phis)
		return call, true
	}
}

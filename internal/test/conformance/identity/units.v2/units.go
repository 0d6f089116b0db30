// Package units stands for a library with unexported methods. Its path has a dot, which symbols escape.
package units

// An Evaluator has a method that only this package can name.
type Evaluator interface{ eval() int }

// A Base is an [Evaluator].
type Base struct{ N int }

func (b Base) eval() int { return 100 + b.N }

// Eval calls e's method.
func Eval(e Evaluator) int { return e.eval() }

// Evaluates reports whether x is an [Evaluator].
func Evaluates(x any) bool { _, ok := x.(Evaluator); return ok }

// Bind returns e's method, through the interface and through a type parameter.
func Bind[E Evaluator](e E) (dynamic, generic func() int) { return Evaluator(e).eval, e.eval }

// Unbound returns the method of an E.
func Unbound[E Evaluator]() func(E) int { return E.eval }

// Anonymous returns a struct with a field that only this package can name.
func Anonymous() any { return struct{ n int }{1} }

// Pair is small enough to be inlined, with its two literals on one line.
func Pair(n int) (add, sub func(int) int) {
	return func(x int) int { return x + n }, func(x int) int { return x - n }
}

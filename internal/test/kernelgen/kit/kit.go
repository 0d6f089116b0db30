// Package kit holds the declarations that every package of generated kernels starts with.
// Each such package has its own copy, so that the same names and the same source stand for different types and methods.
package kit

// An Evaler has an unexported method, which only a type of the same package can declare.
type Evaler interface{ eval(x int) int }

// A Sizer has an exported method.
type Sizer interface{ Size(x int) int }

// Both has the methods of two interfaces.
type Both interface {
	Evaler
	Sizer
}

// A Getter has a method whose signature depends on T.
type Getter[T any] interface{ Get() T }

// A Number is an integer.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// A Plain implements Both.
type Plain int16

func (p Plain) eval(x int) int { return x*3 + int(p) }

// Size returns a hash of x and p.
func (p Plain) Size(x int) int { return x*5 - int(p) }

// Kilos and Pounds differ only in name.
type (
	Kilos  struct{}
	Pounds struct{}
)

// cell has the name and the underlying type of many local types.
type cell struct{ Plain }

// A Tag has no field that uses its parameter.
type Tag[P any] struct{}

// A Mark is another name for a Tag.
type Mark[P any] = Tag[P]

// Size returns a hash of x and P.
func (Tag[P]) Size(x int) int { return Weigh[P](x) + 1 }

// A Box holds a value without promoting its methods.
type Box[T any] struct{ V T }

// Get returns what b holds.
func (b Box[T]) Get() T { return b.V }

// Size returns a hash of x and of what b holds.
func (b Box[T]) Size(x int) int {
	if s, ok := any(b.V).(Sizer); ok {
		return s.Size(x) + 2
	}
	return x + 3
}

// Weigh returns a hash of x and P.
func Weigh[P any](x int) int {
	switch any(Tag[P]{}).(type) {
	case Tag[Kilos]:
		return x + 11
	case Tag[Pounds], Tag[[]Kilos], Tag[Tag[Kilos]]:
		return x + 13
	case Tag[cell]:
		return x + 17
	case Tag[int], Tag[*Kilos]:
		return x + 19
	}
	return x + 23
}

// Wrap returns x as a T holds it.
func Wrap[T Number](x int) int { return int(T(x)) }

// Is reports whether v holds a T, or implements it.
func Is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// Eval calls the unexported method through an interface.
func Eval(v Evaler, x int) int { return v.eval(x) }

// EvalValue returns the unexported method of an interface, as a method value.
func EvalValue(v Evaler) func(int) int { return v.eval }

// StaticEval calls the unexported method through a constraint.
func StaticEval[T Evaler](v T, x int) int { return v.eval(x) }

// StaticEvalValue returns the unexported method of a constraint, as a method value.
func StaticEvalValue[T Evaler](v T) func(int) int { return v.eval }

// StaticSizeValue returns the exported method of a constraint, by way of a method expression.
func StaticSizeValue[T Sizer](v T) func(int) int { return Bind(T.Size, v) }

// Bind gives a method expression its receiver.
func Bind[T any](method func(T, int) int, v T) func(int) int {
	return func(x int) int { return method(v, x) }
}

// Local returns a value of a type that differs for each P. The value shows whether other has that type.
func Local[P any](n int, other any) any {
	type cell struct{ Plain }
	if c, ok := other.(cell); ok {
		return cell{c.Plain + 1}
	}
	return cell{Plain(n)}
}

// Unnamed returns a value of a struct type whose unexported field makes it differ from that of other packages.
func Unnamed(n int) any { return struct{ n int8 }{int8(n)} }

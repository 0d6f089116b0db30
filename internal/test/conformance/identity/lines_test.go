package identity

import (
	"testing"

	units "github.com/grainhpc/grain/internal/test/conformance/identity/units.v2"
)

func TestLineDirectives(t *testing.T) {
	first, second := neighbours(2, 30)
	agree(t, double, square, negate, moved, making(), making2(), first, second)
	agree(t, relative, absolute, suffix, whole, units.Relative, units.Absolute)
}

// A generator points each body at the expression that the user wrote. A function without a frame then starts in another file.

//line /src/gen.go:12
var double = func(i int) int {
//line /src/model.txt:30
	return 2 * i
}

//line /src/model.txt:12
var square = func(i int) int { return i*i + 100 }

//line /src/gen.go:50
var negate = func(i int) int {
//line /src/model.txt:31
	return -i
}

//line /src/gen.go:50
var moved = func(i int) int { return /*line /src/model.txt:12:1*/ i + 7 }

//line /src/gen.go:60
var making, making2 = func() func(int) int {
//line /src/model.txt:60
	return func(i int) int { return 3 * i }
}, func() func(int) int { return func(i int) int { return 4 * i } }

//line gen.y:10
func neighbours(a, b int) (f, g func(int) int) {
	return func(i int) int { return a*i - b }, func(i int) int { return b*i - a }
}

// Package units has literals at these two places too.

//line kernel.tmpl:3
var relative = func(i int) int { return i + 'a' }

//line /src/kernel.tmpl:3
var absolute = func(i int) int { return i + 'b' }

//line slices/iter.go:7
var suffix = func(i int) int { return i + 'c' }

//line /src/slices/iter.go:7
var whole = func(i int) int { return i + 'd' }

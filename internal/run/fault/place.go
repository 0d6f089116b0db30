package fault

import (
	"fmt"
	"runtime"
	"strings"
)

// A Place is a line of the user's code.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Caller returns the line of the user's code that has called into grain, if there is one.
func Caller() Place {
	var stack [48]uintptr
	return Innermost(stack[:runtime.Callers(2, stack[:])], "")
}

// Innermost returns the innermost line of the user's code in a stack, short of any function whose name ends in limit.
func Innermost(stack []uintptr, limit string) Place {
	frames := runtime.CallersFrames(stack)
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if limit != "" && strings.HasSuffix(f.Function, limit) {
			break
		}
		if Blames(packageOf(f.Function), f.File) {
			return Place{f.File, f.Line}
		}
	}
	return Place{}
}

// packageOf returns the import path in a function's symbol name.
func packageOf(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, "[")
	dir := strings.LastIndexByte(symbol, '/') + 1
	name, _, _ := strings.Cut(symbol[dir:], ".")
	return symbol[:dir] + name
}

const module = "github.com/grainhpc/grain"

// Blames reports whether a failure in a function of package pkg is reported there,
// rather than at the line that called into grain or the standard library.
func Blames(pkg, file string) bool {
	switch {
	case strings.HasSuffix(file, "_test.go"):
		return true
	case pkg == module || pkg == module+"/hier" || pkg == module+"/hint" || pkg == module+"/container":
		return false
	case strings.HasPrefix(pkg, module+"/internal/"):
		return strings.HasPrefix(pkg, module+"/internal/test/conformance")
	}
	root, _, _ := strings.Cut(pkg, "/")
	return !standard[root]
}

// standard holds the roots of the standard packages that can be on a kernel's stack.
var standard = map[string]bool{
	"cmp": true, "container": true, "encoding": true, "image": true, "internal": true, "iter": true, "math": true,
	"runtime": true, "slices": true, "sort": true, "sync": true, "time": true, "unicode": true,
}

package abi

import (
	"reflect"
	"runtime"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
)

// A symbol is what the runtime knows of a function.
type symbol struct {
	path, name string // "example.com/m" and "(*T).M-fm"
	file       string
	line       int // of the func keyword
}

// symbolAt describes the function that starts at entry.
func symbolAt(entry uintptr) symbol {
	// The first instructions may be those of an inlined callee, which the runtime would name instead.
	for pc := entry; ; pc++ {
		frame, _ := runtime.CallersFrames([]uintptr{pc + 1}).Next()
		if frame.Entry != entry {
			return symbol{name: "?"}
		}
		if frame.Func == nil {
			continue
		}
		s := symbol{name: frame.Function, file: frame.File, line: frame.Line}
		if start := reflect.ValueOf(frame).FieldByName("startLine"); start.CanInt() {
			s.line = int(start.Int())
		}
		slash := strings.LastIndexByte(s.name, '/') + 1
		if dot := strings.IndexByte(s.name[slash:], '.'); dot >= 0 {
			s.path, s.name = s.name[:slash+dot], s.name[slash+dot+1:]
		}
		return s
	}
}

// describeCode describes an untagged closure. Only declared functions and methods that are
// not generic can be told by their code, and anything else is an error.
func describeCode(entry uintptr) (*Closure, error) {
	s := symbolAt(entry)
	u, err := Lookup(s.path)
	if err != nil {
		return nil, err
	}
	name, bound := strings.CutSuffix(s.name, "-fm")
	if f := u.declared(name); f != nil {
		if f.Refusal != nil {
			return nil, f.Refusal
		}
		// Go derives (*T).M from T.M. That function is not the one in the IR.
		derived := strings.HasPrefix(name, "(*") && u.IR.Types[f.Vars[0].Type].Kind != ir.Pointer
		if f.TypeParams == 0 && !derived {
			return &Closure{Unit: u, Func: f, Bound: bound}, nil
		}
	} else if r := refusalAt(s); r != nil {
		return nil, r
	}

	qualified := s.path[strings.LastIndexByte(s.path, '/')+1:] + "." + name
	r := &ir.Refusal{
		What:   "the func value " + qualified,
		Advice: "its code cannot be identified at run time; write a function literal that calls it, with no map or channel in its signature",
		Chain:  []ir.Frame{{Func: qualified, File: s.file, Line: s.line}},
	}
	switch {
	case !Enabled():
		r.Advice = `this program has no IR; build it with "go tool grain"`
	case u == nil:
		r.Advice = "package " + s.path + " is not available to kernels; call it before the launch and capture the result"
	}
	return nil, r
}

var undecorate = strings.NewReplacer("(*", "", ")", "", "[...]", "")

// declared returns the function or method, but never the literal, with a run-time name. The unit may be nil.
func (u *Unit) declared(name string) *ir.Func {
	name = undecorate.Replace(name)
	receiver, method, isMethod := strings.Cut(name, ".")
	if u == nil || isMethod && (u.Decl(receiver) == nil || strings.Contains(method, ".")) {
		return nil
	}
	return u.Func(name)
}

// refusalAt finds a refused literal by its position. Its run-time name is no guide,
// not even to its package, once the function around it has been inlined.
func refusalAt(s symbol) *ir.Refusal {
	for n := units; n != nil; n = n.next {
		u, err := n.unit()
		if err != nil {
			continue // the caller has an error to report either way
		}
		for _, f := range u.IR.Funcs {
			if f.Refusal != nil && int(f.Pos.Line) == s.line && u.IR.Files[f.Pos.File] == s.file && u.declared(f.Name) == nil {
				return f.Refusal
			}
		}
	}
	return nil
}

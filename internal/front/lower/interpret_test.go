package lower

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/ir"
)

// TestPrograms compares the IR of programs_test.go with what Go makes of that file.
func TestPrograms(t *testing.T) {
	w := newWorld(t)
	m := &interpreter{w.lower("p", w.parse("programs_test.go", nil)).IR}
	outcome := func(f func() int) (s string) {
		defer func() {
			if r := recover(); r != nil {
				s = strings.TrimPrefix(fmt.Sprint(r), "runtime error: ")
			}
		}()
		return fmt.Sprint(f())
	}
	for _, f := range m.Funcs {
		if f.Refusal != nil {
			t.Fatal(f.Refusal)
		}
		if !strings.HasPrefix(f.Name, "prog") || strings.ContainsAny(f.Name, ".-") {
			continue
		}
		for n := range 16 {
			want := outcome(func() int { return programs[f.Name](n) })
			if got := outcome(func() int { return m.call(f.Name, nil, []any{n}).(int) }); got != want {
				t.Errorf("%s(%d) = %s, want %s\n%s", f.Name, n, got, want, m.Format(f))
				break
			}
		}
	}
}

// An interpreter runs IR without generics, whose only numbers are ints.
// A pointer is a *any, a slice a []any, and a func a funcValue.
type interpreter struct{ *ir.Package }

type (
	aggregate []any // a struct, tuple or array, which is copied when it is loaded
	funcValue func(args []any) any
	iface     struct {
		typ   ir.TypeID
		value any
	}
	// A frame holds the variables in scope. Leaving a Block or Loop drops those that it declared.
	frame map[int]*any
)

func load(x any) any {
	a, ok := x.(aggregate)
	if !ok {
		return x
	}
	a = slices.Clone(a)
	for i := range a {
		a[i] = load(a[i])
	}
	return a
}

// store keeps pointers into *p valid.
func store(p *any, x any) {
	if a, ok := x.(aggregate); ok {
		for i := range a {
			store(&(*p).(aggregate)[i], a[i])
		}
	} else {
		*p = x
	}
}

func (m *interpreter) zero(id ir.TypeID) any {
	t := m.Types[id]
	if t.Kind != ir.Array && t.Kind != ir.Struct && t.Kind != ir.Tuple {
		return map[ir.Kind]any{ir.Int: 0, ir.Bool: false, ir.String: "", ir.Pointer: (*any)(nil), ir.SliceOf: []any(nil), ir.Interface: iface{}}[t.Kind]
	}
	var a aggregate
	for range t.Len {
		a = append(a, m.zero(t.Elem))
	}
	for _, f := range t.Fields {
		a = append(a, m.zero(f.Type))
	}
	return a
}

func (m *interpreter) call(name string, captures []*any, args []any) any {
	f := m.Funcs[slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == name })]
	vars := make(frame)
	for i, p := range captures {
		vars[i] = p
	}
	for i := range f.Params {
		vars[f.Captures+i] = new(load(args[i]))
	}
	first := f.Captures + f.Params
	for i := first; i < first+f.Results; i++ {
		vars[i] = new(m.zero(f.Vars[i].Type))
	}
	if m.run(vars, f.Body) != returned {
		panic("no Return")
	}
	var results aggregate
	for i := range f.Results {
		results = append(results, *vars[first+i])
	}
	if len(results) == 1 {
		return results[0]
	}
	return results
}

const returned = -1

// run returns 0, or the label that is being broken to, or returned.
func (m *interpreter) run(vars frame, list []*ir.Node) (exit int) {
	vars = maps.Clone(vars)
	for _, n := range list {
		switch n.Op {
		case ir.Declare:
			var x any = unset{}
			if len(n.Args) > 0 {
				x = m.eval(vars, n.Args[0])
			}
			vars[n.Int] = &x
		case ir.Assign:
			store(m.place(vars, n.Args[0]), m.eval(vars, n.Args[1]))
		case ir.If:
			branch := n.Args[2:]
			if m.eval(vars, n.Args[0]).(bool) {
				branch = n.Args[1:2]
			}
			exit = m.run(vars, branch)
		case ir.Block:
			if exit = m.run(vars, n.Args); exit == n.Int {
				exit = 0
			}
		case ir.Loop:
			for exit == 0 {
				exit = m.run(vars, n.Args)
			}
		case ir.Break:
			exit = n.Int
		case ir.Return:
			exit = returned
		case ir.Panic:
			panic(m.eval(vars, n.Args[0]))
		default:
			m.eval(vars, n)
		}
		if exit != 0 {
			break
		}
	}
	return exit
}

// unset stands for a zero whose type the first use supplies.
type unset struct{}

func (m *interpreter) place(vars frame, n *ir.Node) *any {
	switch n.Op {
	case ir.Local:
		p := vars[n.Int]
		if _, ok := (*p).(unset); ok {
			*p = m.zero(n.Type)
		}
		return p
	case ir.Deref:
		return m.eval(vars, n.Args[0]).(*any)
	case ir.Field:
		return &m.elements(vars, n.Args[0])[n.Int]
	case ir.Index:
		return &m.elements(vars, n.Args[0])[m.eval(vars, n.Args[1]).(int)]
	}
	return new(m.eval(vars, n))
}

func (m *interpreter) elements(vars frame, n *ir.Node) []any {
	switch x := (*m.place(vars, n)).(type) {
	case *any:
		return slices.Clip((*x).(aggregate))
	case aggregate:
		return slices.Clip(x)
	default:
		return x.([]any)
	}
}

// promoted returns the first method of a name that the value at p has, depth first, and its receiver.
func (m *interpreter) promoted(id ir.TypeID, p *any, name string) (*ir.Func, any) {
	t := m.Types[id]
	if t.Kind == ir.Pointer {
		return m.promoted(t.Elem, (*p).(*any), name)
	}
	if i := slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == t.Name+"."+name }); i >= 0 {
		if m.Types[m.Funcs[i].Vars[0].Type].Kind == ir.Pointer {
			return m.Funcs[i], p
		}
		return m.Funcs[i], load(*p)
	}
	for i, field := range t.Fields {
		if !field.Embedded {
			continue
		}
		if f, receiver := m.promoted(field.Type, &(*p).(aggregate)[i], name); f != nil {
			return f, receiver
		}
	}
	return nil, nil
}

func (m *interpreter) eval(vars frame, n *ir.Node) any {
	switch n.Op {
	case ir.Local, ir.Deref, ir.Field, ir.Index:
		return load(*m.place(vars, n))
	case ir.Addr:
		return m.place(vars, n.Args[0])
	case ir.Closure:
		var captures []*any
		for _, a := range n.Args {
			captures = append(captures, m.place(vars, a))
		}
		return funcValue(func(args []any) any { return m.call(n.Name, captures, args) })
	case ir.Slice:
		s := m.elements(vars, n.Args[0])
		bounds := []int{0, len(s), cap(s)}
		for i, a := range n.Args[1:] {
			if a.Op != ir.None {
				bounds[i] = m.eval(vars, a).(int)
			}
		}
		return s[bounds[0]:bounds[1]:bounds[2]]
	}

	var a []any
	for _, arg := range n.Args {
		a = append(a, m.eval(vars, arg))
	}
	switch n.Op {
	case ir.Const:
		return map[ir.Kind]any{ir.Int: int(n.Const.Int), ir.Bool: n.Const.Int != 0, ir.String: n.Const.String}[m.Types[n.Type].Kind]
	case ir.Zero:
		return m.zero(n.Type)
	case ir.Composite:
		return append(aggregate(a), m.zero(n.Type).(aggregate)[len(a):]...)
	case ir.Convert:
		if from := n.Args[0].Type; m.Types[n.Type].Kind == ir.Interface && m.Types[from].Kind != ir.Interface {
			return iface{from, a[0]}
		}
		return a[0]
	case ir.Assert:
		x := a[0].(iface)
		switch ok := x.typ == n.Types[0]; {
		case ok && n.Int == 0:
			return x.value
		case ok:
			return aggregate{x.value, true}
		}
		return aggregate{m.zero(n.Types[0]), false}
	case ir.FuncRef:
		return funcValue(func(args []any) any { return m.call(n.Name, nil, args) })
	case ir.Bind:
		return funcValue(func(args []any) any { return a[0].(funcValue)(append([]any{a[1]}, args...)) })
	case ir.Method:
		x := a[0].(iface)
		_, name := ir.SplitName(n.Name)
		return funcValue(func(args []any) any {
			return m.call(m.Types[x.typ].Name+"."+name, nil, append([]any{x.value}, args...))
		})
	case ir.Unbound:
		_, name := ir.SplitName(n.Name)
		return funcValue(func(args []any) any {
			f, receiver := m.promoted(m.Types[n.Type].Fields[0].Type, &args[0], name)
			return m.call(f.Name, nil, append([]any{receiver}, args[1:]...))
		})
	case ir.Call:
		return a[0].(funcValue)(a[1:])
	case ir.Binary:
		if n.Args[0].Type != n.Args[1].Type {
			panic("the operands of " + n.Name + " differ in type")
		}
	}

	switch n.Name {
	case "!":
		return !a[0].(bool)
	case "==", "!=":
		return reflect.DeepEqual(a[0], a[1]) == (n.Name == "==")
	case "len":
		return len(a[0].([]any))
	case "copy":
		return copy(a[0].([]any), a[1].([]any))
	case "clear":
		for i := range a[0].([]any) {
			a[0].([]any)[i] = m.zero(m.Types[n.Args[0].Type].Elem)
		}
		return nil
	}
	x, y := a[0].(int), a[1].(int)
	switch n.Name {
	case "/":
		return x / y
	case "%":
		return x % y
	}
	return map[string]any{"+": x + y, "-": x - y, "*": x * y, "<": x < y, ">": x > y, "min": min(x, y), "max": max(x, y)}[n.Name]
}

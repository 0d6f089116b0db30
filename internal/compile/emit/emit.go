// Package emit prints a kernel as C, for OpenMP or for the checker. Neither has vectors or warps. There is one printer: dialects are data, and preludes.
//
// Equal kernels give equal bytes. The source holds no file, line, label or text of the user's, other than variables' names
// reduced to ASCII letters and digits: a failure is known by the number of its check.
package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/grainhpc/grain/internal/compile/gen"
	"github.com/grainhpc/grain/internal/compile/kir"
)

var headerParams = [...]param{
	{"ptr", "status"}, {"ptr", "report"}, {"u32", "launch"}, {"ptr", "gate0"}, {"ptr", "gate1"}, {"ptr", "gate2"}, {"ptr", "gate3"},
}

const (
	preludeRoom = 12 << 10 // about the most that the text has beside the kernel's statements
	spinCount   = "u32 spins = 0;"
)

type param struct{ typ, name string }

// A printer holds the state of one kernel's printing.
type printer struct {
	gen.Options
	*gen.Code
	*dialect

	out    strings.Builder
	indent int
	names  map[*kir.Value]string
	inline map[*kir.Value]bool // see nested
	count  int
	labels map[string]bool // that have been jumped to

	params, qualified        []param
	globals, locals          []string
	fallible, barriers, heap bool // it has them
	callees                  map[*kir.Func]string
}

// Kernel prints k, which has been placed.
func Kernel(k *kir.Func, opts gen.Options) *gen.Code {
	p := &printer{
		Options: opts, Code: gen.NewCode(), dialect: dialects[opts.Target.Language], callees: map[*kir.Func]string{},
		names: map[*kir.Value]string{}, labels: map[string]bool{}, indent: 1,
		params: headerParams[:], qualified: headerParams[:],
	}
	p.fallible, p.barriers, p.heap = k.Body.Has(kir.Check), k.Body.Has(kir.Barrier), k.Body.Has(kir.Heap)
	for _, f := range k.Callees() {
		p.function(f)
	}
	p.body(k)

	var b strings.Builder
	b.Grow(preludeRoom + p.out.Len())
	for _, prelude := range p.preludes {
		b.WriteString(prelude)
		b.WriteByte('\n')
	}
	p.Prelude = b.Len()
	for _, g := range p.globals {
		b.WriteString(g + "\n")
	}
	p.entry(p, &b, k)
	p.Text = b.String()
	return p.Code
}

// body prints the code of f in p.out, and its variables in p.locals.
func (p *printer) body(f *kir.Func) {
	p.out.Reset()
	p.locals, p.inline = nil, nested(f.Body)
	f.Body.Values(p.declare)
	p.block(f.Body, nil)
}

// declare gives a name to a value that is visible throughout the kernel.
func (p *printer) declare(v *kir.Value) {
	switch {
	case v.Op == kir.Param:
		typ, qualifier := storage(v.Type), ""
		if v.Type == kir.Ptr && p.Restrict[v.Input()] {
			qualifier = " restrict"
		}
		p.argument(v, typ, typ+qualifier)
	case v.Op == kir.Builtin && v.Place().Passed():
		p.argument(v, "ptr", "ptr")
	case v.Op == kir.Argument:
		p.names[v] = fmt.Sprint("a", v.Index())
	case v.Op == kir.Local:
		p.locals = append(p.locals, fmt.Sprintf("__attribute__((aligned(%d))) char %s[%d];", min(v.Bytes()&-v.Bytes(), 16), p.name(v), v.Bytes()))
	case v.Op == kir.Table:
		bytes := strings.ReplaceAll(strings.Trim(fmt.Sprint([]byte(v.Aux.(kir.Data)+"\x00")), "[]"), " ", ",")
		p.globals = append(p.globals, fmt.Sprintf("static const __attribute__((aligned(8))) u8 %s[] = {%s};", p.name(v), bytes))
		p.names[v] = "(ptr)" + p.names[v]
	case v.Op == kir.Pause && !slices.Contains(p.locals, spinCount):
		p.locals = append(p.locals, spinCount)
	}
}

func (p *printer) argument(v *kir.Value, typ, qualified string) {
	name := p.name(v)
	p.params, p.qualified = append(p.params, param{typ, name}), append(p.qualified, param{qualified, name})
	p.AddArg(v, v.Type.Size(), v.Type.Size())
}

// name makes a new name for v. Its number keeps it apart from every name in a prelude.
func (p *printer) name(v *kir.Value) string {
	stem := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, v.Name)
	if stem == "" || stem[0] <= '9' {
		stem = "v"
	}
	p.names[v] = p.fresh(stem[:min(len(stem), 32)])
	return p.names[v]
}

func (p *printer) fresh(stem string) string {
	p.count++
	return stem + "_" + strconv.Itoa(p.count)
}

// line prints a line, and follows its braces in the indentation.
func (p *printer) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if strings.HasPrefix(text, "}") {
		p.indent--
	}
	p.out.WriteString(strings.Repeat(" ", 2*min(p.indent, 40)))
	p.out.WriteString(text)
	p.out.WriteByte('\n')
	if strings.HasSuffix(text, "{") {
		p.indent++
	}
}

package kir

import (
	"fmt"
	"strings"
)

// String prints the code of f, and then that of each function that it calls. Until it is placed, each pure value comes before its first use.
func (f *Func) String() string {
	p := printer{names: map[*Value]string{}}
	p.block(f.Body, "")
	for _, callee := range f.Callees() {
		fmt.Fprintf(&p, "func %s", callee.Name)
		p.nested(" {\n", callee.Body, "")
		p.WriteString("\n")
	}
	return p.String()
}

type printer struct {
	strings.Builder
	names map[*Value]string
}

func (p *printer) define(v *Value) string {
	name := v.Name
	if name == "" {
		name = "v"
	}
	p.names[v] = fmt.Sprintf("%s.%d", name, len(p.names))
	return p.names[v]
}

func (p *printer) operand(v *Value, indent string) string {
	switch {
	case v.Op == Const && v.Type.IsFloat():
		return fmt.Sprint(v.Float())
	case v.Op == Const:
		return fmt.Sprint(v.Int())
	case p.names[v] == "":
		p.line(v, indent)
	}
	return p.names[v]
}

func (p *printer) line(v *Value, indent string) {
	words := []string{v.Op.String()}
	if v.Op == Call {
		words = append(words, "["+v.Callee().Name+"]")
	} else if v.Aux != nil {
		words = append(words, fmt.Sprintf("[%v]", v.Aux))
	}
	for _, f := range flagNames {
		if v.Is(f.flag) {
			words = append(words, f.name)
		}
	}
	if v.Op == Jump {
		words = append(words, p.names[v.Target])
	}
	for _, a := range v.Args {
		words = append(words, p.operand(a, indent))
	}
	switch {
	case v.Type != Void:
		words = append([]string{p.define(v), v.Type.String(), "="}, words...)
	case v.Op.IsTarget():
		words = append([]string{p.define(v) + ":"}, words...)
	}
	for _, phi := range v.Phis {
		words = append(words, "→", p.define(phi), phi.Type.String())
	}
	p.WriteString(indent + strings.Join(words, " "))
	if v.Body != nil {
		p.nested(" {\n", v.Body, indent)
	}
	if !v.Else.Empty() {
		p.nested(" else {\n", v.Else, indent)
	}
	p.WriteString("\n")
}

func (p *printer) nested(open string, b *Block, indent string) {
	p.WriteString(open)
	p.block(b, indent+"  ")
	p.WriteString(indent + "}")
}

func (p *printer) block(b *Block, indent string) {
	for _, s := range b.Stmts {
		for _, v := range s.Before {
			p.line(v, indent)
		}
		p.line(s, indent)
	}
}

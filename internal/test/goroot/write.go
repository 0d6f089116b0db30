package goroot

import (
	_ "embed"
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"strings"
)

// Module is the path that the module in the folder of [Write] must have. Each program's package is Module/Name.
const Module = "example.com/goroot"

//go:embed driver/main.go
var driver string

// entry is the second file of a program's package. It takes a mark, and the calls of the program's init functions.
// Every program's variables are initialised in every run, and some print. The mark tells [Program.Printed] whose output that is.
const entry = `package program

import gorootOS "os"

func init() { gorootOS.Stderr.WriteString(%q) }

func GorootInit() {
%s}

func GorootMain() { main() }
`

// A program's mark is its name between these.
const markStart, markEnd = "\x00the variables of ", " are initialised\x00"

// Printed returns the program's own part of the output of a run of the driver.
func (p *Program) Printed(output string) string {
	parts := strings.Split(output, markEnd)
	last := parts[len(parts)-1]
	for _, part := range parts {
		if own, ok := strings.CutSuffix(part, markStart+p.Name); ok {
			return own + last
		}
	}
	return last
}

// Write writes the driver in dir, and a package for each program under it.
func Write(dir string, programs []*Program) error {
	files := map[string]string{"main.go": driver}
	var imports, entries strings.Builder
	for i, p := range programs {
		text, inits := p.library()
		files[p.Name+"/program.go"] = text
		files[p.Name+"/entry.go"] = fmt.Sprintf(entry, markStart+p.Name+markEnd, inits)
		fmt.Fprintf(&imports, "\tp%d %q\n", i, Module+"/"+p.Name)
		fmt.Fprintf(&entries, "\tprograms[%q] = program{p%d.GorootInit, p%[2]d.GorootMain}\n", p.Name, i)
	}
	files["programs.go"] = fmt.Sprintf("package main\n\nimport (\n%s)\n\nfunc init() {\n%s\topened = %q\n}\n",
		&imports, &entries, markStart+Module+markEnd)

	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// library returns the program as a package that can be imported, with every line at its original number.
// Its init functions are renamed, so that only the chosen program's run, and inits has a call of each.
func (p *Program) library() (text, inits string) {
	copied := 0
	rename := func(id *ast.Ident, name string) {
		start := int(id.Pos() - p.syntax.FileStart)
		text += p.source[copied:start] + name
		copied = start + len(id.Name)
	}
	rename(p.syntax.Name, "program")
	for i, decl := range p.syntax.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name == "init" {
			name := fmt.Sprint("gorootInit", i)
			rename(f.Name, name)
			inits += "\t" + name + "()\n"
		}
	}
	return text + p.source[copied:], inits
}

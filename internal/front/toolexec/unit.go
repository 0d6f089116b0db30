package toolexec

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/front/lower"
	"github.com/grainhpc/grain/internal/ir"
)

// tableVariable is the variable whose contents become the package's table of symbols.
const tableVariable = "_grainTable"

// unitTemplate is the file that puts a package's unit in the binary, for package abi to read. It is valid in every
// version of Go, imports nothing that the go command must know of, and uses no predeclared name, which a package may hide.
//
// It is all data. A package gains no code to initialise it, which could change the order in which others are.
// Each unit points to those of its imports, and package abi to main's, so a program without abi links none of them.
const unitTemplate = `package %s

import _ "unsafe"

type _grainNode struct {
	version, path, failure, encoded, sites, table interface{}
	globals                                       []interface{}
	imports                                       []*_grainNode
}

//go:linkname _grainUnit grain.unit.%s
var _grainUnit = _grainNode{version: %q, path: %[2]q, %[4]s, imports: []*_grainNode{%s}}
`

// importTemplate declares the unit of another package. It stays zero if that has none.
const importTemplate = `
//go:linkname _grainImport%d grain.unit.%s
var _grainImport%[1]d _grainNode
`

const rootDeclaration = `
//go:linkname _grainRoot ` + ir.Module + `/internal/run/abi.root
var _grainRoot = &_grainUnit
`

// unitFile returns the file for a package of the given name, whose node has these fields beside those of every node.
func (s *spec) unitFile(name, fields string) []byte {
	imports := slices.Collect(maps.Keys(s.PackageFile))
	if s.ImportPath == "main" { // standard packages may be imported only by others that have no unit
		imports = append(imports, lower.Standard...)
	}
	slices.Sort(imports)
	var addresses, declarations strings.Builder
	for i, imported := range slices.Compact(imports) {
		if imported != s.ImportPath {
			fmt.Fprintf(&addresses, "&_grainImport%d, ", i)
			fmt.Fprintf(&declarations, importTemplate, i, imported)
		}
	}
	if s.ImportPath == "main" {
		declarations.WriteString(rootDeclaration)
	}
	return append(fmt.Appendf(nil, unitTemplate, name, s.ImportPath, ir.Version, fields, &addresses), declarations.String()...)
}

// unitWithIR returns the file for a package that has IR.
func (s *spec) unitWithIR(name string, p *ir.Package) []byte {
	var keys []string
	for _, site := range p.Sites {
		if site.Mark != "" {
			keys = append(keys, site.Mark)
		}
		for _, name := range site.Files {
			keys = append(keys, path.Base(name))
		}
	}
	slices.Sort(keys)
	sites := "/" + strings.Join(slices.Compact(keys), "/") + "/"
	var globals strings.Builder
	for _, name := range p.Globals {
		globals.WriteString("&" + name + ", ")
	}
	fields := fmt.Sprintf("encoded: %+q, sites: %+q, table: &%s, globals: []interface{}{%s}", p.Encode(), sites, tableVariable, &globals)
	return append(s.unitFile(name, fields), "\nvar "+tableVariable+" = 1\n"...)
}

// unitWithoutIR returns the file for a package that could not be lowered.
func (s *spec) unitWithoutIR(name string, cause error) []byte {
	return s.unitFile(name, fmt.Sprintf("failure: %+q", cause))
}

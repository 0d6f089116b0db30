package toolexec

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
)

// unitTemplate is the file that puts a package's IR on the list that package abi reads. It is valid in every
// version of Go, imports nothing that the go command must know of, and links without package abi.
//
// The variables are listed by a method, which is called only through an interface.
// Otherwise they would have to be initialised before the node is linked, and their initialisers could not launch.
const unitTemplate = `package %[1]s

import _ "unsafe"

type _grainWord %[2]s

type _grainHead struct {
	magic _grainWord
	tag   interface{}
}

type _grainNode struct {
	next                   *_grainNode
	path, encoded, globals interface{}
}

//go:linkname _grainUnits %[3]s.units
var _grainUnits *_grainNode

var _grainUnit = _grainNode{path: %[4]q, encoded: %+[5]q, globals: _grainGlobals{}}

var _ = _grainLink()

//go:norace
func _grainLink() *_grainNode {
	_grainUnit.next = _grainUnits
	_grainUnits = &_grainUnit
	return _grainUnits
}

type _grainGlobals struct{}

func (_grainGlobals) GrainGlobals() []interface{} { return []interface{}{%[6]s} }
`

func unitFile(pkg *types.Package, p *ir.Package) ([]byte, error) {
	encoded, err := p.Encode()
	if err != nil {
		return nil, err
	}
	words := []string{"uint64", "int64", "uintptr", "uint", "int"}
	word := slices.IndexFunc(words, func(name string) bool { return pkg.Scope().Lookup(name) == nil })
	if word < 0 {
		return nil, fmt.Errorf("package %s redeclares all of %s", pkg.Path(), strings.Join(words, ", "))
	}
	var addresses strings.Builder
	for _, name := range p.Globals {
		addresses.WriteString("&" + name + ", ")
	}
	return fmt.Appendf(nil, unitTemplate, pkg.Name(), words[word], ir.Registry, p.Path, encoded, addresses.String()), nil
}

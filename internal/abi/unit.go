// Package abi reads what the build left in a binary, and what Go keeps in func and interface values.
//
// It depends on how the gc toolchain lays those out. [SelfTest] checks every such assumption.
// Nothing here keeps a pointer that it is given.
package abi

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/ir"
)

// A node is what package toolexec declares in every package with IR, with the same layout.
// Its fields are interfaces because a package may redeclare any predeclared name.
type node struct {
	next    *node
	path    any // string
	encoded any // string
	globals any // interface{ GrainGlobals() []any }
}

// units heads the list of nodes. Each package links its own, by this variable's symbol name, before its other
// variables are initialised. An initialiser here would drop those that came first.
//
//go:linkname units
var units *node

// Enabled reports whether the binary was built by "go tool grain".
func Enabled() bool { return units != nil }

// A Unit is the IR of one package of the binary. It is safe for concurrent use.
type Unit struct {
	IR *ir.Package

	funcs   map[string]*ir.Func
	decls   map[string]*ir.TypeDecl
	globals map[string]unsafe.Pointer
}

var decoded sync.Map // *node to func() (*Unit, error)

// Lookup returns the unit of a package, or nil if the package has no IR.
// The path may be escaped, as it is in symbol names and in the type arguments of a reflect.Type's name.
func Lookup(pkgPath string) (*Unit, error) {
	// Of the characters that symbols escape, an import path can hold only the dot.
	pkgPath = strings.ReplaceAll(pkgPath, "%2e", ".")
	for n := units; n != nil; n = n.next {
		if n.path.(string) == pkgPath {
			return n.unit()
		}
	}
	return nil, nil
}

func (n *node) unit() (*Unit, error) {
	once, ok := decoded.Load(n)
	if !ok {
		once, _ = decoded.LoadOrStore(n, sync.OnceValues(n.decode))
	}
	return once.(func() (*Unit, error))()
}

func (n *node) decode() (*Unit, error) {
	p, err := ir.Decode([]byte(n.encoded.(string)))
	if err != nil {
		return nil, fmt.Errorf("grain: package %s: %w (the grain tool and library must be of one version)", n.path, err)
	}
	addresses := n.globals.(interface{ GrainGlobals() []any }).GrainGlobals()
	if len(addresses) != len(p.Globals) {
		return nil, fmt.Errorf("grain: package %s lists %d variables, and its IR %d", n.path, len(addresses), len(p.Globals))
	}
	u := &Unit{
		IR:      p,
		funcs:   make(map[string]*ir.Func, len(p.Funcs)),
		decls:   make(map[string]*ir.TypeDecl, len(p.Decls)),
		globals: make(map[string]unsafe.Pointer, len(p.Globals)),
	}
	for _, f := range p.Funcs {
		u.funcs[f.Name] = f
	}
	for i, d := range p.Decls {
		u.decls[d.Name] = &p.Decls[i]
	}
	for i, name := range p.Globals {
		u.globals[name] = reflect.ValueOf(addresses[i]).UnsafePointer()
	}
	return u, nil
}

// Func returns the function of that name, or nil.
func (u *Unit) Func(name string) *ir.Func { return u.funcs[name] }

// Decl returns the declaration of the type of that name, or nil.
func (u *Unit) Decl(name string) *ir.TypeDecl { return u.decls[name] }

// Global returns the address of a package-level variable.
func (u *Unit) Global(name string) (unsafe.Pointer, bool) {
	p, ok := u.globals[name]
	return p, ok
}

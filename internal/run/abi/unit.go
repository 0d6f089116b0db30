// Package abi reads what the build left in a binary, and what Go keeps in func and interface values.
//
// It depends on how the gc toolchain lays those out and names them. [SelfTest] checks those assumptions.
// Nothing here keeps a pointer that it is given.
package abi

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/grainhpc/grain/internal/ir"
)

// A node is what package toolexec declares in every package, with the same layout.
// Its fields are interfaces because a package may redeclare any predeclared name.
type node struct {
	version, path any // strings; nil if the package has no unit
	failure       any // a string, if the package could not be lowered; the next four fields are then nil
	encoded       any // a string
	sites         any // a string with their marks and the base names of their files, between slashes
	table         any // a pointer
	globals       []any
	imports       []*node
}

// root is the node of package main, which defines this variable by its symbol's name.
//
//go:linkname root
var root *node

// Enabled reports whether the binary was built by "go tool grain".
func Enabled() bool { return root != nil }

// A linked is a package of the binary.
type linked struct {
	*node
	unit func() (*Unit, error)
}

// packages returns those that have nodes, by path.
var packages = sync.OnceValue(func() map[string]linked {
	all := make(map[string]linked)
	var add func(n *node)
	add = func(n *node) {
		if path, ok := n.path.(string); ok && all[path].node == nil {
			all[path] = linked{n, sync.OnceValues(n.decode)}
			for _, imported := range n.imports {
				add(imported)
			}
		}
	}
	if Enabled() && root.version == ir.Version {
		add(root)
	}
	return all
})

var paths = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(packages())) })

// A Unit is the IR of one package of the binary. It is safe for concurrent use.
type Unit struct {
	IR *ir.Image

	decls   map[[2]string]*ir.TypeDecl
	globals map[string]unsafe.Pointer
}

// HasIR reports whether the binary has IR for a package.
func HasIR(path string) bool { p, ok := packages()[path]; return ok && p.failure == nil }

// Lookup returns the unit of a package, or nil if it is one that never has IR.
func Lookup(path string) (*Unit, error) {
	if p, ok := packages()[path]; ok {
		return p.unit()
	}
	return nil, nil
}

func (n *node) decode() (*Unit, error) {
	if n.failure != nil {
		return nil, &ir.Refusal{What: fmt.Sprintf("code of package %s, since %s", n.path, n.failure), Advice: "update grain, or report this bug"}
	}
	p, err := ir.Decode(n.encoded.(string))
	if err != nil {
		return nil, fmt.Errorf("grain: package %s: %w", n.path, err)
	}
	u := &Unit{
		IR:      p,
		decls:   make(map[[2]string]*ir.TypeDecl, len(p.Decls)),
		globals: make(map[string]unsafe.Pointer, len(p.Globals)),
	}
	for i, d := range p.Decls {
		t := &p.Types[d.Type]
		u.decls[[2]string{t.Pkg, t.Name}] = &p.Decls[i]
	}
	for i, name := range p.Globals {
		u.globals[name] = reflect.ValueOf(n.globals[i]).UnsafePointer()
	}
	return u, nil
}

// Func returns the function of that name, or nil.
func (u *Unit) Func(name string) *ir.Func { return u.IR.Func(name) }

// Global returns the address of a package-level variable.
func (u *Unit) Global(name string) (unsafe.Pointer, bool) {
	p, ok := u.globals[name]
	return p, ok
}

// FindDecl returns the declaration of a named type and the unit that has it, or nils. A type of a package without IR is
// declared by each unit that mentions it. The search for one starts with near, which may be nil.
func FindDecl(path, name string, near *Unit) (*Unit, *ir.TypeDecl) {
	search := paths()
	switch {
	case HasIR(path):
		search = []string{path}
	case near != nil:
		search = slices.Insert(slices.Clone(search), 0, near.IR.Path)
	}
	for _, p := range search {
		if u, _ := Lookup(p); u != nil && u.decls[[2]string{path, name}] != nil {
			return u, u.decls[[2]string{path, name}]
		}
	}
	return nil, nil
}

package lower

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/grainhpc/grain/internal/ir"
)

// declarations lists the package's exported variables, and every named type that a launch may know only by its name.
func (p *pkg) declarations() {
	scope := p.Pkg.Scope()
	for _, name := range scope.Names() {
		switch obj := scope.Lookup(name).(type) {
		case *types.Var:
			if obj.Exported() && !p.opaque(obj.Type()) {
				p.listGlobal(name)
			}
		case *types.TypeName:
			p.declareType(obj)
		}
	}
	byNumber := func(a, b *types.TypeName) int { return cmp.Compare(p.localTypes[a].number, p.localTypes[b].number) }
	for _, obj := range slices.SortedFunc(maps.Keys(p.localTypes), byNumber) {
		p.declareType(obj)
	}

	// The name of a type argument may be all that a launch has, even if no kernel of this package uses it.
	byPlace := func(a, b *ast.Ident) int { return cmp.Compare(a.Pos(), b.Pos()) }
	for _, id := range slices.SortedFunc(maps.Keys(p.Info.Instances), byPlace) {
		p.typeIDs(p.instanceArgs(id))
	}
	for i := 0; i < len(p.out.foreign); i++ { // declaring one may add others
		p.declareForeign(p.out.foreign[i])
	}
}

func (p *pkg) declareType(obj *types.TypeName) {
	t, ok := obj.Type().(*types.Named)
	if !ok || obj.IsAlias() || obj.Name() == "_" {
		return
	}
	if constraint, ok := t.Underlying().(*types.Interface); ok && !constraint.IsMethodSet() {
		return
	}
	decl := ir.TypeDecl{Type: p.typeID(t), TypeParams: len(p.localTypes[obj].typeParams) + t.TypeParams().Len()}
	for m := range t.Methods() {
		sig := m.Signature()
		method := ir.MethodDecl{Name: selector(m), Pointer: is[*types.Pointer](sig.Recv().Type())}
		if sig.TypeParams().Len() == 0 {
			method.Type = p.typeID(sig)
		}
		decl.Methods = append(decl.Methods, method)
	}
	p.out.Decls = append(p.out.Decls, decl)
}

// declareForeign declares a type of a package without IR. Its methods cannot be called, but they hide deeper ones.
func (p *pkg) declareForeign(t *types.Named) {
	decl := ir.TypeDecl{Type: p.typeID(t), TypeParams: t.TypeParams().Len()}
	for m := range t.Methods() {
		decl.Methods = append(decl.Methods, ir.MethodDecl{Name: selector(m)})
	}
	if p.opaque(t) {
		for _, name := range embeddedNames(t, map[types.Type]bool{}) {
			decl.Methods = append(decl.Methods, ir.MethodDecl{Name: name})
		}
	}
	p.out.Decls = append(p.out.Decls, decl)
}

// embeddedNames returns the exported fields of t, with the exported fields and methods of all that it embeds.
func embeddedNames(t types.Type, seen map[types.Type]bool) (names []string) {
	fields, ok := t.Underlying().(*types.Struct)
	if !ok || seen[t] {
		return nil
	}
	seen[t] = true
	for f := range fields.Fields() {
		if f.Exported() {
			names = append(names, f.Name())
		}
		if !f.Embedded() {
			continue
		}
		inner := indirect(f.Type())
		names = append(names, embeddedNames(inner, seen)...)
		if !types.IsInterface(inner) {
			inner = types.NewPointer(inner)
		}
		for m := range types.NewMethodSet(inner).Methods() {
			names = append(names, selector(m.Obj()))
		}
	}
	return names
}

func (p *pkg) listGlobal(name string) {
	if i, found := slices.BinarySearch(p.out.Globals, name); !found {
		p.out.Globals = slices.Insert(p.out.Globals, i, name)
	}
}

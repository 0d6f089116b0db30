package toolexec

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"strings"

	"github.com/grainhpc/grain/internal/lower"
)

// wrap replaces an instantiation, method value or method expression by a tagged literal that calls it:
//
//	func() SIGNATURE { var _grainF SIGNATURE = cmp.Compare; «tag»; return func(a, b) { «prologue»; return _grainF(a, b) } }()
//	func() SIGNATURE { _grainR := &(x).embedded; _ = _grainR.M; «tag»; return func(a) { «prologue»; return _grainR.M(a) } }()
//
// If the signature or the path to the receiver cannot be written here, the site stays as it is, and a launch refuses it.
func (r *rewriter) wrap(site *lower.Site) {
	if v := r.Info.FileVersions[site.File]; v != "" && version.Compare(v, "go1.18") < 0 {
		return // types would be spelt with "any"
	}
	header, args, ok := r.spell(site.Signature, site.Expr.Pos())
	if !ok {
		return
	}

	opening, callee := "var _grainF "+header+" = ", "_grainF"
	var captures []lower.Capture
	if recv := site.Receiver; recv != nil {
		path := ")"
		for _, field := range recv.Path {
			if !field.Exported() && field.Pkg() != r.Pkg {
				return
			}
			path += "." + field.Name()
		}
		switch {
		case recv.Addr:
			opening = "_grainR := &("
		case recv.Deref:
			opening = "_grainR := *("
		default:
			opening = "_grainR := ("
		}
		selector := site.Expr.(*ast.SelectorExpr)
		callee, captures = "_grainR."+selector.Sel.Name, []lower.Capture{{Name: "_grainR"}}
		r.enclose(selector.X.End(), path+"; _ = _grainR") // which still panics if the receiver is a nil interface
	}

	call := callee + "(" + args + ")"
	if site.Signature.Results().Len() > 0 {
		call = "return " + call
	}
	declarations, prologue := r.tag(site, captures)
	r.insert(site.Expr.Pos(), "func() "+header+" { "+opening+fold)
	r.enclose(site.Expr.End(), "; "+declarations+"return "+header+" { "+prologue+call+" } }("+fold+")")
}

// spell writes sig as a func type with named parameters, and those as the arguments of a call.
// It reports whether the type means sig at pos.
func (r *rewriter) spell(sig *types.Signature, pos token.Pos) (header, args string, ok bool) {
	var params, names, results []string
	for v := range sig.Params().Variables() {
		name, t, dots := fmt.Sprintf("_grainA%d", len(names)), v.Type(), ""
		if sig.Variadic() && len(names) == sig.Params().Len()-1 {
			t, dots = t.(*types.Slice).Elem(), "..."
		}
		params, names = append(params, name+" "+dots+types.TypeString(t, r.qualifier)), append(names, name+dots)
	}
	for v := range sig.Results().Variables() {
		results = append(results, types.TypeString(v.Type(), r.qualifier))
	}
	header = "func(" + strings.Join(params, ", ") + ") (" + strings.Join(results, ", ") + ")"
	tv, err := types.Eval(r.Fset, r.Pkg, pos, header)
	return header, strings.Join(names, ", "), err == nil && types.Identical(tv.Type, sig)
}

// qualifier returns the name that the file imports pkg by.
func (r *rewriter) qualifier(pkg *types.Package) string {
	for _, spec := range r.file.Imports {
		if name := r.Info.PkgNameOf(spec); name != nil && name.Imported() == pkg && name.Name() != "_" {
			return strings.TrimPrefix(name.Name(), ".")
		}
	}
	return ""
}

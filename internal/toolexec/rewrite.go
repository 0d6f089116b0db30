package toolexec

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/lower"
)

// A rewriter tags the func values of one file, in the way that [ir.HeadMagic] describes. It only inserts text.
//
// The compiler lays out a closure's captures in the order in which its body first mentions them. So
//
//	func F[T any](x T) {
//		n := 0; n++
//		use(func() { … })
//
// becomes
//
//	func F[T any](x T) { type _grainArgs = struct{ _ *T }; «declarations of _grainH1 and _grainT1»
//		n := 0; n++
//		use(func() { _ = _grainH1; _ = x; _ = &n; _ = _grainT1; … })
type rewriter struct {
	*lower.Source
	file       *ast.File
	text       []byte
	insertions []insertion
	aliased    map[*ast.FuncDecl]bool
	tags       int
}

// fold marks where an insertion may start a new line. The compiler stops counting columns
// at 255, before it applies line directives, so a long insertion must end on a line of its own.
// Go source cannot hold this character.
const fold = "\x00"

type insertion struct {
	pos  token.Pos
	text string
}

// rewrite returns the text of a file with its sites tagged, or nil if it has none.
func rewrite(src *lower.Source, file *ast.File, text []byte, sites []*lower.Site) []byte {
	r := &rewriter{Source: src, file: file, text: text, aliased: make(map[*ast.FuncDecl]bool)}
	for _, site := range sites {
		if site.File != file {
			continue
		}
		// An outer site comes before those within it, so its prologue precedes the declarations of their tags.
		if lit, ok := site.Expr.(*ast.FuncLit); ok {
			r.literal(site, lit)
		} else {
			r.wrap(site)
		}
	}
	if len(r.insertions) == 0 {
		return nil
	}
	return r.apply()
}

func (r *rewriter) insert(pos token.Pos, text string) {
	r.insertions = append(r.insertions, insertion{pos, text})
}

// enclose is insert for the text that closes what was opened around a site. Those within the site come first.
func (r *rewriter) enclose(pos token.Pos, text string) {
	r.insertions = slices.Insert(r.insertions, 0, insertion{pos, text})
}

// apply makes the insertions, and gives every token of the source its old position.
func (r *rewriter) apply() []byte {
	slices.SortStableFunc(r.insertions, func(a, b insertion) int { return cmp.Compare(a.pos, b.pos) })
	file := r.Fset.File(r.file.Pos())
	const byteOrderMark = "\ufeff" // allowed only at the very start
	done := len(r.text) - len(bytes.TrimPrefix(r.text, []byte(byteOrderMark)))
	out := fmt.Appendf(nil, "//line %s:1:%d\n", inComment(file.Name()), 1+done)
	for _, in := range r.insertions {
		offset := file.Offset(in.pos)
		at, text := r.Fset.Position(in.pos), strings.ReplaceAll(in.text, fold, "")
		if at.Column > 0 {
			text = strings.ReplaceAll(in.text, fold, "\n")
		}
		out = append(append(out, r.text[done:offset]...), text...)
		done = offset
		// Under a directive without a column, columns are unknown, and only a new line needs mending.
		if at.Column > 0 || strings.Contains(text, "\n") {
			out = fmt.Appendf(out, "/*line :%d:%d*/", at.Line, max(at.Column, 1))
		}
	}
	return append(out, r.text[done:]...)
}

// inComment replaces what would end a line comment, or may not be in Go source, with U+FFFD.
func inComment(name string) string {
	return strings.Map(func(r rune) rune { // it decodes a byte that is not UTF-8 to that rune too
		if r == '\n' || r == '\r' || r == '\ufeff' {
			return utf8.RuneError
		}
		return r
	}, name)
}

func (r *rewriter) source(n ast.Node) string {
	file := r.Fset.File(n.Pos())
	return string(r.text[file.Offset(n.Pos()):file.Offset(n.End())])
}

// tag returns the declarations of a site's tag, and the prologue of its literal.
func (r *rewriter) tag(site *lower.Site, captures []lower.Capture) (declarations, prologue string) {
	r.tags++
	key := ir.TagKey + ":" + strconv.Quote(r.Pkg.Path()+" "+site.Name)
	declarations = fmt.Sprintf("var _grainP%[1]d *struct{ _ %[2]s %[3]q }; _grainH%[1]d, _grainT%[1]d := _grainHead{%#[4]x, _grainP%[1]d}, _grainWord(%#[5]x); ",
		r.tags, r.typeArgs(site.Decl), key, uint64(ir.HeadMagic), uint64(ir.TailMagic))
	prologue = fmt.Sprintf("_ = _grainH%d; ", r.tags)
	for _, c := range captures {
		if c.Shared {
			prologue += "_ = &" + c.Name + "; "
		} else {
			prologue += "_ = " + c.Name + "; "
		}
	}
	return declarations, prologue + fmt.Sprintf("_ = _grainT%d; ", r.tags)
}

// typeArgs returns a struct type with a pointer to each type parameter of decl, which may be nil.
// It is declared at the top of the function, where nothing can hide their names.
func (r *rewriter) typeArgs(decl *ast.FuncDecl) string {
	if decl == nil {
		return "struct{}"
	}
	sig := r.Info.Defs[decl.Name].(*types.Func).Signature()
	params := slices.AppendSeq(slices.Collect(sig.RecvTypeParams().TypeParams()), sig.TypeParams().TypeParams())
	if len(params) == 0 {
		return "struct{}"
	}
	if !r.aliased[decl] {
		r.aliased[decl] = true
		fields := ""
		for i, param := range params {
			name := param.Obj().Name()
			if name == "_" {
				suffix := fmt.Sprintf("grainParam%d", i)
				r.insert(param.Obj().Pos()+1, suffix)
				name += suffix
			}
			fields += "_ *" + name + "; "
		}
		r.insert(decl.Body.Lbrace+1, "type _grainArgs = struct{ "+fields+"}; "+fold)
	}
	return "_grainArgs"
}

func (r *rewriter) literal(site *lower.Site, lit *ast.FuncLit) {
	declarations, prologue := r.tag(site, site.Captures)
	if site.Block != nil {
		r.insert(site.Block.Lbrace+1, declarations+fold)
	} else {
		r.insert(lit.Pos(), "func() "+r.source(lit.Type)+" { "+declarations+"return ("+fold)
		r.enclose(lit.End(), ") }()")
	}
	r.insert(lit.Body.Lbrace+1, prologue+fold)
}

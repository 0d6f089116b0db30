package toolexec

import (
	"bytes"
	"go/ast"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/front/lower"
	"github.com/grainhpc/grain/internal/ir"
)

// A source is a file of the package, with the names that the compiler gives to its lines.
type source struct {
	file    *token.File
	text    []byte
	renames []rename
	sites   []*site
}

// A rename is a line directive that changes the name of the file.
type rename struct {
	start, end int    // the offsets of the name in the text
	name       string // as the compiler understands it, which go/token may not
}

// A site is an [ir.Site], with its source.
type site struct {
	*ir.Site
	expr      ast.Expr
	displaced bool // some of it lies under another name than its source's
}

// locateSites returns the sources of a package that a compiler is about to compile, and sets the Files of its sites.
func locateSites(compiler string, src *lower.Source, texts [][]byte, result *lower.Result) ([]*source, error) {
	var sources []*source
	byFile := make(map[*token.File]*source)
	for i, file := range src.Files {
		s := &source{file: src.Fset.File(file.Pos()), text: texts[i]}
		s.findRenames(file)
		if err := s.resolveRenames(compiler); err != nil {
			return nil, err
		}
		sources, byFile[s.file] = append(sources, s), s
	}
	for i, expr := range result.Sites {
		s := byFile[src.Fset.File(expr.Pos())]
		found := &site{Site: &result.IR.Sites[i], expr: expr}
		for _, name := range s.namesOf(expr) {
			found.Files = append(found.Files, src.TrimPath(name))
			found.displaced = found.displaced || name != s.original()
		}
		slices.Sort(found.Files)
		found.Files = slices.Compact(found.Files)
		s.sites = append(s.sites, found)
	}
	return sources, nil
}

// directive matches the text of a line directive after the word, and gives its name and its column.
var directive = regexp.MustCompile(`(?s)^(.*?):\d+(:\d+)?\r?$`)

func (s *source) findRenames(file *ast.File) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			var closer string
			switch {
			case strings.HasPrefix(comment.Text, "/*line "):
				closer = "*/"
			case strings.HasPrefix(comment.Text, "//line ") && s.file.PositionFor(comment.Slash, false).Column == 1:
				closer = "\n"
			default:
				continue
			}
			start := s.file.Offset(comment.Slash) + len("//line ")
			text, _, _ := bytes.Cut(s.text[start:], []byte(closer))
			// A directive with a column and no name keeps the name that the file has.
			if match := directive.FindSubmatch(text); match != nil && (len(match[1]) > 0 || match[2] == nil) {
				s.renames = append(s.renames, rename{start, start + len(match[1]), string(match[1])})
			}
		}
	}
}

// resolveRenames cleans the names and makes them absolute, as compilers do from Go 1.27 on. Earlier ones keep them as they are.
func (s *source) resolveRenames(compiler string) error {
	resolved := slices.Clone(s.renames)
	for i, r := range resolved {
		if filepath.IsAbs(r.name) {
			resolved[i].name = filepath.Clean(r.name)
		} else if r.name != "" {
			resolved[i].name = filepath.Join(filepath.Dir(s.file.Name()), r.name)
		}
	}
	if slices.Equal(resolved, s.renames) {
		return nil
	}
	older, err := predates(compiler, "go1.27")
	if !older {
		s.renames = resolved
	}
	return err
}

// original returns the name of the file that the user wrote. The copies that cgo and cover make start by giving it.
func (s *source) original() string {
	name := s.file.Name()
	if len(s.renames) > 0 && (strings.HasSuffix(name, ".cgo1.go") || strings.HasSuffix(name, ".cover.go")) {
		return s.renames[0].name
	}
	return name
}

// namesOf returns the name that the file has where e starts, and those that it is given inside e.
func (s *source) namesOf(e ast.Expr) []string {
	names := []string{s.file.Name()}
	for _, r := range s.renames {
		switch {
		case r.start < s.file.Offset(e.Pos()):
			names[0] = r.name
		case r.start < s.file.Offset(e.End()):
			names = append(names, r.name)
		}
	}
	return names
}

package toolexec

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// An object file has no columns, so it cannot tell apart two literals on one line, nor two to which line directives give
// the same place. Directives of grain's therefore put each of those in a file of its own, whose name is the real one followed by
// markPrefix and the site's mark. The tokens and their lines stay, and so the machine code does.
// The names are shortened again in the object, before the linker sees them.
const markPrefix = "/grain-mark-"

var markSuffix = regexp.MustCompile(`[/\\]grain-mark-([0-9a-f]+)`)

// chooseMarks marks the sites of a package that share a line, and those that lie under another name than their source's,
// which any package may use too. Where a source cannot have marks, a launch refuses the sites that it cannot tell apart.
func chooseMarks(importPath string, sources []*source) {
	needed, byFile := make(map[*site]bool), make(map[string][]*site)
	for _, source := range sources {
		for _, s := range source.sites {
			needed[s] = s.displaced
			for _, name := range s.Files {
				byFile[name] = append(byFile[name], s)
			}
		}
	}
	for _, sites := range byFile {
		slices.SortFunc(sites, func(a, b *site) int { return cmp.Compare(a.Line, b.Line) })
		furthest := sites[0]
		for _, s := range sites[1:] {
			if s.Line <= furthest.EndLine {
				needed[s], needed[furthest] = true, true
			}
			if s.EndLine > furthest.EndLine {
				furthest = s
			}
		}
	}
	for i, source := range sources {
		if !source.canRename() {
			continue
		}
		for j, s := range source.sites {
			if needed[s] {
				s.Mark = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%d %d %s", i, j, importPath)))
			}
		}
	}
}

// canRename reports whether a directive can give back each name that the lines of s have.
func (s *source) canRename() bool {
	isAwkward := func(name string) bool {
		return name == "" || !utf8.ValidString(name) || strings.ContainsAny(name, "\n\r\ufeff") || strings.Contains(name+"/", "*/")
	}
	return !isAwkward(s.file.Name()) && !slices.ContainsFunc(s.renames, func(r rename) bool { return isAwkward(r.name) })
}

// marked returns the text of s with its marks, or nil if it has none. That text means the same in any folder.
func (s *source) marked() []byte {
	if !slices.ContainsFunc(s.sites, func(s *site) bool { return s.Mark != "" }) {
		return nil
	}
	const byteOrderMark = "\ufeff" // allowed only at the very start
	m := &marker{source: s, name: s.file.Name(), pending: s.renames}
	m.done = len(s.text) - len(bytes.TrimPrefix(s.text, []byte(byteOrderMark)))
	m.out = fmt.Appendf(nil, "//line %s:1:%d\n", m.name, 1+m.done)
	for _, site := range s.sites {
		if site.Mark != "" {
			m.closeUpTo(site.expr.Pos())
			m.switchAt(site.expr.Pos(), append(m.open, site))
		}
	}
	m.closeUpTo(s.file.Pos(s.file.Size()))
	m.copyUpTo(len(s.text))
	return m.out
}

// A marker writes the marked text of a source.
type marker struct {
	*source
	out     []byte
	done    int      // the offset up to which the text has been copied
	pending []rename // those after that
	name    string   // that the source has there
	open    []*site  // the marked ones around that, the innermost last
}

func (m *marker) markedName() string {
	if len(m.open) == 0 {
		return m.name
	}
	return m.name + markPrefix + m.open[len(m.open)-1].Mark
}

// copyUpTo copies the text. The source's own directives get the current mark, so that they do not end it.
func (m *marker) copyUpTo(offset int) {
	for ; len(m.pending) > 0 && m.pending[0].start < offset; m.pending = m.pending[1:] {
		r := m.pending[0]
		m.name = r.name
		m.out = append(append(m.out, m.text[m.done:r.start]...), m.markedName()...)
		m.done = r.end
	}
	m.out = append(m.out, m.text[m.done:offset]...)
	m.done = offset
}

// switchAt adds a directive, after which other sites are open.
func (m *marker) switchAt(pos token.Pos, open []*site) {
	m.copyUpTo(m.file.Offset(pos))
	m.open = open
	at := m.file.Position(pos)
	at.Filename = m.markedName()
	m.out = fmt.Appendf(m.out, " /*line %s*/", at)
}

func (m *marker) closeUpTo(pos token.Pos) {
	for last := len(m.open) - 1; last >= 0 && m.open[last].expr.End() <= pos; last-- {
		m.switchAt(m.open[last].expr.End(), m.open[:last])
	}
}

// unmark gives the source files of an object their real names, and returns the marks that they had.
// Those of code that was inlined from other packages are among them.
func (o *object) unmark() map[int]string {
	marks := make(map[int]string)
	for i, name := range o.files() {
		if at := markSuffix.FindStringSubmatchIndex(name); at != nil {
			marks[i] = name[at[2]:at[3]]
			o.shortenFile(i, at[0])
		}
	}
	return marks
}

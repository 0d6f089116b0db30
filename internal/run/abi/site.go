package abi

import (
	"path"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/ir"
)

// A site is an ir.Site with its unit.
type site struct {
	*ir.Site
	unit  *Unit
	index int
}

// sitesOf returns the sites that f may have been made for. Its name is no guide, not even to its package,
// once the function around it has been inlined.
func sitesOf(f function) []site {
	marks := notes(f.entry)
	marked := sitesOn(f.line, marks, func(s *ir.Site) bool { return slices.Contains(marks, s.Mark) })
	if len(marked) == 0 {
		// A marked site is a candidate only if f has no marks, which is so in a package that could not be lowered.
		return sitesOn(f.line, []string{path.Base(f.file)}, func(s *ir.Site) bool {
			return slices.Contains(s.Files, f.file) && (s.Mark == "" || marks == nil)
		})
	}
	// A function's own code makes the func values of the sites inside it, and so has their marks too.
	if !slices.ContainsFunc(marked[1:], func(s site) bool { return !marked[0].encloses(s) }) {
		return marked[:1]
	}
	return marked
}

// sitesOn returns the sites on a line that match. It decodes only the units whose nodes list one of the keys.
func sitesOn(line int, keys []string, match func(*ir.Site) bool) (found []site) {
	for _, p := range paths() {
		listed, _ := packages()[p].sites.(string)
		if !slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(listed, "/"+key+"/") }) {
			continue
		}
		u, err := Lookup(p)
		if err != nil {
			continue
		}
		for i := range u.IR.Sites {
			if s := &u.IR.Sites[i]; s.Line <= line && line <= s.EndLine && match(s) {
				found = append(found, site{s, u, i})
			}
		}
	}
	return found
}

func (s site) encloses(t site) bool { return s.unit == t.unit && t.index <= s.index+s.Nested }

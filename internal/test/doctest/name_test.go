package doctest

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// dotted matches the name at the start of a span of code: For, Space.Fence or container.Map.Insert, but not GRAIN_SPACE.
var dotted = regexp.MustCompile(`^(?:([a-z]+)\.)?([A-Z][a-z]\w*(?:\.[A-Z]\w*)*)(?:$|[(\[])`)

func TestPortingNamesExist(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(checkout, "docs", "porting.md"))
	check(t, err)
	_, tables, _ := strings.Cut(string(source), "\n## Kokkos core\n")
	c, names := newChecker(t), 0
	for line := range strings.Lines(tables) {
		row, ok := strings.CutSuffix(line, " |\n")
		if !ok {
			continue
		}
		spans := strings.Split(row[strings.LastIndex(row, "|"):], "`")
		for i := 1; i < len(spans); i += 2 {
			match := dotted.FindStringSubmatch(spans[i])
			if match == nil {
				continue
			}
			names++
			if err := c.resolve(match[1], strings.Split(match[2], ".")); err != nil {
				t.Errorf("`%s`: %v", spans[i], err)
			}
		}
	}
	if names == 0 {
		t.Error("found no names")
	}
	if c.resolve("", []string{"Space", "Absent"}) == nil || c.resolve("algo", []string{"Absent"}) == nil {
		t.Error("a name that does not exist passes")
	}
}

// resolve looks for a name in a package, which is grain by default, and then for each of its selectors.
func (c checker) resolve(pkg string, name []string) error {
	if pkg == "" {
		pkg = "grain"
	}
	p, err := c.importer.Import(c.paths[pkg])
	if err != nil {
		return err
	}
	found := p.Scope().Lookup(name[0])
	for i := 1; i < len(name) && found != nil; i++ {
		found, _, _ = types.LookupFieldOrMethod(found.Type(), true, p, name[i])
	}
	if found == nil {
		return fmt.Errorf("package %s has no %s", pkg, strings.Join(name, "."))
	}
	return nil
}

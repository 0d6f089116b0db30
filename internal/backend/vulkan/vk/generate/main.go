// Generate writes the declarations of package vk that a folder's Go files use, and a table by which a test checks them against the header.
//
//	generate vk.xml FOLDER
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: generate vk.xml FOLDER")
	}
	r, err := readRegistry(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	used, err := usedNames(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	w := &writer{registry: r, written: map[string]bool{}}
	w.constantsAndErrors(used)
	w.commandTable(used)
	for _, name := range slices.Sorted(maps.Keys(r.types)) {
		if used[strings.TrimPrefix(name, "Vk")] && r.types[name].Category == "struct" {
			w.structure(name)
		}
	}
	facts := "// facts are expressions in C, with the values that Go has for them.\nvar facts = map[string]any{\n" + w.facts.String() + "}\n"
	if err := errors.Join(save("zvk.go", w.code.String()), save("zvk_test.go", facts)); err != nil {
		log.Fatal(err)
	}
}

func usedNames(folder string) (map[string]bool, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return nil, err
	}
	used, selector := map[string]bool{}, regexp.MustCompile(`\bvk\.(\w+)`)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, match := range selector.FindAllSubmatch(text, -1) {
			used[string(match[1])] = true
		}
	}
	return used, nil
}

func save(file, declarations string) error {
	text, err := format.Source([]byte("// Code generated from vk.xml by go generate. DO NOT EDIT.\n\npackage vk\n\nimport \"unsafe\"\n\n" + declarations))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return os.WriteFile(file, text, 0o666)
}

type writer struct {
	*registry
	code, facts bytes.Buffer
	written     map[string]bool // structures
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.code, format, args...) }
func (w *writer) fact(inC, inGo string)             { fmt.Fprintf(&w.facts, "%q: %s,\n", inC, inGo) }

func (w *writer) constantsAndErrors(used map[string]bool) {
	names := slices.Sorted(maps.Keys(w.constants))
	w.printf("const (\n")
	for _, c := range names {
		if name := constantName(c); used[name] {
			w.printf("%s = %s\n", name, w.value(c))
			w.fact(c, name)
		}
	}
	w.printf(")\n\nvar errorNames = map[int32]string{\n")
	vendors := regexp.MustCompile(`_(KHR|EXT|NV|ARM|AMD)$`)
	for _, c := range names {
		if strings.HasPrefix(c, "VK_ERROR_") && w.constants[c][0] == '-' && !vendors.MatchString(c) {
			w.printf("%s: %q,\n", w.constants[c], c)
		}
	}
	w.printf("}\n\n")
}

func (w *writer) commandTable(used map[string]bool) {
	var list string
	w.printf("var (\n")
	for _, c := range slices.Compact(slices.Sorted(slices.Values(w.commands))) {
		if name := c[len("vk"):]; used[name] {
			w.printf("%s = &Command{Name: %q}\n", name, c)
			list += name + ",\n"
		}
	}
	w.printf(")\n\nvar commands = []*Command{\n%s}\n\n", list)
}

// structure writes one, and those that it holds. Go lays out these types as C does.
func (w *writer) structure(c string) {
	if w.written[c] {
		return
	}
	w.written[c] = true
	name, sType := c[len("Vk"):], ""
	var inner []string
	w.printf("type %s struct {\n", name)
	w.fact("sizeof("+c+")", "unsafe.Sizeof("+name+"{})")
	for _, m := range w.types[c].Members {
		if !forVulkan(m.API) {
			continue
		}
		field, stars, typ := strings.ToUpper(m.Name[:1])+m.Name[1:], strings.Count(m.Rest, "*"), "unsafe.Pointer"
		if m.Type != "void" {
			element, structure := w.goType(m.Type)
			if typ = strings.Repeat("*", stars) + element; structure != "" {
				inner = append(inner, structure)
			}
		}
		if m.Length != "" {
			typ = "[" + w.value(m.Length) + "]" + typ
		} else if at := strings.Index(m.Rest, "["); at >= 0 {
			typ = strings.TrimSpace(m.Rest[at:]) + typ
		}
		if m.Values != "" {
			sType = m.Values
		}
		w.printf("%s %s\n", field, typ)
		w.fact(fmt.Sprintf("FIELD(%s, %s)", c, m.Name), fmt.Sprintf("unsafe.Offsetof(%s{}.%s)<<16 | unsafe.Sizeof(%[1]s{}.%[2]s)", name, field))
	}
	w.printf("}\n\n")
	if sType != "" {
		w.printf("// New returns a copy of s that has its type set.\nfunc (s %s) New() *%[1]s {\ns.SType = %s\nreturn &s\n}\n\n", name, w.value(sType))
		w.printf("func (s *%s) header() *header { return (*header)(unsafe.Pointer(s)) }\n\n", name)
		w.fact(sType, name+"{}.New().SType")
	}
	for _, s := range inner {
		w.structure(s)
	}
}

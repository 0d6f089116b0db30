package toolexec

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/grainhpc/grain/internal/lower"
)

// compile runs the compiler on one package, with its IR and its tags.
func compile(tool string, args []string) error {
	c, err := parseCommandLine(args)
	if err != nil {
		return err
	}
	unchanged := append([]string{tool}, args...)
	std := c.has("-std")
	s := &spec{ImportPath: c.value("-p"), GoVersion: c.value("-lang"), GoFiles: c.files}
	if len(c.files) == 0 || !lower.HasIR(s.ImportPath, std) {
		return Become(unchanged, os.Environ())
	}
	if err := s.readImportConfig(c.value("-importcfg")); err != nil {
		return err
	}
	src, texts, err := s.load()
	if err != nil {
		// The compiler's own words are the ones that users know.
		if err := command(unchanged...).Run(); err != nil {
			return err
		}
		return fmt.Errorf("package %s compiles, but grain, built with %s, cannot read it: %w", s.ImportPath, runtime.Version(), err)
	}
	rules := c.value("-trimpath")
	src.TrimPath = func(name string) string { return trimPath(rules, name) }
	result, err := lower.Package(src)
	if err != nil {
		return err
	}
	if len(result.Errors) > 0 {
		return Refusals(result.Errors)
	}

	// The go command removes the folder of the output, or keeps it for -work, and -trimpath hides it.
	output := c.value("-o")
	dir := filepath.Join(filepath.Dir(output), "grain")
	write := func(name string, text []byte) (string, error) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return "", err
		}
		return name, os.WriteFile(name, text, 0o666)
	}
	if !std {
		for i, file := range src.Files {
			if text := rewrite(src, file, texts[i], result.Sites); text != nil {
				// The compiler allows cgo's directives by the file's base name.
				if c.files[i], err = write(filepath.Join(strconv.Itoa(i), filepath.Base(c.files[i])), text); err != nil {
					return err
				}
			}
		}
	}
	unit, err := unitFile(src.Pkg, result.IR)
	if err != nil {
		return err
	}
	name, err := write("_grain_unit.go", unit)
	if err != nil {
		return err
	}
	c.files = append([]string{name}, c.files...) // variables are initialised in the order of the files

	response, err := c.writeResponseFile(dir)
	if err != nil {
		return err
	}
	if err := command(tool, response).Run(); err != nil {
		return err
	}
	facts, err := result.Facts.Encode()
	if err != nil {
		return err
	}
	return appendMember(output, factsMember, facts)
}

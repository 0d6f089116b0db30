package toolexec

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/grainhpc/grain/internal/front/lower"
)

// A compilation is one run of the compiler, for a package that should have IR.
type compilation struct {
	*commandLine
	spec
}

// compile runs the compiler on one package. Only the compiler's own errors and the refusals of launched literals fail it.
// If anything else goes wrong the package has no IR, and a launch that needs some is told why.
// But the go command would cache that, so a failure that may pass, such as a full disk, fails the build too.
func compile(tool string, args []string) error {
	line, err := parseCommandLine(tool, args)
	if err != nil {
		return err
	}
	unchanged := append([]string{tool}, args...)
	c := &compilation{line, spec{ImportPath: line.value("-p"), GoVersion: line.value("-lang"), GoFiles: line.files}}
	if len(c.files) == 0 || !lower.HasIR(c.ImportPath, c.has("-std")) {
		return Become(unchanged, os.Environ())
	}
	err = c.withIR()
	if _, refused := errors.AsType[Refusals](err); err == nil || refused || mayPass(err) {
		return err
	}
	if c.withoutIR(fmt.Errorf("grain, built with %s, could not translate it: %w", runtime.Version(), err)) == nil {
		return nil
	}
	return Become(unchanged, os.Environ()) // the compiler's own words are the ones that users know
}

// mayPass reports whether an error is the system's, in grain or in the compiler, rather than one of the source.
func mayPass(err error) bool {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return !exit.Exited() || strings.Contains(err.Error(), syscall.ENOSPC.Error())
	}
	_, isSystems := errors.AsType[syscall.Errno](err)
	return isSystems && !errors.Is(err, fs.ErrNotExist)
}

func (c *compilation) withIR() error {
	if err := c.readImportConfig(c.value("-importcfg")); err != nil {
		return err
	}
	src, texts, err := c.load()
	if err != nil {
		return err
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

	sources, err := locateSites(c.tool, src, texts, result)
	if err != nil {
		return err
	}
	if !c.has("-std") { // the standard packages that have no IR would keep the marks in the code that they inline
		chooseMarks(c.ImportPath, sources)
	}
	files := slices.Clone(c.files)
	for i, source := range sources {
		if text := source.marked(); text != nil {
			// The compiler allows cgo's directives by the file's base name.
			if files[i], err = c.write(filepath.Join(strconv.Itoa(i), filepath.Base(files[i])), text); err != nil {
				return err
			}
		}
	}
	facts, err := result.Facts.Encode()
	if err != nil {
		return err
	}
	return c.run(files, c.unitWithIR(src.Pkg.Name(), result.IR), func(a *archive) error {
		a.set(factsMember, facts)
		return a.editObject(func(o *object) error {
			return o.setTable(o.entries(o.unmark()), int(src.Sizes.Sizeof(types.Typ[types.Uintptr])))
		})
	})
}

func (c *compilation) withoutIR(cause error) error {
	first, err := parser.ParseFile(token.NewFileSet(), c.files[0], nil, parser.PackageClauseOnly)
	if err != nil {
		return err
	}
	return c.run(c.files, c.unitWithoutIR(first.Name.Name, cause), func(a *archive) error {
		err := a.editObject(func(o *object) error {
			o.unmark()
			return nil
		})
		if err == errObjectFormat { // then no package of this build has marks
			return nil
		}
		return err
	})
}

// run compiles files and the unit's file, and edits the archive. It prints what the compiler did only if all that succeeds.
func (c *compilation) run(files []string, unit []byte, edit func(*archive) error) error {
	name, err := c.write("_grain_unit.go", unit)
	if err != nil {
		return err
	}
	args := slices.Concat(c.flags, files, []string{name}) // last, so that the package's own symbols keep their numbers
	if len(strings.Join(args, " ")) > longestCommandLine {
		format, err := quotingOf(c.tool)
		if err != nil {
			return err
		}
		if name, err = c.write("args", format.join(args)); err != nil {
			return err
		}
		args = []string{"@" + name}
	}
	output, err := exec.Command(c.tool, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, bytes.Join(bytes.Fields(output), []byte(" ")))
	}
	a, err := readArchive(c.value("-o"))
	if err != nil {
		return err
	}
	if err := edit(a); err != nil {
		return err
	}
	if err := a.write(c.value("-o")); err != nil {
		return err
	}
	_, err = os.Stdout.Write(markSuffix.ReplaceAll(output, nil))
	return err
}

// write makes a file beside the output. The go command removes that folder, or keeps it for -work, and -trimpath hides it.
func (c *compilation) write(name string, text []byte) (string, error) {
	name = filepath.Join(filepath.Dir(c.value("-o")), "grain", name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return "", err
	}
	return name, os.WriteFile(name, text, 0o666)
}

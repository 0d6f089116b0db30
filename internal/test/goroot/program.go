// Package goroot turns Go's own self-checking programs, in $GOROOT/test, into kernels. Its test requires each to be right or refused.
//
// A build of each would take too long, so they become the packages of one module, which are linked into one driver.
package goroot

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Program is one file that succeeds, and prints Output, when Go runs it.
type Program struct {
	Name   string // its path in the test folder, without ".go"
	Output string // standard output and standard error together

	source string
	syntax *ast.File
}

// Folder returns the test folder of the first Go installation on the PATH that has one.
// A toolchain that the go command has downloaded has none, so it is given the programs of the release that downloaded it.
func Folder() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		cmd := exec.Command(filepath.Join(dir, "go"), "env", "GOROOT")
		cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOROOT=")
		root, err := cmd.Output()
		if err != nil {
			continue
		}
		folder := filepath.Join(strings.TrimSpace(string(root)), "test")
		if _, err := os.Stat(folder); err == nil {
			return folder, nil
		}
	}
	return "", errors.New("no Go installation on the PATH has the folder $GOROOT/test")
}

// Read returns the programs under folder that are marked "// run" with no arguments, meet their build constraints,
// and can share a binary with others.
func Read(folder string) (programs []*Program, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasSuffix(path, ".dir") { // the parts of a program of several files
			return fs.SkipDir
		}
		name, ok := strings.CutSuffix(path, ".go")
		if !ok || entry.IsDir() {
			return nil
		}
		p, err := read(folder, name)
		if p != nil {
			programs = append(programs, p)
		}
		return err
	})
	return programs, err
}

// read returns nil for a file that [Read] leaves out.
func read(folder, name string) (*Program, error) {
	path := filepath.Join(folder, name+".go")
	source, err := os.ReadFile(path)
	if err != nil || recipe(string(source)) != "run" {
		return nil, err
	}
	if match, err := build.Default.MatchFile(filepath.Split(path)); err != nil || !match {
		return nil, err
	}
	if bytes.Contains(source, []byte("\n//go:linkname ")) { // it names symbols of package main, which is the driver
		return nil, nil
	}
	syntax, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
	if err != nil || slices.ContainsFunc(syntax.Imports, needsOwnBinary) {
		return nil, err
	}
	output, err := os.ReadFile(filepath.Join(folder, name+".out"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the expected output of %s: %w", name, err)
	}
	return &Program{Name: name, Output: string(output), source: string(source), syntax: syntax}, nil
}

// recipe returns the comment that tells Go's own runner, cmd/internal/testdir, what to do with a file.
// That is the first line which is neither empty nor a build constraint.
func recipe(source string) string {
	for line := range strings.Lines(source) {
		if line = strings.TrimSpace(line); line != "" && !constraint.IsGoBuild(line) && !constraint.IsPlusBuild(line) {
			return strings.TrimSpace(strings.TrimPrefix(line, "//"))
		}
	}
	return ""
}

// needsOwnBinary reports whether a package lets a program inspect or change its process, and so notice or disturb the
// others in the driver. No kernel can call these packages.
func needsOwnBinary(spec *ast.ImportSpec) bool {
	path, _ := strconv.Unquote(spec.Path.Value)
	root, _, _ := strings.Cut(path, "/")
	return slices.Contains([]string{"C", "flag", "runtime", "syscall", "testing"}, root) || strings.HasPrefix(path, "os/")
}

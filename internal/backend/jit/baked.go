package jit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/grainhpc/grain/internal/backend/bundle"
)

// A shelf is what a cache knows of baking: the program's bundle, or else the trial that is making one.
type shelf struct {
	bundle     bundle.Bundle
	bundlePath string // empty if there is none
	trial      *bundle.Trial
}

// shelves maps the identity of a bundle's file to its *shelf, so that it is read once.
var shelves sync.Map

func openShelf() (*shelf, error) {
	if trial := bundle.CurrentTrial(); trial != nil {
		return &shelf{trial: trial}, nil
	}
	named := os.Getenv("GRAIN_BUNDLE") != ""
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil && !named { // nothing is beside a program that has no path
		return new(shelf), nil
	}
	path := bundle.Path(program)
	identity, _ := identify(path) // opening it gives the error
	if s, ok := shelves.Load(identity); ok {
		return s.(*shelf), nil
	}
	b, err := bundle.Open(path, program)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !named:
		return new(shelf), nil
	case err != nil && named:
		return nil, fmt.Errorf("GRAIN_BUNDLE: %w", err)
	case err != nil:
		return nil, err
	}
	s := &shelf{bundle: *b, bundlePath: path}
	if identity != "" {
		shelves.Store(identity, s)
	}
	return s, nil
}

// Baked returns the code of source for a target in the program's bundle, or nil.
func (c *Cache) Baked(target, source string) []byte { return c.bundle.Code(target, source) }

// record gives the trial, if there is one, code that is for one of its targets.
func (s *shelf) record(r Recipe, code []byte) error {
	if s.trial == nil || !slices.Contains(s.trial.Targets, r.Machine) {
		return nil
	}
	var part bundle.Bundle
	part.Add(r.Machine, r.Source, code)
	return s.trial.Record(&part)
}

// BakedTargets returns the targets of the program's bundle, if it has one.
func BakedTargets() ([]string, error) {
	s, err := openShelf()
	if err != nil {
		return nil, err
	}
	return s.bundle.Targets(), nil
}

// A Baked is one target of the program's bundle, standing in for a compiler that is missing.
type Baked struct {
	Target  string
	shelf   *shelf
	missing error
}

// StandIn returns the first of targets that the program's bundle has. If it has none the error wraps missing,
// which says why there is no compiler.
func StandIn(missing error, targets ...string) (*Baked, error) {
	s, err := openShelf()
	if err != nil {
		return nil, err
	}
	have := s.bundle.Targets()
	for _, target := range targets {
		if slices.Contains(have, target) {
			return &Baked{target, s, missing}, nil
		}
	}
	if s.bundlePath == "" {
		return nil, missing
	}
	return nil, fmt.Errorf("%w; and the bundle %s is for %s, not %s", missing, s.bundlePath, strings.Join(have, ", "), strings.Join(targets, " or "))
}

// String names the bundle and the target.
func (b *Baked) String() string {
	return fmt.Sprintf("the bundle %s, for %s", b.shelf.bundlePath, b.Target)
}

// Code returns what source compiled to. Its error says why that cannot be done now.
func (b *Baked) Code(source string) ([]byte, error) {
	if code := b.shelf.bundle.Code(b.Target, source); code != nil {
		return code, nil
	}
	return nil, fmt.Errorf("%v, lacks it, and it cannot be compiled: %w", b, b.missing)
}

// Variants returns what each baked variant of a kernel assumes. The kernel is known by its general source.
func (b *Baked) Variants(general string) []string { return b.shelf.bundle.Variants(b.Target, general) }

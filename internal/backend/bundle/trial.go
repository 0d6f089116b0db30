package bundle

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

// A Trial is a run of a program that compiles its kernels for some targets.
//
// It leaves each in a folder at once, as a small bundle, so that the program may exit in any way, and may start others.
type Trial struct {
	Dir     string
	Targets []string
}

const (
	dirVariable     = "GRAIN_TRIAL_DIR"
	targetsVariable = "GRAIN_TRIAL_TARGETS"
)

// Environ returns the settings that make a process part of t.
func (t *Trial) Environ() []string {
	return []string{dirVariable + "=" + t.Dir, targetsVariable + "=" + strings.Join(t.Targets, ",")}
}

// CurrentTrial returns the trial that this process is part of, or nil.
func CurrentTrial() *Trial {
	dir := os.Getenv(dirVariable)
	if dir == "" {
		return nil
	}
	return &Trial{dir, strings.Split(os.Getenv(targetsVariable), ",")}
}

// Add adds part to the trial's results.
func (t *Trial) Add(part *Bundle) error {
	return part.Write(filepath.Join(t.Dir, rand.Text()+suffix))
}

// Collect returns all that has been added.
func (t *Trial) Collect() (*Bundle, error) {
	files, err := os.ReadDir(t.Dir)
	if err != nil {
		return nil, err
	}
	all := new(Bundle)
	for _, f := range files {
		if filepath.Ext(f.Name()) != suffix {
			continue // the program exited while it wrote this
		}
		part, err := Open(filepath.Join(t.Dir, f.Name()), "")
		if err != nil {
			return nil, err
		}
		all.Merge(part)
	}
	return all, nil
}

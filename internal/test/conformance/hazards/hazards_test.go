//go:build long

package hazards

import (
	"embed"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/abi"
)

// A plant is a program with a bug that can be switched off. The lines that the report must name
// end in the comments "here: NAME" and, if there is a second, "there: NAME".
type plant struct {
	says    string
	view    string
	index   []int // if it does not depend on the order
	program func(w world, bug bool) error
}

//go:embed *_test.go
var sources embed.FS

func marked(comment string) (places []place) {
	files, _ := sources.ReadDir(".")
	for _, f := range files {
		text, _ := sources.ReadFile(f.Name())
		for i, line := range strings.Split(string(text), "\n") {
			if strings.HasSuffix(line, "// "+comment) {
				places = append(places, place{f.Name(), i + 1})
			}
		}
	}
	return places
}

type place struct {
	file string
	line int
}

// A world is a space of a test's own.
type world struct {
	*grain.Space
	t *testing.T
}

func open(t *testing.T) world {
	if !abi.Enabled() {
		t.Skip("check needs go tool grain test")
	}
	s, err := grain.Open("check")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return world{s, t}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w world) ints(label string, n int, opts ...grain.ViewOption) grain.View1[int] {
	return must(grain.NewView1[int](w.Space, label, n, opts...))
}

func (w world) stream() *grain.Space { return must(w.Stream()) }

func TestPlanted(t *testing.T) {
	all := map[string]plant{}
	for _, kind := range []map[string]plant{amongPoints, withAtomics, inTeams, atBarriers, inMemory, amongStreams, inReducers} {
		maps.Copy(all, kind)
	}
	for name, p := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := func(bug bool) error {
				w := open(t)
				return errors.Join(p.program(w, bug), w.Close())
			}
			if err := run(false); err != nil {
				t.Errorf("the corrected twin: %v", err)
			}
			var e *grain.KernelError
			if err := run(true); !errors.As(err, &e) {
				t.Fatalf("got %v, want a KernelError", err)
			}
			t.Log(e)
			if !strings.Contains(e.Reason, p.says) || e.View != p.view || p.index != nil && !slices.Equal(e.Index, p.index) {
				t.Errorf("got view %q, index %v; want %q, %v, and a reason with %q", e.View, e.Index, p.view, p.index, p.says)
			}
			// Which access of a race comes first depends on the seed.
			got := []place{{filepath.Base(e.File), e.Line}, {filepath.Base(e.Other.File), e.Other.Line}}
			want := append(marked("here: "+name), marked("there: "+name)...)
			switch {
			case len(want) == 0:
				t.Fatal("no line is marked")
			case len(want) == 1 && (got[0] != want[0] || e.Other.Line != 0 && got[1] != want[0]),
				len(want) == 2 && !(slices.Contains(got, want[0]) && slices.Contains(got, want[1])):
				t.Errorf("got the lines %v, want %v", got, want)
			}
		})
	}
}

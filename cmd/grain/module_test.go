//go:build (linux || darwin) && !grain_nodl

package main

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/testenv"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const checkout = "../.."

var release = module.Version{Path: "github.com/grainhpc/grain", Version: "v0.1.0"}

// userProgram sums n ones, for n = 1, 2, 5, 10 and so on up to its argument.
const userProgram = `package main

import (
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/grainhpc/grain"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	space, most := must(grain.Open("threads:2")), must(strconv.Atoi(os.Args[1]))
	last := 0
	for k, n := 0, 1; n <= most; k, n = k+1, n*[]int{4, 5, 4}[k%3]/2 {
		x := must(grain.NewView1[byte](space, "x", n))
		must(0, grain.For(space, x.Range().Label("fill"), func(i int) { x.Set(i, 1) }))
		last = must(grain.Reduce(space, x.Range().Label("sum"), grain.Sum[int](), func(i int) int { return int(x.At(i)) }))
		if last != n {
			log.Fatalf("the sum of %d ones is %d", n, last)
		}
	}
	fmt.Printf("%s: %d\n", space.Name(), last)
}
`

const refusedProgram = `package main

import "github.com/grainhpc/grain"

func main() {
	sum := 0
	grain.For(nil, grain.Range(0, 9), func(i int) { sum += i })
}
`

// TestOwnModule follows the README in a new module, which gets this checkout as it would a release.
func TestOwnModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds grain and its command afresh")
	}
	cc, err := exec.LookPath("cc")
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	u := newUser(t)
	u.write("main.go", userProgram)
	u.write("refused/main.go", refusedProgram)
	u.run("go mod init example.com/user")
	readme, err := os.ReadFile(filepath.Join(checkout, "README.md"))
	noError(t, err)
	for _, line := range []string{"go get " + release.Path, "go get -tool " + release.Path + "/cmd/grain"} {
		contains(t, string(readme), "\n"+line+"\n")
		u.run(line)
	}
	contains(t, u.run("go tool grain run . 10"), "threads:2: 10\n")
	u.run("go tool grain build -o program .")

	t.Run("plain go", func(t *testing.T) {
		contains(t, u.in(t).run("go run . 10"), "threads:2 (uncompiled): 10\n")
	})
	t.Run("no C compiler", func(t *testing.T) {
		contains(t, u.in(t).run("./program 10", "PATH="+t.TempDir(), "CC="), "threads:2 (uncompiled): 10\n")
	})
	t.Run("second run", func(t *testing.T) {
		u := u.in(t)
		wrapper := u.write("counting-cc", "#!/bin/sh\necho >>\"$CALLS\"\nexec \"$REAL_CC\" \"$@\"\n")
		compilations := func(log string) int {
			log = u.write(log, "")
			contains(t, u.run("./program 1000", "CC="+wrapper, "REAL_CC="+cc, "CALLS="+log), "threads:2: 1000\n")
			calls, err := os.ReadFile(log)
			noError(t, err)
			return len(calls)
		}
		if first, second := compilations("first.log"), compilations("second.log"); first == 0 || second != 0 {
			t.Errorf("the compiler ran %d times and then %d times, want some and then none", first, second)
		}
	})
	t.Run("sweep of sizes", func(t *testing.T) {
		out := u.in(t).run("./program 100000000", "GRAIN_EXPLAIN=1")
		contains(t, out, "threads:2: 100000000\n")
		for _, label := range []string{"fill", "sum"} {
			if n := strings.Count(out, `=== kernel "`+label+`"`); n < 1 || n > 4 {
				t.Errorf("kernel %q has %d variants, want 1 to 4", label, n)
			}
		}
	})
	t.Run("refusal", func(t *testing.T) {
		out, err := u.try("go tool grain build -o refused/program ./refused")
		if err == nil {
			t.Error("the build succeeded")
		}
		contains(t, out, "main.go:7: a kernel cannot contain an assignment to the captured variable sum")
	})
}

// A user has a folder, and empty caches of modules and kernels.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T) user {
	// Listing grain's imports puts their modules in our module cache, which then serves them as a proxy.
	goOutput(t, "list", "-deps", release.Path, ".")
	downloads := filepath.Join(goOutput(t, "env", "GOMODCACHE"), "cache", "download")
	env := slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "GRAIN_") })
	return user{t, t.TempDir(), append(env,
		"GOPROXY=file://"+publish(t)+",file://"+downloads, "GONOPROXY=none", "GOSUMDB=off", "GOWORK=off",
		"GOMODCACHE="+t.TempDir(), "GRAIN_CACHE="+filepath.Join(t.TempDir(), "kernels"),
		// With -trimpath the build cache's keys leave out these folders, so one run of the test serves the next.
		"GOFLAGS=-modcacherw -trimpath -buildvcs=false",
	)}
}

func (u user) in(t *testing.T) user { return user{t, u.dir, u.env} }

// write makes an executable file in the user's folder, and returns its path.
func (u user) write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	noError(u.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o777)))
	return path
}

// try runs a command line with more settings, and returns all that it prints.
func (u user) try(line string, env ...string) (string, error) {
	words := strings.Fields(line)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = u.dir, slices.Concat(u.env, env)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (u user) run(line string, env ...string) string {
	u.t.Helper()
	out, err := u.try(line, env...)
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return out
}

// publish returns the folder of a module proxy that has the checkout as release.
func publish(t *testing.T) string {
	var files []zip.File
	noError(t, fs.WalkDir(os.DirFS(checkout), ".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case d.IsDir() && strings.HasPrefix(d.Name(), "."):
			return fs.SkipDir
		case d.Type().IsRegular():
			files = append(files, checkoutFile(path))
		}
		return err
	}))
	var archive strings.Builder
	mod, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	noError(t, cmp.Or(err, zip.Create(&archive, release, files)))

	proxy := user{t: t, dir: t.TempDir()}
	for name, text := range map[string]string{
		"list":                    release.Version + "\n",
		release.Version + ".info": `{"Version": "` + release.Version + `"}`,
		release.Version + ".mod":  string(mod),
		release.Version + ".zip":  archive.String(),
	} {
		proxy.write(filepath.Join(release.Path, "@v", name), text)
	}
	return proxy.dir
}

// A checkoutFile is a path within the checkout, as a [zip.File].
type checkoutFile string

func (f checkoutFile) Path() string                 { return string(f) }
func (f checkoutFile) Lstat() (fs.FileInfo, error)  { return fs.Lstat(os.DirFS(checkout), string(f)) }
func (f checkoutFile) Open() (io.ReadCloser, error) { return os.DirFS(checkout).Open(string(f)) }

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in:\n%s", want, text[max(0, len(text)-4096):])
	}
}

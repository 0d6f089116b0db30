//go:build (linux || darwin) && !grain_nodl

package main

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain/internal/test/testenv"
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

// TestOwnModule follows the README in new modules, which get this checkout as they would a release.
func TestOwnModule(t *testing.T) {
	testenv.Long(t, "it builds grain and its command afresh")
	repository, modules := commit(t), t.TempDir()
	u := newUser(t, publish(t, repository), modules, "GONOPROXY=none")
	u.followReadme()

	u.write("main.go", userProgram)
	u.write("refused/main.go", refusedProgram)
	contains(t, u.run("go tool grain run . 10"), "threads:2: 10\n")
	u.run("go tool grain build -o program .")

	t.Run("plain go", func(t *testing.T) {
		contains(t, u.in(t).run("go run . 10"), "threads:2 (uncompiled): 10\n")
	})
	t.Run("no C compiler", func(t *testing.T) {
		contains(t, u.in(t).run("./program 10", "PATH="+t.TempDir(), "CC=absent"), "threads:2: 10\n")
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
	t.Run("from git", func(t *testing.T) {
		// The command's hash is in every key of the build cache, and the command holds the path of its source, since
		// "go tool" ignores -trimpath. So this user's module cache, emptied, is where the first one's was.
		u := u.in(t)
		fromZip := u.tool()
		u.run("go clean -modcache")
		// The proxy lacks grain. Git takes its address to mean the repository, and may use no network.
		u = newUser(t, t.TempDir(), modules, "GONOPROXY="+release.Path, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+release.Path)
		u.followReadme()
		if !bytes.Equal(u.tool(), fromZip) {
			t.Error("the command from git differs from that from the zip, and so has rebuilt the standard library")
		}
	})
}

// A user has a folder, and empty caches of modules and kernels.
type user struct {
	t   *testing.T
	dir string
	env []string
}

// newUser returns a user with a module proxy and a module cache in the given folders, and more settings.
func newUser(t *testing.T, proxy, modules string, settings ...string) user {
	// Listing grain's imports puts their modules in our module cache, which then serves them as a proxy.
	goOutput(t, "list", "-deps", release.Path, ".")
	downloads := filepath.Join(goOutput(t, "env", "GOMODCACHE"), "cache", "download")
	return user{t, t.TempDir(), append(slices.Concat(withoutSettings(), gitEnv, settings),
		"GOPROXY=file://"+proxy+",file://"+downloads, "GOSUMDB=off", "GOWORK=off",
		"GOMODCACHE="+modules, "GRAIN_CACHE="+filepath.Join(t.TempDir(), "kernels"),
		// With -trimpath the build cache's keys leave out these folders, so one user's builds serve the next.
		"GOFLAGS=-modcacherw -trimpath -buildvcs=false",
	)}
}

func (u user) in(t *testing.T) user { return user{t, u.dir, u.env} }

// followReadme saves the README's first program in a new module, and runs the commands that the README gives for that.
func (u user) followReadme() {
	u.t.Helper()
	readme, err := os.ReadFile(filepath.Join(checkout, "README.md"))
	noError(u.t, err)
	block := func(language, start string) string {
		_, rest, found := strings.Cut(string(readme), "```"+language+"\n"+start)
		if !found {
			u.t.Fatalf("the README has no block of %s that starts with %q", language, start)
		}
		rest, _, _ = strings.Cut(rest, "```")
		return start + rest
	}
	u.write("main.go", block("go", "package main"))
	u.run("go mod init example.com/user")
	var out string
	for line := range strings.Lines(block("sh", "go get ")) {
		command, _, _ := strings.Cut(line, "#")
		out = u.run(command, "GRAIN_EXPLAIN=1")
	}
	contains(u.t, out, block("text", ""))
	contains(u.t, out, "=== kernel") // which only a compiled launch prints
}

// tool returns the binary that "go tool grain" runs.
func (u user) tool() []byte {
	u.t.Helper()
	binary, err := os.ReadFile(strings.TrimSpace(u.run("go tool -n grain")))
	noError(u.t, err)
	return binary
}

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

// gitEnv keeps git from the settings of whoever runs the test.
var gitEnv = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}

// commit returns the folder of a new git repository, which has the files of the checkout tagged as release.
func commit(t *testing.T) string {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	source, err := filepath.Abs(checkout)
	noError(t, err)
	git := user{t, t.TempDir(), slices.Concat(withoutSettings(), gitEnv)}
	git.run("git init --quiet")
	git.run("git add --all", "GIT_WORK_TREE="+source, "GIT_DIR="+filepath.Join(git.dir, ".git"))
	git.run("git -c user.name=user -c user.email=user@example.com commit --quiet --message=release")
	git.run("git tag " + release.Version)
	git.run("git reset --quiet --hard")
	return git.dir
}

// withoutSettings returns the environment, less what would steer grain or git.
func withoutSettings() []string {
	return slices.DeleteFunc(os.Environ(), func(s string) bool { return strings.HasPrefix(s, "GRAIN_") || strings.HasPrefix(s, "GIT_") })
}

// publish returns the folder of a module proxy that has the files of a repository as release.
func publish(t *testing.T, repository string) string {
	var archive strings.Builder
	mod, err := os.ReadFile(filepath.Join(repository, "go.mod"))
	noError(t, cmp.Or(err, zip.CreateFromDir(&archive, release, repository)))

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

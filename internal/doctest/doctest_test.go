package doctest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func TestPrograms(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages in docs: %v", err)
	}
	programs := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		blocks := fenced.FindAllStringSubmatch(string(text), -1)
		for i, b := range blocks {
			if b[1] != "go" || !strings.HasPrefix(b[2], "package main\n") {
				continue
			}
			programs++
			line := 1 + strings.Count(string(text[:strings.Index(string(text), b[0])]), "\n")
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(page), line), func(t *testing.T) {
				if i+1 == len(blocks) || blocks[i+1][1] != "text" {
					t.Fatal("no block of text gives the program's output")
				}
				if got, want := output(t, b[2]), blocks[i+1][2]; got != want {
					t.Errorf("the program prints\n%sbut the page says\n%s", got, want)
				}
			})
		}
	}
	if programs == 0 {
		t.Error("found no programs")
	}
}

// output runs a program against this checkout, as plain Go, and returns its standard output.
func output(t *testing.T, program string) string {
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(program), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "run", file)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GRAIN_SPACE=threads:3"), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

package doctest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const checkout = "../../.."

// A page is what the tests need of a Markdown file.
type page struct {
	name    string // within the checkout
	blocks  []block
	links   []string
	anchors map[string]bool
}

// A passage is some lines of a page.
type passage struct {
	line int
	text string
}

// A block is a block of code, with the declarations that it takes for granted.
type block struct {
	passage
	language string
	given    passage
}

var packageClause = regexp.MustCompile(`(?m)^package (\w+)`)

func (b block) isProgram() bool {
	clause := packageClause.FindStringSubmatch(b.text)
	return b.language == "go" && clause != nil && clause[1] == "main"
}

// pages returns the README and all that is under docs.
func pages(t *testing.T) []page {
	t.Helper()
	root, names := os.DirFS(checkout), []string{"README.md"}
	check(t, fs.WalkDir(root, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			names = append(names, name)
		}
		return err
	}))
	var all []page
	for _, name := range names {
		source, err := fs.ReadFile(root, name)
		check(t, err)
		all = append(all, parsePage(name, source))
	}
	return all
}

func parsePage(name string, source []byte) page {
	p := page{name: name, anchors: map[string]bool{}}
	content := func(n ast.Node) passage {
		if n.Lines().Len() == 0 {
			return passage{}
		}
		return passage{1 + bytes.Count(source[:n.Lines().At(0).Start], []byte("\n")), string(n.Lines().Value(source))}
	}
	var given passage
	ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			p.blocks = append(p.blocks, block{content(n), string(n.Language(source)), given})
		case *ast.CodeBlock:
			p.blocks = append(p.blocks, block{passage: content(n)})
		case *ast.HTMLBlock:
			html := content(n)
			if n.HasClosure() {
				html.text += string(n.ClosureLine.Value(source))
			}
			if rest, ok := strings.CutPrefix(html.text, "<!-- given"); ok {
				given.line = html.line
				given.text, _, _ = strings.Cut(rest, "-->")
			}
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			p.addAnchor(content(n).text)
		}
		return ast.WalkContinue, nil
	})
	return p
}

var punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)

// addAnchor names a heading as GitHub does.
func (p page) addAnchor(heading string) {
	stem := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := stem
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprint(stem, "-", n)
	}
	p.anchors[anchor] = true
}

func TestBlocksNameTheirLanguage(t *testing.T) {
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if b.language == "" || b.language != "go" && (strings.EqualFold(b.language, "go") || b.language == "golang") {
				t.Errorf("%s:%d: mark the block as go, text, sh or another language: only then can its Go be checked", p.name, b.line)
			}
		}
	}
}

// goList runs go list in the checkout.
func goList(t *testing.T, args ...string) ([]byte, error) {
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = checkout, t.Output()
	return cmd.Output()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

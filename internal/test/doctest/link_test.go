package doctest

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	for _, p := range pages(t) {
		for _, link := range p.links {
			if err := follow(p, link); err != nil {
				t.Errorf("%s: the link to %s: %v", p.name, link, err)
			}
		}
	}
}

// follow looks for the file and the heading that a relative link names. It passes any other link.
func follow(from page, link string) error {
	u, err := url.Parse(link)
	if err != nil || u.IsAbs() {
		return err
	}
	to := from
	if u.Path != "" {
		root, name := os.DirFS(checkout), path.Join(path.Dir(from.name), u.Path)
		if path.Ext(name) != ".md" {
			_, err := fs.Stat(root, name)
			return err
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		to = parsePage(name, source)
	}
	if u.Fragment != "" && !to.anchors[u.Fragment] {
		return fmt.Errorf("%s has no such heading", to.name)
	}
	return nil
}

func TestBrokenLinksAreFound(t *testing.T) {
	p := parsePage("docs/new.md", []byte("# A `b`, c\n# A b c\n[x](#a-b-c) [x](#a-b-c-1) [x](../README.md#grain) [x](../LICENSE) `f[T](x)`\n"+
		"[x](#a) [x](README.md) [x](../README.md#absent) ![x](absent.png)"))
	if len(p.links) != 8 {
		t.Fatalf("found the links %q, want 8", p.links)
	}
	for i, link := range p.links {
		if err := follow(p, link); (err == nil) != (i < 4) {
			t.Errorf("%s: got %v", link, err)
		}
	}
}

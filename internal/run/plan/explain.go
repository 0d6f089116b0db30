package plan

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/pass"
)

// explaining is set by `go tool grain explain`.
var explaining = os.Getenv("GRAIN_EXPLAIN") != ""

// explain prints a new variant k of a plan: its checks, its IR and its source.
func explain(b *Binding, p *Plan, assumed *pass.Context, k *kir.Func, v *Variant) {
	type line struct {
		at           string
		proved, kept int
	}
	var lines []line
	p.kernel.Body.Walk(func(s *kir.Value) {
		if s.Op != kir.Check {
			return
		}
		file, number := blame(s.Site)
		at := fmt.Sprintf("%s:%d", file, number)
		if file == "" {
			at = "inside grain"
		}
		i := slices.IndexFunc(lines, func(l line) bool { return l.at == at })
		if i < 0 {
			i, lines = len(lines), append(lines, line{at: at})
		}
		if assumed.Proved[s] {
			lines[i].proved++
		} else {
			lines[i].kept++
		}
	})
	var out strings.Builder
	machine := ""
	if b.dry {
		machine = " for " + b.info.Model
	}
	fmt.Fprintf(&out, "=== kernel %q%s, variant %d (disjoint: %t, streaming: %t)\n--- checks\n", b.Label, machine, len(p.variants)+1, v.disjoint, v.streaming)
	for _, l := range lines {
		fmt.Fprintf(&out, "%s: %d proved away, %d kept\n", l.at, l.proved, l.kept)
	}
	fmt.Fprintf(&out, "--- IR\n%s--- source\n%s\n", k, v.Text[v.Prelude:])
	os.Stderr.WriteString(out.String())
}

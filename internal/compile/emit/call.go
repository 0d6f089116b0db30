package emit

import (
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// function prints one that the kernel calls. It cannot fail, and returns its results in a struct of its own name.
func (p *printer) function(f *kir.Func) {
	name := p.fresh(f.Name)
	p.callees[f] = name
	p.body(f)
	numbered := func(stem string, types []kir.Type) (list []param) {
		for i, t := range types {
			list = append(list, param{storage(t), fmt.Sprint(stem, i)})
		}
		return list
	}
	var b strings.Builder
	fmt.Fprintf(&b, "struct %s_results { %s };\n", name, join(numbered("r", f.Results), "%s %s;", " "))
	fmt.Fprintf(&b, "static __attribute__((noinline)) struct %s_results %[1]s(%s) {\n", name, join(numbered("a", f.Params), "%s %s", ", "))
	fmt.Fprintf(&b, "  typedef struct %s_results results;\n", name)
	p.statements(&b)
	p.globals = append(p.globals, b.String())
}

func (p *printer) callFunction(s *kir.Value) {
	callee, results := p.callees[s.Callee()], p.fresh("results")
	p.line("const struct %s_results %s = %[1]s(%[3]s);", callee, results, list(s.Args, p.text))
	for i, phi := range s.Phis {
		p.names[phi] = fmt.Sprintf("%s.r%d", results, i)
	}
}

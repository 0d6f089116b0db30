package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// An Interleave becomes a state machine. Each thread has a frame on the heap, with its own locals, the number of the Yield at
// which it stopped, and the operands of that. The code is printed once, and is entered by a jump to that Yield.
type threads struct {
	yields []*kir.Value
	next   string // the label at which the next thread's turn begins
}

// ownedLocal reports whether v is a Local of which each thread of an Interleave has its own.
func ownedLocal(v *kir.Value) bool { return v.Op == kir.Local && len(v.Args) > 0 }

func (p *printer) interleave(s *kir.Value) {
	t := &threads{next: p.fresh("next")}
	frame, n := p.fresh("frame"), p.operand(s.Args[0])
	var fields []string
	s.Body.Values(func(v *kir.Value) {
		if v.Op == kir.Yield {
			t.yields = append(t.yields, v)
		} else if ownedLocal(v) {
			fields = append(fields, localArray(p.name(v), v))
			p.names[v] = "own->" + p.names[v]
		}
	})
	p.heap, p.threads = true, t
	if len(t.yields) == 0 { // the threads run one after another, and can share a frame
		p.line("{")
		p.line("struct { u64 rank; %s } one, *const own = &one;", strings.Join(fields, " "))
		p.line("for (own->rank = 0; own->rank < %s; own->rank++) {", n)
		p.block(s.Body, nil)
		p.line("}")
		p.line("}")
		p.threads = nil
		return
	}

	p.line("{")
	p.line("struct %s *const frames = grow(heap, %s * sizeof *frames);", frame, n)
	p.line("if (unlikely(!frames)) {")
	p.fail(&kir.Value{Args: s.Args[:1], Site: &kir.Site{Frame: s.Site.Frame, Kind: kir.Panicked, Format: "out of memory for the threads of a team"}})
	p.line("}")
	p.line("for (u64 i = 0; i < %s; i++) frames[i].rank = i, frames[i].resume = 0;", n)
	p.line("for (u64 running = %s; running > 0;) for (struct %s *own = frames; own < frames + %[1]s; own++) {", n, frame)
	cases := ""
	for i := range t.yields {
		cases += fmt.Sprintf("case %d: goto %s_%[1]d; ", i+1, t.next)
	}
	p.line("switch (own->resume) { %scase -1: continue; }", cases)
	p.line("{")
	p.block(s.Body, nil)
	p.line("}")
	p.line("own->resume = -1, running--;")
	p.line("%s:;", t.next)
	p.line("}")
	p.line("}")
	p.threads = nil

	var saved []*kir.Value
	for _, y := range t.yields {
		for _, v := range y.Args {
			if !slices.Contains(saved, v) {
				saved, fields = append(saved, v), append(fields, p.field(v))
			}
		}
	}
	p.globals = append(p.globals, fmt.Sprintf("struct %s { u64 rank; i64 resume; %s };", frame, strings.Join(fields, " ")))
}

// field declares the place in a frame where v is kept. The heap is not aligned for vectors.
func (p *printer) field(v *kir.Value) string {
	if v.Type.IsVector() {
		return fmt.Sprintf("%s %s __attribute__((packed));", storage(v.Type), p.names[v])
	}
	return fmt.Sprintf("%s %s;", storage(v.Type), p.names[v])
}

func (p *printer) yield(s *kir.Value) {
	t := p.threads
	number := slices.Index(t.yields, s) + 1
	var save, restore string
	for _, v := range s.Args {
		save += fmt.Sprintf("own->%s = %[1]s; ", p.names[v])
		restore += fmt.Sprintf(" %s = own->%[1]s;", p.names[v])
	}
	p.line("%sown->resume = %d;", save, number)
	p.line("goto %s;", t.next)
	p.line("%s_%d:;%s", t.next, number, restore)
}

// constant returns the qualifier of a variable that is set once, unless it may have to be restored after a Yield.
func (p *printer) constant() string {
	if p.threads != nil {
		return ""
	}
	return "const "
}

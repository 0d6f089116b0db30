package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/kir"
)

// An Interleave becomes a state machine. Each thread has a frame on the heap, with its own locals, the number of the Yield at
// which it stopped, and the values that are live there. The code is printed once, and is entered by a jump to that Yield.
type threads struct {
	stmt   *kir.Value
	live   map[*kir.Value][]*kir.Value // at each Yield
	yields []*kir.Value
	next   string // the label at which the next thread's turn begins
}

// ownedLocal reports whether v is a Local of which each thread of an Interleave has its own.
func ownedLocal(v *kir.Value) bool { return v.Op == kir.Local && len(v.Args) > 0 }

func (p *printer) interleave(s *kir.Value) {
	t := &threads{stmt: s, next: p.fresh("next")}
	t.live, t.yields = p.liveAtYields(s)
	frame, n := p.fresh("frame"), p.operand(s.Args[0])
	var fields []string
	s.Body.Values(func(v *kir.Value) {
		if ownedLocal(v) {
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
	p.fail(&kir.Value{Args: s.Args[:1], Site: &kir.Site{Frame: s.Site.Frame, Kind: kir.Panicked, Format: "out of memory for the threads of a team"}}, nil)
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
		for _, v := range t.live[y] {
			if !slices.Contains(saved, v) {
				saved, fields = append(saved, v), append(fields, fmt.Sprintf("%s %s;", storage(v.Type), p.names[v]))
			}
		}
	}
	p.globals = append(p.globals, fmt.Sprintf("struct %s { u64 rank; i64 resume; %s };", frame, strings.Join(fields, " ")))
}

func (p *printer) yield(s *kir.Value) {
	t := p.threads
	number := slices.Index(t.yields, s) + 1
	var save, restore string
	for _, v := range t.live[s] {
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

// liveAtYields returns the Yields of an Interleave, and for each the variables in scope that are used after it,
// or in a loop around it.
func (p *printer) liveAtYields(region *kir.Value) (map[*kir.Value][]*kir.Value, []*kir.Value) {
	type loop struct {
		start int
		uses  []*kir.Value
	}
	var (
		clock            int
		defined, lastUse = map[*kir.Value]int{}, map[*kir.Value]int{}
		loops            []*loop
		scope, yields    []*kir.Value
		inScope          = map[*kir.Value][]*kir.Value{}
	)
	var use func(user *kir.Value)
	use = func(user *kir.Value) {
		for _, v := range user.Args {
			if p.inline[v] {
				use(v)
				continue
			}
			lastUse[v] = clock
			if i := slices.IndexFunc(loops, func(l *loop) bool { return l.start > defined[v] }); i >= 0 {
				loops[i].uses = append(loops[i].uses, v)
			}
		}
	}
	define := func(values ...*kir.Value) {
		for _, v := range values {
			defined[v], scope = clock, append(scope, v)
		}
	}
	var walk func(b *kir.Block, phis []*kir.Value)
	walk = func(b *kir.Block, phis []*kir.Value) {
		if b == nil {
			return
		}
		outer := len(scope)
		define(phis...)
		for _, s := range b.Stmts {
			clock++
			for _, v := range p.before[s] {
				use(v)
				define(v)
			}
			use(s)
			switch clock++; s.Op {
			case kir.Yield:
				yields, defined[s], inScope[s] = append(yields, s), clock, slices.Clone(scope)
			case kir.Loop:
				l := &loop{start: clock}
				loops = append(loops, l)
				walk(s.Body, s.Phis)
				loops = loops[:len(loops)-1]
				clock++
				for _, v := range l.uses {
					lastUse[v] = clock
				}
			default:
				walk(s.Body, nil)
				walk(s.Else, nil)
				if define(s.Phis...); s.Type != kir.Void {
					define(s)
				}
			}
		}
		scope = scope[:outer]
	}
	walk(region.Body, nil)
	for _, y := range yields {
		inScope[y] = slices.DeleteFunc(inScope[y], func(v *kir.Value) bool { return lastUse[v] <= defined[y] })
	}
	return inScope, yields
}

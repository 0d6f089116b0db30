package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grainhpc/grain/internal/kir"
	"github.com/grainhpc/grain/internal/opt"
)

// A region is a Lanes statement that is being printed.
//
// A mask variable says which lanes are running, and code is reached only if some are. When the last of them goes to wait
// at the end of a divergent Scope, control skips to the nearest place where others are waiting.
type region struct {
	*opt.Shapes
	parts int
	on    string // the mask variable
	full  bool   // all lanes are known to be running
	idle  string // the label to skip to

	prefetches bool
}

const allLanes = "splat(i64, -1)"

func (p *printer) lanes(s *kir.Value) {
	p.declarePhis(s)
	p.vectors = true
	p.region = &region{Shapes: opt.FindShapes(s), parts: int(s.Aux) / p.width(), full: true, prefetches: s.Text == kir.Prefetching}
	p.line("{ // %d lanes", s.Aux)
	p.indent++
	p.on = p.newMask("on", func(int) string { return allLanes })
	p.block(s.Body, nil)
	p.line("}")
	p.region = nil
}

func (p *printer) mask(part int) string {
	if p.full {
		return allLanes
	}
	return p.suffixed(p.on, part)
}

func (p *printer) each(text func(part int) string, separator string) string {
	items := make([]string, p.parts)
	for part := range items {
		items[part] = text(part)
	}
	return strings.Join(items, separator)
}

func (p *printer) newMask(stem string, value func(part int) string) string {
	name := p.fresh(stem)
	p.line("mask %s;", p.each(func(part int) string { return p.suffixed(name, part) + " = " + value(part) }, ", "))
	return name
}

// masks prints an assignment for each part. In the format, $0, $1 and so on stand for that part of the named masks.
func (p *printer) masks(format string, names ...string) {
	p.line("%s", p.each(func(part int) string {
		text := format
		for i, name := range names {
			text = strings.ReplaceAll(text, fmt.Sprint("$", i), p.suffixed(name, part))
		}
		return text
	}, " "))
}

func (p *printer) anyOf(name string) string {
	return "any(" + p.each(func(part int) string { return p.suffixed(name, part) }, " | ") + ")"
}

// vectorStmt prints s and reports true, unless all the running lanes do it as one.
func (p *printer) vectorStmt(s *kir.Value) bool {
	varies := false
	for _, a := range s.Args {
		varies = varies || !p.Of(a).Uniform()
	}
	switch {
	case s.Op == kir.Lane:
		p.line("const u64 %s = 0;", p.name(s))
	case s.Op == kir.Loop:
		p.full = p.full && !p.leaks(s)
		return false
	case s.Op == kir.If && !varies:
		p.uniformIf(s)
	case s.Op == kir.If:
		p.splitIf(s)
	case s.Op == kir.Scope && p.Divergent[s]:
		p.divergentScope(s)
	case s.Op == kir.Scope:
		full := p.full && !p.leaks(s)
		p.declarePhis(s)
		p.line("{")
		p.block(s.Body, []*kir.Value{s})
		p.line("}")
		p.label(p.names[s])
		p.full = full
	case s.Op == kir.Jump && p.Divergent[s.Target]:
		p.wait(s)
		p.line("%s", p.jump(p.idle))
	case s.Op == kir.Jump || !varies:
		return false
	case s.Op == kir.Check:
		p.vectorCheck(s)
	case s.Op == kir.Store:
		p.vectorStore(s)
	default:
		p.vectorResult(s)
	}
	return true
}

// leaks reports whether lanes can leave s, to wait at the end of a Scope around it.
func (p *printer) leaks(s *kir.Value) bool {
	inside, leaks := map[*kir.Value]bool{}, false
	(&kir.Block{Stmts: []*kir.Value{s}}).Walk(func(x *kir.Value) {
		inside[x] = true
		leaks = leaks || x.Op == kir.Jump && p.Divergent[x.Target] && !inside[x.Target]
	})
	return leaks
}

func (p *printer) uniformIf(s *kir.Value) {
	full := p.full
	p.line("if (%s) {", p.text(s.Args[0]))
	p.block(s.Body, nil)
	if p.full = full; s.Else != nil && len(s.Else.Stmts) > 0 {
		p.line("} else {")
		p.block(s.Else, nil)
	}
	p.line("}")
	p.full = full && !p.leaks(s)
}

// guarded prints b, and then the place to which it skips once no lane is running.
func (p *printer) guarded(open string, b *kir.Block) {
	outer := p.idle
	p.idle = p.fresh("idle")
	p.line("%s", open)
	p.block(b, nil)
	p.line("}")
	p.label(p.idle)
	p.idle = outer
}

// rejoined goes on after s with the lanes that are running, which were all those before it unless it leaks.
func (p *printer) rejoined(s *kir.Value, wasFull bool) {
	if p.leaks(s) {
		p.line("if (!%s) %s", p.anyOf(p.on), p.jump(p.idle))
		wasFull = false
	} else if wasFull {
		p.masks("$0 = "+allLanes+";", p.on)
	}
	p.full = wasFull
}

func (p *printer) splitIf(s *kir.Value) {
	full := p.full
	taken := p.newMask("taken", func(part int) string { return p.vector(s.Args[0], part) })
	rest := p.newMask("rest", func(part int) string { return p.mask(part) + " & ~" + p.suffixed(taken, part) })
	p.masks("$0 &= $1;", p.on, taken)
	p.full = false
	if exit := p.cheapExit(s.Body); exit != nil {
		p.wait(exit)
	} else {
		p.guarded("if ("+p.anyOf(p.on)+") {", s.Body)
	}
	if s.Else != nil && len(s.Else.Stmts) > 0 {
		p.masks("$1 = $0; $0 = $2; $2 = $1;", p.on, taken, rest)
		p.full = false
		p.guarded("if ("+p.anyOf(p.on)+") {", s.Else)
	}
	p.masks("$0 |= $1;", p.on, rest)
	p.rejoined(s, full)
}

// cheapExit returns the jump that b consists of, if doing it for no lanes costs less than a branch that is hard to predict.
func (p *printer) cheapExit(b *kir.Block) *kir.Value {
	const mostResults = 4
	if len(b.Stmts) != 1 {
		return nil
	}
	jump := b.Stmts[0]
	computed := func(v *kir.Value) bool { return v.Op.Pure() && v.Op != kir.Const && p.names[v] == "" }
	if jump.Op != kir.Jump || !p.Divergent[jump.Target] || len(jump.Args) > mostResults || slices.ContainsFunc(jump.Args, computed) {
		return nil
	}
	return jump
}

// wait sends the running lanes to the end of the divergent Scope that a jump names.
func (p *printer) wait(jump *kir.Value) {
	p.assign(jump.Target, jump.Args)
	p.masks("$0 |= $1; $1 = (mask){0};", p.names[jump.Target], p.on)
}

func (p *printer) divergentScope(s *kir.Value) {
	full := p.full
	p.declarePhis(s)
	p.names[s] = p.newMask("waiting", func(int) string { return "{0}" })
	p.guarded("{", s.Body)
	p.masks("$0 = $1;", p.on, p.names[s])
	p.rejoined(s, full)
}

func (p *printer) vectorCheck(s *kir.Value) {
	bad := p.newMask("bad", func(part int) string { return p.mask(part) + " & ~" + group(p.vector(s.Args[0], part)) })
	for part := range p.parts {
		p.line("if (unlikely(any(%s))) {", p.suffixed(bad, part))
		p.line("const int l = first_lane(%s);", p.suffixed(bad, part))
		p.fail(s, func(v *kir.Value) string { return p.laneText(v, part, "l") })
		p.line("}")
	}
}

// start returns the address of a part of a contiguous access.
func (p *printer) start(address *kir.Value, t kir.Type, part int) string {
	if part == 0 {
		return p.text(address)
	}
	return fmt.Sprintf("%s + %d", p.operand(address), part*p.width()*t.Size())
}

func (p *printer) vectorStore(s *kir.Value) {
	if run := p.Record(s); run != nil && p.full {
		if s == run[len(run)-1] { // only now have all the fields been computed
			p.storeRecords(run)
		}
		return
	}
	address, t := s.Args[0], s.Args[1].Type
	for part := range p.parts {
		x := reinterpret(t.Unsigned(), p.vector(s.Args[1], part))
		if t == kir.Bool {
			x = convertVector(kir.U8, t, group(p.vector(s.Args[1], part)))
		}
		switch {
		case !p.Contiguous(s):
			p.line("scatter_%s(%s, %s, %s);", t.Unsigned(), p.vector(address, part), x, p.mask(part))
		case !p.full:
			p.line("store_masked_%s(%s, %s, %s);", t.Unsigned(), p.start(address, t, part), x, p.mask(part))
		default:
			p.storeWhole(address, t, part, x)
		}
	}
}

// storeWhole stores x as the n-th vector of t from lane 0's address.
func (p *printer) storeWhole(address *kir.Value, t kir.Type, n int, x string) {
	wholeLines := int(p.Of(address).Step)*p.parts*p.width()%opt.CacheLine == 0
	if region := address.Base(); t.Size() >= 4 && wholeLines && region.Op == kir.Param && p.Stream[int(region.Aux)] {
		p.streams = true
		p.line("stream_%s(%s, %d, %s);", t.Unsigned(), p.text(address), n, x)
		return
	}
	p.line("store_%s(%s, %s);", t.Unsigned(), p.start(address, t, n), x)
}

// storeRecords prints a run of stores that [opt.Shapes.Record] found. Each pass zips the first half of the vectors with
// the second, and as many passes as there are bits in a field's number leave the lanes in the order of memory.
func (p *printer) storeRecords(run []*kir.Value) {
	address, t := run[0].Args[0], run[0].Args[1].Type.Unsigned()
	define := func(x string) string {
		name := p.fresh("fields")
		p.line("const %sv %s = %s;", t, name, x)
		return name
	}
	for part := range p.parts {
		var vectors []string
		for _, field := range run {
			vectors = append(vectors, define(reinterpret(t, p.vector(field.Args[1], part))))
		}
		for pass := 1; pass < len(run); pass *= 2 {
			var zipped []string
			for k, x := range vectors[:len(run)/2] {
				y := vectors[k+len(run)/2]
				zipped = append(zipped, define(fmt.Sprintf("zip(%s, %s, %s, 0)", t, x, y)), define(fmt.Sprintf("zip(%s, %s, %s, 1)", t, x, y)))
			}
			vectors = zipped
		}
		for k, x := range vectors {
			p.storeWhole(address, t, part*len(run)+k, x)
		}
	}
}

func (p *printer) vectorLoad(s *kir.Value, part int) string {
	address, t := s.Args[0], s.Type
	var x string
	switch {
	case !p.Contiguous(s):
		x = fmt.Sprintf("gather_%s(%s, %s)", t.Unsigned(), p.vector(address, part), p.mask(part))
	case !p.full:
		x = fmt.Sprintf("load_masked_%s(%s, %s)", t.Unsigned(), p.start(address, t, part), p.mask(part))
	case p.prefetches:
		x = fmt.Sprintf("load_%s(prefetched(%s))", t.Unsigned(), p.start(address, t, part))
	default:
		x = fmt.Sprintf("load_%s(%s)", t.Unsigned(), p.start(address, t, part))
	}
	if t == kir.Bool {
		return "-(mask)" + convertVector(kir.U64, kir.U8, x)
	}
	return reinterpret(lane(t), x)
}

func (p *printer) vectorResult(s *kir.Value) {
	p.name(s)
	t := s.Type
	if s.Op == kir.LaneXor && s.Args[1].Op != kir.Const {
		p.line("const union { %s parts[%d]; %s lanes[%d]; } %s_all = {{%s}};", vectorType(t), p.parts, lane(t), p.parts*p.width(),
			p.names[s], p.each(func(part int) string { return p.vector(s.Args[0], part) }, ", "))
	}
	p.defineVector(s, func(part int) string {
		switch s.Op {
		case kir.Load:
			return p.vectorLoad(s, part)
		case kir.LaneXor:
			return p.exchange(s, part)
		}
		divisor := blend(t, p.mask(part), p.vector(s.Args[1], part), fmt.Sprintf("splat(%s, 1)", lane(t)))
		return fmt.Sprintf("map2(%s, %s, %s, %s)", lane(t), p.function(s), p.vector(s.Args[0], part), divisor)
	})
}

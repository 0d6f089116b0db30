package emit

import (
	"slices"

	"github.com/grainhpc/grain/internal/kir"
)

// A placement says where each pure value is computed: as late as all its uses allow, but outside the loops
// in which it is invariant.
type placement struct {
	before map[*kir.Value][]*kir.Value // the values to compute before a statement, operands first
	inline map[*kir.Value]bool         // the values that are written out at their one use instead
}

// A position is a statement, with the chain of those around it.
type position struct {
	stmt         *kir.Value
	block        *kir.Block
	index, depth int
	outer        *position
}

// maxNesting bounds the depth of an expression that is written on one line.
const maxNesting = 4

func place(body *kir.Block) *placement {
	at, uses := map[*kir.Value]*position{}, map[*kir.Value]int{}
	user := map[*kir.Value]*kir.Value{}
	use := func(by *kir.Value, pos *position) {
		for _, a := range by.Args {
			if a.Op.Pure() {
				at[a], user[a] = earliest(at[a], pos), by
				uses[a] += repeats(by)
			}
		}
	}
	var walk func(b *kir.Block, outer *position, depth int)
	walk = func(b *kir.Block, outer *position, depth int) {
		if b == nil {
			return
		}
		for i, s := range b.Stmts {
			at[s] = &position{s, b, i, depth, outer}
			use(s, at[s])
			walk(s.Body, at[s], depth+1)
			walk(s.Else, at[s], depth+1)
		}
	}
	walk(body, nil, 0)

	var pure []*kir.Value
	body.Values(func(v *kir.Value) {
		if v.Op.Pure() && v.Op > kir.Builtin {
			pure = append(pure, v)
		}
	})
	p := &placement{map[*kir.Value][]*kir.Value{}, map[*kir.Value]bool{}}
	nesting := map[*kir.Value]int{}
	for _, v := range slices.Backward(pure) {
		pos := at[v]
		for around := pos.outer; around != nil; around = around.outer {
			if s := around.stmt; (s.Op == kir.Loop || s.Op == kir.Lanes || s.Op == kir.Interleave) && v.Pin < s.ID {
				pos = around
			}
		}
		at[v] = pos
		use(v, pos)
		if uses[v] == 1 && pos == at[user[v]] && nesting[user[v]] < maxNesting && v.Name == "" && !misfolded(user[v]) {
			p.inline[v], nesting[v] = true, nesting[user[v]]+1
		} else {
			p.before[pos.stmt] = append(p.before[pos.stmt], v)
		}
	}
	for _, values := range p.before {
		slices.Reverse(values)
	}
	return p
}

// misfolded reports whether v is a sum of floats that may have a literal +0 in it, and whose operands must then be
// variables. Within one expression, gcc 12 turns 0.0 - (double)k and -fabs(x) + 0.0 into negations, which give -0.
func misfolded(v *kir.Value) bool {
	return v.Type.IsFloat() && (v.Op == kir.Add || v.Op == kir.Sub) && slices.ContainsFunc(v.Args, func(a *kir.Value) bool {
		return a.IsConst(0) || a.Op == kir.Select
	})
}

// repeats returns how many times the text of v holds each of its operands.
func repeats(v *kir.Value) int {
	if v.Op == kir.Min || v.Op == kir.Max || v.Op == kir.Check || v.Op == kir.LaneXor {
		return 2
	}
	return 1
}

// earliest returns the first statement, of the innermost block that holds both a and b, that is or holds one of them.
func earliest(a, b *position) *position {
	if a == nil {
		return b
	}
	for a.block != b.block {
		if a.depth > b.depth {
			a = a.outer
		} else {
			b = b.outer
		}
	}
	if b.index < a.index {
		return b
	}
	return a
}

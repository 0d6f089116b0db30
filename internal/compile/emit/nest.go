package emit

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// maxNesting bounds the depth of an expression that is written on one line.
const maxNesting = 4

// nested returns the pure values that are written out at their one use, and so need no variable.
func nested(body *kir.Block) map[*kir.Value]bool {
	var uses kir.Map[int]
	body.Values(func(v *kir.Value) {
		for _, a := range v.Args {
			uses.Set(a, uses.Get(a)+repeats(v))
		}
	})
	inline := map[*kir.Value]bool{}
	body.Walk(func(s *kir.Value) {
		if len(s.Before) == 0 {
			return
		}
		depth := map[*kir.Value]int{} // that each operand would have
		offer := func(user *kir.Value, at int) {
			for _, a := range user.Args {
				if !misfolded(user) {
					depth[a] = at + 1
				}
			}
		}
		offer(s, 0)
		for _, v := range slices.Backward(s.Before) {
			if uses.Get(v) == 1 && 0 < depth[v] && depth[v] <= maxNesting && v.Name == "" {
				inline[v] = true
				offer(v, depth[v])
			} else {
				offer(v, 0)
			}
		}
	})
	return inline
}

// misfolded reports whether v is a sum of floats that may have a literal +0 in it, and whose operands must then be
// variables. Within one expression, gcc 12 turns 0.0 - (double)k and -fabs(x) + 0.0 into negations, which give -0.
func misfolded(v *kir.Value) bool {
	return v.Type.IsFloat() && (v.Op == kir.Add || v.Op == kir.Sub) && slices.ContainsFunc(v.Args, func(a *kir.Value) bool {
		return a.IsConst(0) || a.Op == kir.Select
	})
}

// repeats returns how many times the text of v may hold each of its operands.
func repeats(v *kir.Value) int {
	if v.Op == kir.Min || v.Op == kir.Max || v.Op == kir.Check && !v.Args[0].IsConst(0) {
		return 2
	}
	return 1
}

package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

const (
	// largestInlined is the size of the largest function of math that is inlined, and so can run in vectors. Sincos is about half of it.
	largestInlined = 1000
	// mostInlined bounds the size of all the copies of one function, and with it the time to compile them.
	mostInlined = 10_000
)

// expand replaces each function of math by its code. A large one, or one with many uses, is called instead,
// which gives the same bits. The code goes where [analysis.Place] puts the value, so that of an invariant one is outside its loop.
func expand(f *kir.Func, c *Context) *kir.Func {
	x := expander{Context: c, code: map[kir.Function]*kir.Func{}, callees: map[kir.Function]*kir.Func{}}
	return x.expand(f)
}

type expander struct {
	*Context
	code, callees map[kir.Function]*kir.Func // expanded; and then placed
}

func (x *expander) expand(f *kir.Func) *kir.Func {
	uses := map[kir.Function]int{}
	f.Body.Values(func(v *kir.Value) {
		if name, ok := v.Aux.(kir.Function); ok {
			uses[name]++
		}
	})
	if len(uses) == 0 {
		return f
	}
	before, results := analysis.Place(f.Body), map[*kir.Value][]*kir.Value{}
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		for _, m := range before[v] {
			if name, ok := m.Aux.(kir.Function); ok {
				results[m] = x.call(r, name, r.Values(m.Args), uses[name])
			}
		}
		switch {
		case results[v] != nil:
			return results[v][0], true
		case v.Op == kir.Result:
			return results[v.Args[0]][v.Index()], true
		}
		return nil, false
	}
	return r.Rewrite(f)
}

func (x *expander) call(r *kir.Rewriter, name kir.Function, args []*kir.Value, uses int) []*kir.Value {
	code := x.codeOf(name)
	folds := !slices.ContainsFunc(args, func(a *kir.Value) bool { return a.Op != kir.Const }) && !code.Body.Has(kir.Loop, kir.Call)
	if size := code.Size(); folds || size <= largestInlined && uses*size <= mostInlined && !code.Body.Has(kir.Call) {
		return r.Inline(code, args)
	}
	if x.callees[name] == nil {
		x.callees[name] = place(deadcode(code.Clone(), x.Context), x.Context)
	}
	return r.Call(x.callees[name], args...).Phis
}

func (x *expander) codeOf(name kir.Function) *kir.Func {
	if x.code[name] == nil {
		x.code[name] = x.expand(x.Library[name])
	}
	return x.code[name]
}

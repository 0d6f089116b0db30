package pass

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// narrow computes in 32 bits the ints that come from bytes and the like, and whose form shows that they fit: int(a) + int(b), or a
// choice between 0 and 1. A vector then holds twice as many, and a GPU needs half the instructions.
func narrow(f *kir.Func, _ *Context) *kir.Func {
	// The greatest magnitude of each such value. Constants do not count, since those alone have nothing to gain.
	const tooLarge = math.MaxInt32 + 1
	var bounds kir.Map[int64]
	bound := func(v *kir.Value) int64 {
		if v.Op == kir.Const && v.Type == kir.I64 && v.Int() > -tooLarge {
			return max(v.Int(), -v.Int())
		}
		if n, ok := bounds.Lookup(v); ok {
			return n
		}
		return tooLarge
	}
	narrowed := func(v *kir.Value) bool {
		if v.Op.Compares() {
			return v.Op != kir.Below && max(bound(v.Args[0]), bound(v.Args[1])) < tooLarge
		}
		return v.Op != kir.Const && v.Op != kir.Convert && bound(v) < tooLarge
	}
	f.Body.Values(func(v *kir.Value) {
		if v.Type != kir.I64 || !v.Op.Pure() || len(v.Args) == 0 {
			return
		}
		if from := v.Args[0].Type; v.Op == kir.Convert && from.Size() < 4 {
			bounds.Set(v, 1<<from.Bits())
		}
		x, y := bound(v.Args[max(len(v.Args)-2, 0)]), bound(v.Args[len(v.Args)-1])
		if max(x, y) >= tooLarge {
			return
		}
		switch v.Op {
		case kir.Add, kir.Sub:
			bounds.Set(v, x+y)
		case kir.Mul:
			bounds.Set(v, x*y)
		case kir.Shr:
			if v.Args[1].Op == kir.Const && y < 32 {
				bounds.Set(v, x)
			}
		case kir.Neg, kir.Min, kir.Max, kir.Select, kir.Div, kir.Rem:
			bounds.Set(v, max(x, y))
		}
	})
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		if !narrowed(v) {
			return nil, false
		}
		args := r.Values(v.Args)
		for i, a := range args {
			if a.Type == kir.I64 {
				args[i] = r.Convert(kir.I32, a)
			}
		}
		return r.Convert(v.Type, r.Op(v.Op, args...)), true
	}
	return r.RewriteIf(f, narrowed)
}

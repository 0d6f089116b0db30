package pass

import (
	"math/bits"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// narrow computes in 32 bits the ints that come from bytes and the like, and whose form shows that they fit: int(a) + int(b), or a
// choice between 0 and 1. A vector then holds twice as many.
func narrow(f *kir.Func, _ *Context) *kir.Func {
	// The bits of each such value, beside its sign. Constants do not count, since those alone have nothing to gain.
	var size kir.Map[int]
	sizeOf := func(v *kir.Value) int {
		if v.Op == kir.Const && v.Type == kir.I64 {
			return bits.Len64(uint64(max(v.Int(), -v.Int())))
		}
		if n, ok := size.Lookup(v); ok {
			return n
		}
		return 64
	}
	narrowed := func(v *kir.Value) bool {
		if v.Op.Compares() {
			return v.Op != kir.Below && max(sizeOf(v.Args[0]), sizeOf(v.Args[1])) < 32
		}
		return v.Op != kir.Const && v.Op != kir.Convert && sizeOf(v) < 32
	}
	f.Body.Values(func(v *kir.Value) {
		if v.Type != kir.I64 || !v.Op.Pure() || len(v.Args) == 0 {
			return
		}
		x, y := sizeOf(v.Args[max(len(v.Args)-2, 0)]), sizeOf(v.Args[len(v.Args)-1])
		switch from := v.Args[0].Type; {
		case v.Op == kir.Convert && from.Size() < 4:
			size.Set(v, from.Bits())
		case max(x, y) >= 32:
		case v.Op == kir.Add, v.Op == kir.Sub:
			size.Set(v, max(x, y)+1)
		case v.Op == kir.Mul:
			size.Set(v, x+y)
		case v.Op == kir.Shr && v.Args[1].Op == kir.Const && v.Args[1].Int() < 32, slices.Contains([]kir.Op{kir.Neg, kir.Min, kir.Max, kir.Select, kir.Div, kir.Rem}, v.Op):
			size.Set(v, max(x, y))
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

package pass

import "github.com/grainhpc/grain/internal/compile/kir"

// mostSpread is the most bytes of a body's locals that each lane can have its own of. Those of 16 lanes are half a first cache.
const mostSpread = 1 << 10

// spread lets a body with small local arrays run in lanes. The lanes' copies of each element are side by side, so that one vector
// loads them all where the lanes agree on the index. A body whose locals are used in any other way is marked Scalar.
func spread(f *kir.Func, c *Context) *kir.Func {
	sizes, bytes, spreads := map[*kir.Value]int{}, 0, true
	f.Body.Values(func(v *kir.Value) {
		if v.Op == kir.Local {
			bytes += v.Bytes()
		}
		for i, a := range v.Args {
			switch local := a.Base(); {
			case local.Op != kir.Local || i == 0 && v.Op == kir.Offset:
			case i == 0 && (v.Op == kir.Load || v.Op == kir.Store) && (sizes[local] == 0 || sizes[local] == v.Accessed().Size()):
				sizes[local] = v.Accessed().Size()
			default:
				spreads = false
			}
		}
	})
	if bytes == 0 {
		return f
	}
	if nested := f.Body.Has(kir.Lanes); nested || !spreads || bytes > mostSpread {
		if !nested {
			c.notef(new(kir.Value), "have %d bytes of local arrays, which lanes can have only up to %d, and only if each holds numbers of one size", bytes, mostSpread)
		}
		scalar := *f
		scalar.Scalar = true
		return &scalar
	}

	lane, count := &kir.Value{Op: kir.Lane, Type: kir.I64}, &kir.Value{Op: kir.LaneCount, Type: kir.I64}
	r := new(kir.Rewriter)
	r.Replace = func(v *kir.Value) (*kir.Value, bool) {
		switch {
		case v.Op == kir.Local:
			local := r.Copy(v)
			local.Flags = kir.PerLane
			return r.Offset(local, r.Value(lane), sizes[v]), true
		case v.Op == kir.Offset && v.Base().Op == kir.Local:
			return r.Offset(r.Value(v.Args[0]), r.Op(kir.Mul, r.Value(v.Args[1]), r.Value(count)), v.Bytes()), true
		}
		return nil, false
	}
	whole := *f
	whole.Body = &kir.Block{Stmts: append([]*kir.Value{lane, count}, f.Body.Stmts...)}
	return r.Rewrite(&whole)
}

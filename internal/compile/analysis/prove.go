package analysis

import (
	"math"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Prover finds which of a kernel's checks cannot fail in a launch, and which of its integers fit in 32 bits.
//
// It is interval analysis on the launch's actual sizes, so it needs no algebra and sees every overflow.
// The conditions of branches and of earlier checks narrow the intervals of their operands.
type Prover struct {
	Program
	Checks []*kir.Value
	Wide   []*kir.Value // the values that could be narrowed

	passes, ranges []register
	root           *path
	phis           map[*kir.Value]register
	lanes          int64
	paths          kir.Map[*path] // of the accesses
}

// A path is the conditions that hold at a point of the kernel.
type path struct {
	parent *path
	oldest int // the lowest ID that its own conditions narrow; older values are as in the parent
	known  map[*kir.Value]register
	memo   map[*kir.Value]register
	less   [][2]*kir.Value
}

func (parent *path) child() *path {
	return &path{parent: parent, oldest: math.MaxInt, known: map[*kir.Value]register{}, memo: map[*kir.Value]register{}}
}

// NewProver prepares the proofs for a cleaned kernel. Narrow selects the operations whose width is of interest.
func NewProver(k *kir.Func, narrow func(kir.Op) bool) *Prover {
	p := &Prover{root: (*path)(nil).child(), phis: map[*kir.Value]register{}}
	p.root.oldest = 0
	p.block(k.Body, p.root)
	listed := map[*kir.Value]bool{}
	list := func(v *kir.Value) {
		if v.Type == kir.I64 && v.Op != kir.Const && !listed[v] {
			listed[v] = true
			p.Wide, p.ranges = append(p.Wide, v), append(p.ranges, p.interval(v, p.root))
		}
	}
	for _, v := range indexing(k) {
		if Narrowable(v.Op) && narrow(v.Op) {
			list(v)
			for i, a := range v.Args {
				if v.Op != kir.Within || i == 0 {
					list(a)
				}
			}
		}
	}
	return p
}

// indexing returns the values from which addresses, comparisons and divisions are computed, in a fixed order.
// Other integers are data: they rarely fit, and asking would only make more variants.
func indexing(k *kir.Func) []*kir.Value {
	var list []*kir.Value
	incoming, seen := k.Body.Incoming(), map[*kir.Value]bool{}
	var reach func(v *kir.Value)
	reach = func(v *kir.Value) {
		if seen[v] || v.Type != kir.I64 && v.Type != kir.Bool {
			return
		}
		seen[v], list = true, append(list, v)
		if v.Op.Pure() {
			for _, a := range v.Args {
				reach(a)
			}
		}
		for _, a := range incoming[v] {
			reach(a)
		}
	}
	k.Body.Values(func(v *kir.Value) {
		switch {
		case v.Op == kir.Offset:
			reach(v.Args[1])
		case v.Op.Compares(), Divisions(v.Op):
			reach(v)
		}
	})
	return list
}

// Passes reports whether check number i cannot fail.
func (p *Prover) Passes(r Results, i int) bool { return r[p.passes[i]] == yes }

// Fits reports whether wide value number i is always within 32 bits.
func (p *Prover) Fits(r Results, i int) bool { return r[p.ranges[i]].within(whole(kir.I32)) }

func (p *Prover) block(b *kir.Block, at *path) {
	if b == nil {
		return
	}
	for _, s := range b.Stmts {
		switch s.Op {
		case kir.Check:
			p.check(s, at)
			if ok := s.Args[0]; ok.Op != kir.Below || dependsOnMemory(ok.Args[0], 8) {
				at = p.given(at, ok, true)
			}
		case kir.If:
			then, otherwise := p.given(at, s.Args[0], true), p.given(at, s.Args[0], false)
			p.block(s.Body, then)
			p.block(s.Else, otherwise)
			if s.Body.Exits() {
				at = otherwise
			} else if s.Else.Exits() {
				at = then
			}
		case kir.Loop:
			p.counters(s, at)
			p.block(s.Body, at)
		case kir.Scope, kir.Interleave:
			p.block(s.Body, at)
		case kir.Lanes:
			p.lanes = int64(s.Lockstep().Count)
			p.block(s.Body, at)
		case kir.Load, kir.Store:
			p.paths.Set(s, at)
		case kir.Lane:
			p.phis[s] = p.emit(opUnion, kir.I64, 0, p.constant(0), p.constant(p.lanes-1))
		case kir.Jump:
			if s.Target.Op != kir.Loop {
				p.arrive(s, at)
			}
		}
	}
}

// check records the proof of a check. One that always fails is proved if the branch to it is never taken,
// but a branch is as cheap as a check, so that is left alone.
func (p *Prover) check(s *kir.Value, at *path) {
	if !s.Args[0].IsConst(0) {
		p.Checks, p.passes = append(p.Checks, s), append(p.passes, p.interval(s.Args[0], at))
	}
}

// dependsOnMemory looks for a load a few operations back. Other indices are proved, or not, without the help of a check.
func dependsOnMemory(v *kir.Value, depth int) bool {
	if !v.Op.Pure() || depth == 0 {
		return v.Op.Reads()
	}
	for _, a := range v.Args {
		if dependsOnMemory(a, depth-1) {
			return true
		}
	}
	return false
}

func (p *Prover) arrive(jump *kir.Value, at *path) {
	for i, phi := range jump.Target.Phis {
		if !tracked(phi.Type) {
			continue
		}
		r := p.interval(jump.Args[i], at)
		if earlier, ok := p.phis[phi]; ok {
			r = p.emit(opUnion, phi.Type, 0, earlier, r)
		}
		p.phis[phi] = r
	}
}

// counters bounds each variable of a loop that moves by a step, and is compared with a limit on the way round.
func (p *Prover) counters(loop *kir.Value, at *path) {
	stmts := loop.Body.Stmts
	again := stmts[len(stmts)-1]
	if again.Target != loop {
		return
	}
	for i, phi := range loop.Phis {
		next := again.Args[i]
		if !phi.Type.IsInteger() || next.Op != kir.Add && next.Op != kir.Sub || next.Args[0] != phi || !steady(next.Args[1], loop, 8) {
			continue
		}
		step := p.interval(next.Args[1], at)
		if next.Op == kir.Sub {
			step = p.emit(kir.Neg, kir.I64, 0, step)
		}
		if next.Op == kir.Sub && !phi.Type.IsSigned() {
			continue
		}
		first, r := p.interval(loop.Args[i], at), p.emit(opWhole, phi.Type, 0)
		for _, s := range stmts {
			if s.Op != kir.If || !s.Body.Exits() {
				continue
			}
			comparisons(s.Args[0], false, func(x, y *kir.Value, gap int64) {
				switch {
				case x == phi && steady(y, loop, 8):
					r = p.emit(opMeet, phi.Type, 0, r, p.emit(opCountUp, phi.Type, -gap, first, step, p.interval(y, at)))
				case y == phi && steady(x, loop, 8):
					r = p.emit(opMeet, phi.Type, 0, r, p.emit(opCountDown, phi.Type, gap, first, step, p.interval(x, at)))
				}
			}, func(kir.Op, *kir.Value, *kir.Value, bool) {})
		}
		p.phis[phi] = r
	}
}

// steady reports whether the interval of v can be found before the inside of a loop has been looked at.
func steady(v, loop *kir.Value, depth int) bool {
	if v.Pin < loop.ID || v.Op == kir.Load {
		return true
	}
	for _, a := range v.Args {
		if depth == 0 || !steady(a, loop, depth-1) {
			return false
		}
	}
	return v.Op.Pure()
}

// comparisons takes apart a condition of known truth. It calls ordered for each x + gap <= y that follows,
// and other for each Eq or Below.
func comparisons(c *kir.Value, truth bool, ordered func(x, y *kir.Value, gap int64), other func(op kir.Op, x, y *kir.Value, truth bool)) {
	type fact struct {
		c     *kir.Value
		truth bool
	}
	seen := map[fact]bool{} // a condition that shares its operands has exponentially many paths to them
	var follow func(c *kir.Value, truth bool)
	follow = func(c *kir.Value, truth bool) {
		if seen[fact{c, truth}] {
			return
		}
		seen[fact{c, truth}] = true
		switch {
		case c.Op == kir.Not:
			follow(c.Args[0], !truth)
		case c.Op == kir.All && truth, c.Op == kir.First:
			follow(c.Args[0], truth)
		case c.Op == kir.And && truth, c.Op == kir.Or && !truth:
			follow(c.Args[0], truth)
			follow(c.Args[1], truth)
		case !c.Op.Compares() || !c.Args[0].Type.IsInteger():
		case c.Op == kir.Eq || c.Op == kir.Below:
			other(c.Op, c.Args[0], c.Args[1], truth)
		default:
			x, y, gap := c.Args[0], c.Args[1], int64(0)
			if !truth {
				x, y = y, x
			}
			if (c.Op == kir.Lt) == truth {
				gap = 1
			}
			ordered(x, y, gap)
		}
	}
	follow(c, truth)
}

// given returns the path on which a condition also has the given truth.
func (p *Prover) given(at *path, c *kir.Value, truth bool) *path {
	next := at.child()
	narrow := func(op kir.Op, x *kir.Value, aux int64, by register) {
		if x.Op == kir.Const {
			return
		}
		r, ok := next.known[x]
		if !ok {
			r = p.interval(x, at)
		}
		next.known[x], next.oldest = p.emit(op, x.Type, aux, r, by), min(next.oldest, x.ID)
	}
	comparisons(c, truth, func(x, y *kir.Value, gap int64) {
		narrow(opUpTo, x, -gap, p.interval(y, at))
		narrow(opFrom, y, gap, p.interval(x, at))
		if gap == 1 {
			next.less = append(next.less, [2]*kir.Value{x, y})
		}
	}, func(op kir.Op, x, y *kir.Value, truth bool) {
		switch {
		case op == kir.Eq && truth:
			narrow(opMeet, x, 0, p.interval(y, at))
		case op == kir.Eq:
			narrow(opExcept, x, 0, p.interval(y, at))
			narrow(opExcept, y, 0, p.interval(x, at))
		case truth:
			narrow(opUpTo, x, -1, p.interval(y, at))
			narrow(opFrom, x, 0, p.constant(0))
		}
	})
	if len(next.known) == 0 {
		return at
	}
	return next
}

func tracked(t kir.Type) bool { return t == kir.Bool || t.IsInteger() }

// interval returns the register that bounds v on a path.
func (p *Prover) interval(v *kir.Value, at *path) register {
	for v.ID < at.oldest {
		at = at.parent
	}
	r, ok := at.memo[v]
	if !ok {
		r = p.compute(v, at)
		for on := at; on != nil; on = on.parent {
			if narrowed, ok := on.known[v]; ok {
				r = p.emit(opMeet, v.Type, 0, r, narrowed)
				break
			}
		}
		at.memo[v] = r
	}
	return r
}

func (p *Prover) compute(v *kir.Value, at *path) register {
	if r, ok := p.phis[v]; ok {
		return r
	}
	operands := func() []register {
		var rs []register
		for _, a := range v.Args {
			rs = append(rs, p.interval(a, at))
		}
		return rs
	}
	switch {
	case !tracked(v.Type) || len(v.Args) > 0 && !tracked(v.Args[0].Type):
	case v.Op == kir.Const:
		return p.constant(v.Int())
	case v.Op == kir.Param:
		return p.input(v)
	case v.Op == kir.Builtin:
		return p.builtin(v)
	case v.Op == kir.First && v.Type != kir.Bool: // lane 0 may not be on this path
		return p.interval(v.Args[0], p.root)
	case v.Op == kir.Opaque, v.Op == kir.First:
		return p.interval(v.Args[0], at)
	case v.Op == kir.Clz, v.Op == kir.Ctz, v.Op == kir.PopCount:
		return p.emit(opUnion, v.Type, 0, p.constant(0), p.constant(int64(v.Type.Bits())))
	case v.Op == kir.Select:
		c := v.Args[0]
		return p.emit(v.Op, v.Type, 0, p.interval(c, at), p.arm(v.Args[1], at, c, true), p.arm(v.Args[2], at, c, false))
	case v.Op == kir.Below && at.knowsLess(v.Args[0], v.Args[1]):
		return p.emit(kir.Le, kir.I64, 0, p.constant(0), p.interval(v.Args[0], at))
	case v.Op == kir.Convert:
		return p.emit(v.Op, v.Type, 0, operands()...)
	case Narrowable(v.Op) && v.Op != kir.Phi, v.Op == kir.MulHigh, v.Op == kir.Not:
		return p.emit(v.Op, v.Args[0].Type, 0, operands()...)
	}
	return p.emit(opWhole, v.Type, 0)
}

// arm bounds one side of a select, such as that of a clamp or a periodic wrap. To keep the cost linear, the condition
// narrows only the side itself and its direct operands.
func (p *Prover) arm(v *kir.Value, at *path, c *kir.Value, truth bool) register {
	known := map[*kir.Value]register{}
	if side := p.given(at, c, truth); side != at {
		known = side.known
	}
	get := func(x *kir.Value) register {
		if r, ok := known[x]; ok {
			return r
		}
		return p.interval(x, at)
	}
	if v.Op == kir.Add || v.Op == kir.Sub {
		return p.emit(opMeet, v.Type, 0, get(v), p.emit(v.Op, v.Type, 0, get(v.Args[0]), get(v.Args[1])))
	}
	return get(v)
}

func (p *Prover) builtin(v *kir.Value) register {
	limit, isIndex := map[kir.Place]kir.Place{kir.Group: kir.Groups, kir.Rank: kir.Size}[v.Place()]
	if !isIndex {
		return p.input(v)
	}
	count := p.input(&kir.Value{Op: kir.Builtin, Type: kir.I64, Aux: limit})
	return p.emit(kir.Within, kir.I64, 0, p.emit(opWhole, kir.I64, 0), p.constant(0), count)
}

func (at *path) knowsLess(x, y *kir.Value) bool {
	for ; at != nil; at = at.parent {
		for _, pair := range at.less {
			if pair == [2]*kir.Value{x, y} {
				return true
			}
		}
	}
	return false
}

// sum returns that of the coefficients of some unknowns, among which may be nil for the constant.
func (p *Prover) sum(form Affine, chosen func(unknown *kir.Value) bool) register {
	total := p.constant(0)
	for _, t := range form {
		if !chosen(t.Unknown) {
			continue
		}
		coefficient := p.constant(t.Factor)
		if t.Scale != nil {
			coefficient = p.emit(kir.Mul, kir.I64, 0, coefficient, p.interval(t.Scale, p.root))
		}
		total = p.emit(kir.Add, kir.I64, 0, total, coefficient)
	}
	return total
}

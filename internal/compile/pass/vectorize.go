package pass

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// vectorize replaces each Lanes by code on vectors. This file has its control flow, vectorize_value.go its arithmetic,
// vectorize_memory.go its loads and stores, and vectorize_check.go its checks.
//
// A value that varies is held in one vector for each part of the lanes. Any other is held as lane 0's scalar,
// and made into vectors only where an operation needs them.
//
// A mask says which lanes are running, and code is reached only if some are. When the last of them goes to wait
// at the end of a divergent Scope, control skips to the nearest place where others are waiting.
func vectorize(k *kir.Func, c *Context) *kir.Func {
	if !k.Body.Has(kir.Lanes) {
		return k
	}
	var v *vectorizer // of the region that is being translated
	r := new(kir.Rewriter)
	r.Replace = func(s *kir.Value) (*kir.Value, bool) {
		switch s.Op {
		case kir.First:
			return v.scalar(s.Args[0], 0), true
		case kir.All:
			return v.always(s.Args[0], true), true
		case kir.Lanes:
			v = &vectorizer{
				flow: flow{Builder: r.Builder}, accesses: findAccesses(s, k.Width), scalars: r, region: s, context: c, parts: s.Lockstep().Count / k.Width,
				vectors: map[*kir.Value]parts{}, replicas: map[*kir.Value][]*kir.Value{}, ends: map[*kir.Value]*label{}, rooms: map[*kir.Value]room{},
				tests: map[claim]*kir.Value{},
			}
			v.vars = v.all(v.Bool(true))
			r.MapAll(s.Phis, v.scope(func(end *label) { v.ends[s] = end; v.block(s.Body) }))
			return nil, true
		}
		return nil, false
	}
	return r.Rewrite(k)
}

// A vectorizer works on one region. Its first variables are the parts of the mask.
type vectorizer struct {
	flow
	*accesses
	scalars *kir.Rewriter // gives lane 0's value of whatever does not vary
	region  *kir.Value
	context *Context
	parts   int
	spare   *kir.Value // where lanes that are not running store

	vectors  map[*kir.Value]parts
	replicas map[*kir.Value][]*kir.Value // a scalar for each lane
	tests    map[claim]*kir.Value        // see byScalars
	ends     map[*kir.Value]*label       // of the scopes that all lanes leave together
	rooms    map[*kir.Value]room         // of the divergent ones
	idle     *label                      // where to skip to once no lane is running
}

// parts are the vectors that hold one value of all the lanes.
type parts = []*kir.Value

// A room is the variables of a divergent Scope: the mask of the lanes that wait at its end, and then each of its results.
type room struct{ first, end int }

func (v *vectorizer) mask() parts { return slices.Clone(v.vars[:v.parts]) }

func (v *vectorizer) run(mask parts) { copy(v.vars, mask) }

// full reports whether all the lanes are known to be running.
func (v *vectorizer) full() bool {
	return !slices.ContainsFunc(v.vars[:v.parts], func(m *kir.Value) bool { return !m.IsConst(1) })
}

func (v *vectorizer) anyRunning() *kir.Value { return v.anyOf(v.mask()) }

func (v *vectorizer) anyOf(mask parts) *kir.Value {
	union := mask[0]
	for _, m := range mask[1:] {
		union = v.Op(kir.Or, union, m)
	}
	return v.Pure(kir.Any, kir.Bool, nil, union)
}

func (v *vectorizer) block(b *kir.Block) {
	for i := 0; b != nil && i < len(b.Stmts) && !v.Block.Exits(); i++ {
		v.statement(b.Stmts[i])
	}
}

func (v *vectorizer) statement(s *kir.Value) {
	varies := slices.ContainsFunc(s.Args, func(a *kir.Value) bool { return !v.Of(a).Uniform() })
	switch {
	case s.Op == kir.Lane:
		v.scalars.Map(s, v.Int(0))
	case s.Op == kir.If && varies:
		v.split(s)
	case s.Op == kir.If:
		v.branch(s)
	case s.Op == kir.Scope && v.Divergent[s]:
		v.divergentScope(s)
	case s.Op == kir.Scope:
		v.setPhis(s, v.scope(func(end *label) { v.ends[s] = end; v.block(s.Body) }))
	case s.Op == kir.Loop:
		v.repeat(s)
	case s.Op == kir.Jump:
		v.leave(s)
	case s.Op == kir.LaneXor && !varies:
		v.scalars.Map(s, v.scalars.Value(s.Args[0]))
	case !varies:
		v.scalars.Value(s)
	case s.Op == kir.Check:
		v.check(s)
	case s.Op == kir.Load:
		v.load(s)
	case s.Op == kir.Store:
		v.store(s)
	default: // a LaneXor, since no other is allowed
		v.define(s, v.byPart(func(part int) *kir.Value { return v.exchange(v.vector(s.Args[0]), int(s.Args[1].Int()), part) }))
	}
}

// phiArgs returns the values that a Loop or Jump gives to the Phis of target, with all the parts of those that vary.
func (v *vectorizer) phiArgs(s, target *kir.Value) (args []*kir.Value) {
	for i, phi := range target.Phis {
		if v.Of(phi).Varying {
			args = append(args, v.vector(s.Args[i])...)
		} else {
			args = append(args, v.scalars.Value(s.Args[i]))
		}
	}
	return args
}

// setPhis is the inverse of phiArgs. There are no values if control does not get there.
func (v *vectorizer) setPhis(target *kir.Value, values []*kir.Value) {
	for i := 0; len(values) > 0; i++ {
		if phi := target.Phis[i]; v.Of(phi).Varying {
			v.define(phi, values[:v.parts])
			values = values[v.parts:]
		} else {
			v.scalars.Map(phi, values[0])
			values = values[1:]
		}
	}
}

// leaks returns the rooms around s that lanes can leave it for.
func (v *vectorizer) leaks(s *kir.Value) (rooms []room) {
	s.Walk(func(jump *kir.Value) {
		if r, open := v.rooms[jump.Target]; open && !slices.Contains(rooms, r) {
			rooms = append(rooms, r)
		}
	})
	return rooms
}

// branch translates an If on which all the lanes agree.
func (v *vectorizer) branch(s *kir.Value) {
	c := v.scalars.Value(s.Args[0])
	if v.leaks(s) == nil {
		v.when(c, func() { v.block(s.Body) }, func() { v.block(s.Else) }).Flags = s.Flags
		return
	}
	v.scope(func(end *label) {
		v.when(c, func() { v.block(s.Body); v.jump(end) }, func() { v.block(s.Else); v.jump(end) }).Flags = s.Flags
	})
}

// split translates an If whose arms may both run, each for some of the lanes.
func (v *vectorizer) split(s *kir.Value) {
	before, c := v.mask(), v.vector(s.Args[0])
	v.run(v.each(kir.And, before, c))
	if exit := v.cheapExit(s.Body); exit != nil {
		v.wait(exit)
	} else {
		v.ifRunning(s.Body)
	}
	through := v.mask()
	v.run(v.each(kir.And, before, v.each(kir.Not, c)))
	v.ifRunning(s.Else)
	v.run(v.each(kir.Or, v.mask(), through))
	v.rejoin(s, before)
}

// cheapExit returns the jump that b consists of, if doing it for no lanes costs less than a branch that is hard to predict.
func (v *vectorizer) cheapExit(b *kir.Block) *kir.Value {
	const mostResults = 4
	computed := func(x *kir.Value) bool { return v.Of(x).Varying && v.vectors[x] == nil }
	if len(b.Stmts) != 1 || !v.Divergent[b.Last().Target] || len(b.Last().Args) > mostResults || slices.ContainsFunc(b.Last().Args, computed) {
		return nil
	}
	return b.Last()
}

// ifRunning translates b for the running lanes, of which there may be none.
func (v *vectorizer) ifRunning(b *kir.Block) {
	if !b.Empty() {
		v.untilIdle(func() { v.when(v.anyRunning(), func() { v.block(b); v.jump(v.idle) }, func() { v.jump(v.idle) }) })
	}
}

// untilIdle emits code, and then the place to which that skips once no lane is running.
func (v *vectorizer) untilIdle(code func()) {
	defer func(outer *label) { v.idle = outer }(v.idle)
	v.scope(func(end *label) { v.idle = end; code() })
}

// rejoin goes on after s with the lanes that are running, which are all those from before it unless it leaks.
func (v *vectorizer) rejoin(s *kir.Value, before parts) {
	switch {
	case v.Block.Exits():
	case v.leaks(s) == nil:
		v.run(before)
		if s.Op == kir.If && s.Body.Exits() && s.Else.Exits() {
			v.Unreachable()
		}
	case s.Op == kir.If && s.Body.Exits() && s.Else.Exits():
		v.jump(v.idle)
	default:
		v.when(v.Op(kir.Not, v.anyRunning()), func() { v.jump(v.idle) }, nil)
	}
}

func (v *vectorizer) divergentScope(s *kir.Value) {
	before, r := v.mask(), room{first: len(v.vars)}
	v.vars = append(v.vars, v.all(v.Bool(false))...)
	for _, phi := range s.Phis {
		v.vars = append(v.vars, v.all(v.Const(phi.Type, 0))...)
	}
	r.end = len(v.vars)
	v.rooms[s] = r
	v.untilIdle(func() { v.block(s.Body) })
	delete(v.rooms, s)
	waiting := slices.Clone(v.vars[r.first:])
	v.vars = v.vars[:r.first]
	v.run(waiting[:v.parts])
	v.setPhis(s, waiting[v.parts:])
	v.rejoin(s, before)
}

func (v *vectorizer) leave(jump *kir.Value) {
	switch target := jump.Target; {
	case v.Divergent[target]:
		v.wait(jump)
		v.jump(v.idle)
	case target == v.region:
		results := make([]*kir.Value, len(jump.Args))
		for i, x := range jump.Args {
			if v.Of(x).Varying {
				results[i] = v.lane(x, 0, v.Int(0))
			} else {
				results[i] = v.scalars.Value(x)
			}
		}
		v.jump(v.ends[target], results...)
	case target.Op != kir.Loop: // whose jump is left to repeat
		v.jump(v.ends[target], v.phiArgs(jump, target)...)
	}
}

// wait sends the running lanes to the end of the divergent Scope that a jump names.
func (v *vectorizer) wait(jump *kir.Value) {
	r, mask := v.rooms[jump.Target], v.mask()
	waiting, results := v.vars[r.first:][:v.parts], v.vars[r.first+v.parts:r.end]
	copy(waiting, v.each(kir.Or, waiting, mask))
	for i, x := range v.phiArgs(jump, jump.Target) {
		results[i] = v.Op(kir.Select, mask[i%v.parts], x, results[i])
	}
	v.run(v.all(v.Bool(false)))
}

func (v *vectorizer) repeat(s *kir.Value) {
	var changing []int
	rooms := v.leaks(s)
	if rooms == nil {
		v.context.notef(s, "the lanes go round it together")
	} else {
		v.context.notef(s, "the lanes leave it at different times, and wait for the last")
		rooms = append(rooms, room{0, v.parts})
	}
	for _, r := range rooms {
		for i := r.first; i < r.end; i++ {
			changing = append(changing, i)
		}
	}
	v.loop(changing, v.phiArgs(s, s), func(phis []*kir.Value) []*kir.Value {
		v.setPhis(s, phis)
		if v.block(s.Body); v.Block.Exits() {
			return nil
		}
		return v.phiArgs(s.Body.Last(), s)
	})
}

package analysis

import "github.com/grainhpc/grain/internal/compile/kir"

// A Tracer follows the pointers of a kernel back to where they come from.
type Tracer struct {
	incoming map[*kir.Value][]*kir.Value
	stored   []*kir.Value // in the thread's own memory
	memo     map[*kir.Value]*Origins
}

// Origins are the regions that a pointer can point into.
type Origins struct {
	// Bases has the start of each: a Param, Inline, Local, Table, Builtin or Scratch, or a Load from another region.
	Bases []*kir.Value
	// ThroughMemory says that the pointer was kept in the thread's memory, and so is taken for any that was.
	ThroughMemory bool
}

// NewTracer returns a tracer for the code in b.
func NewTracer(b *kir.Block) *Tracer {
	t := &Tracer{incoming: b.Incoming(), memo: map[*kir.Value]*Origins{}}
	b.Walk(func(s *kir.Value) {
		if s.Op.Writes() && s.Args[1].Type.Lane() == kir.Ptr {
			t.stored = append(t.stored, s.Args[1])
		}
	})
	return t
}

// Trace returns the origins of p.
func (t *Tracer) Trace(p *kir.Value) *Origins {
	if p = p.Base(); t.memo[p] == nil {
		t.memo[p] = new(Origins)
		t.follow(p, t.memo[p], map[*kir.Value]bool{})
	}
	return t.memo[p]
}

// Inputs returns the launch's numbers for the regions, other than the scratch that lies in them.
func (o *Origins) Inputs() (inputs []int) {
	for _, base := range o.Bases {
		if in, ok := base.Aux.(kir.Input); ok {
			inputs = append(inputs, int(in))
		}
	}
	return inputs
}

// Foreign reports whether any of the regions is not the thread's own.
func (o *Origins) Foreign() bool {
	for _, base := range o.Bases {
		if base.Op != kir.Local {
			return true
		}
	}
	return false
}

func (t *Tracer) follow(p *kir.Value, o *Origins, seen map[*kir.Value]bool) {
	if seen[p] {
		return
	}
	seen[p] = true
	var next []*kir.Value
	switch p.Op {
	case kir.Const:
	case kir.Offset, kir.Opaque:
		next = p.Args[:1]
	case kir.Select:
		next = p.Args[1:]
	case kir.Phi:
		next = t.incoming[p]
	case kir.Load:
		local, foreign := t.holders(p.Args[0], map[*kir.Value]bool{})
		if foreign && !p.Is(kir.Private) {
			o.Bases = append(o.Bases, p)
		}
		if local {
			next, o.ThroughMemory = t.stored, true
		}
	default:
		o.Bases = append(o.Bases, p)
	}
	for _, q := range next {
		t.follow(q, o, seen)
	}
}

// holders reports whether p may point into the thread's own memory, and whether into any other.
func (t *Tracer) holders(p *kir.Value, seen map[*kir.Value]bool) (local, foreign bool) {
	if seen[p] || p.Op == kir.Const {
		return false, false
	}
	seen[p] = true
	next := t.incoming[p]
	switch p.Op {
	case kir.Phi:
	case kir.Offset, kir.Opaque:
		next = p.Args[:1]
	case kir.Select:
		next = p.Args[1:]
	case kir.Load: // the thread's memory can point anywhere, and no other points into it
		local, _ = t.holders(p.Args[0], seen)
		return local, true
	default:
		local = p.Op == kir.Local || p.Op == kir.Heap // which has the frames of a team's threads
		return local, !local
	}
	for _, q := range next {
		l, f := t.holders(q, seen)
		local, foreign = local || l, foreign || f
	}
	return local, foreign
}

// mayOverlap reports whether two pointers may point into the same memory.
func (t *Tracer) mayOverlap(p, q *kir.Value, launch Launch) bool {
	for _, x := range t.Trace(p).Bases {
		for _, y := range t.Trace(q).Bases {
			in, isInput := x.Aux.(kir.Input)
			other, otherIsInput := y.Aux.(kir.Input)
			switch {
			case x == y, !startsRegion(x), !startsRegion(y), x.Op == kir.Scratch && y.Op == kir.Scratch && x.Aux == y.Aux:
				return true
			case isInput && otherIsInput && launch.Overlap(int(in), int(other)):
				return true
			}
		}
	}
	return false
}

// startsRegion reports whether a base is known to be the start of one region. Any other may point anywhere:
// pointers are not followed through vectors or calls, and a load that has been made for one lane has lost its input.
func startsRegion(base *kir.Value) bool {
	switch base.Op {
	case kir.Param, kir.Inline, kir.Local, kir.Table, kir.Builtin, kir.Scratch, kir.Heap:
		return base.Type == kir.Ptr
	case kir.Load:
		return base.Type == kir.Ptr && base.Aux != nil
	}
	return false
}

// Clobbers reports whether b may change what a load gives, itself or by meeting other threads.
func Clobbers(b *kir.Block, load *kir.Value, t *Tracer, launch Launch) (found bool) {
	b.Walk(func(s *kir.Value) {
		found = found || orders(s) || s.Op == kir.Call || s.Op.Writes() && t.mayOverlap(s.Args[0], load.Args[0], launch)
	})
	return found
}

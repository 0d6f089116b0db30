package gen

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Joiner joins the neighbouring accesses of a function. A GPU's driver does not, since it knows nothing of their alignment.
type Joiner struct {
	Options
	joinable func(access *kir.Value) bool
	incoming map[*kir.Value][]*kir.Value
	aligned  kir.Map[int]
}

// NewJoiner returns one for those accesses of a function's body that are joinable.
func NewJoiner(body *kir.Block, opts Options, joinable func(access *kir.Value) bool) *Joiner {
	return &Joiner{Options: opts, joinable: joinable, incoming: body.Incoming()}
}

// reach bounds the statements that are searched for an access's neighbours.
const reach = 64

// Join finds the loads and the stores among some statements that can be joined. For each of those it returns the accesses
// to make in its place, by address: all of them for the first of the loads or the last of the stores, and none for the others.
func (j *Joiner) Join(stmts []*kir.Value) map[*kir.Value][]*kir.Value {
	joined := map[*kir.Value][]*kir.Value{}
	var late []*kir.Value // the stores that have been passed, and that wait for the last of their neighbours
	for i, s := range stmts {
		if _, done := joined[s]; !done && (s.Op == kir.Load || s.Op == kir.Store) && s.Accessed().Size() >= 4 && j.joinable(s) {
			j.join(stmts[i:min(i+reach, len(stmts))], late, joined)
		}
		if parts, isJoined := joined[s]; isJoined && s.Op == kir.Store {
			late = slices.DeleteFunc(append(late, s), func(store *kir.Value) bool { return slices.Contains(parts, store) })
		}
	}
	return joined
}

// join adds to joined the widest access that the first of some statements can be a part of.
func (j *Joiner) join(stmts, late []*kir.Value, joined map[*kir.Value][]*kir.Value) {
	root, _ := Split(stmts[0].Args[0])
	for width := j.alignment(root); width > stmts[0].Accessed().Size(); width /= 2 {
		if parts, at := j.neighbours(stmts, late, width, joined); parts != nil {
			for _, part := range parts {
				joined[part] = nil
			}
			joined[at] = parts
			return
		}
	}
}

// neighbours returns accesses like the first statement that fill the aligned bytes around it, by address, and the one at which all
// can be made. It returns nil if there are too few that can be moved there.
func (j *Joiner) neighbours(stmts, late []*kir.Value, width int, joined map[*kir.Value][]*kir.Value) (parts []*kir.Value, at *kir.Value) {
	first := stmts[0]
	loads, size := first.Op == kir.Load, int64(first.Accessed().Size())
	root, start := Split(first.Args[0])
	start &^= int64(width - 1)
	parts = make([]*kir.Value, int64(width)/size)
	passed := slices.Clone(late) // the stores that a load would be moved before
	for _, s := range stmts {
		if s.Op == kir.Check && loads { // aligned bytes are all on one page
			continue
		}
		if s.Op != kir.Load && s.Op != kir.Store {
			break
		}
		other, bytes := Split(s.Args[0])
		bytes -= start
		_, taken := joined[s]
		fits := other == root && s.Op == first.Op && !taken && int64(s.Accessed().Size()) == size &&
			0 <= bytes && bytes < int64(width) && bytes%size == 0 && parts[bytes/size] == nil
		switch {
		case fits && !(loads && j.touchesAny(s, passed)):
			parts[bytes/size] = s
		case s == first, !loads && j.touchesAny(s, parts):
			return nil, nil
		case s.Op == kir.Store:
			passed = append(passed, s)
		}
		switch {
		case slices.Contains(parts, nil):
		case loads:
			return parts, first
		default:
			return parts, s
		}
	}
	return nil, nil
}

// touchesAny reports whether the access s may have bytes in common with one of some others, which may be nil.
func (j *Joiner) touchesAny(s *kir.Value, others []*kir.Value) bool {
	p, i := Split(s.Args[0])
	return slices.ContainsFunc(others, func(other *kir.Value) bool {
		if other == nil {
			return false
		}
		q, k := Split(other.Args[0])
		if p != q {
			return !j.apart(p, q)
		}
		return k-i < int64(s.Accessed().Size()) && i-k < int64(other.Accessed().Size())
	})
}

// apart reports whether two pointers, one of which is written through, are known to point into different regions.
func (j *Joiner) apart(p, q *kir.Value) bool {
	p, q = p.Base(), q.Base()
	own := func(v *kir.Value) bool { return v.Op == kir.Local || v.Op == kir.Param && j.Restrict[v.Input()] }
	return p != q && p.Op.Leaf() && q.Op.Leaf() && (own(p) || own(q))
}

// Alignment returns the greatest power of two, up to the widest access, that divides some bytes.
func Alignment(bytes int) int { return (bytes | WidestAccess) & -(bytes | WidestAccess) }

// alignment returns a power of two, up to the widest access, of which the pointer or the integer v is a multiple.
func (j *Joiner) alignment(v *kir.Value) int {
	n, known := j.aligned.Lookup(v)
	if !known {
		n = min(j.findAlignment(v), WidestAccess)
		j.aligned.Set(v, n)
	}
	return n
}

func (j *Joiner) findAlignment(v *kir.Value) int {
	of := func(n int64) int { return Alignment(int(n)) }
	switch {
	case v.Op == kir.Const:
		return of(v.Int())
	case v.Op == kir.Param && v.Type == kir.Ptr && j.Aligned[v.Input()]:
		return Alignment(j.Inputs[v.Input()].Size)
	case v.Op == kir.Builtin && v.Place() == kir.Shared:
		return WidestAccess
	case v.Op == kir.Local:
		return LocalAlignment(v)
	case v.Op.Transparent(), v.Op == kir.Convert && v.Args[0].Type.IsInteger():
		return j.alignment(v.Args[0])
	case v.Op == kir.Offset:
		return min(j.alignment(v.Args[0]), j.alignment(v.Args[1])*of(int64(v.Bytes())))
	case v.Op == kir.Add, v.Op == kir.Sub:
		return min(j.alignment(v.Args[0]), j.alignment(v.Args[1]))
	case v.Op == kir.Select:
		return min(j.alignment(v.Args[1]), j.alignment(v.Args[2]))
	case v.Op == kir.Mul:
		return j.alignment(v.Args[0]) * j.alignment(v.Args[1])
	case v.Op == kir.Shl && v.Args[1].Op == kir.Const:
		return j.alignment(v.Args[0]) * of(1<<uint64(v.Args[1].Int()))
	case v.Op == kir.And:
		return max(j.alignment(v.Args[0]), j.alignment(v.Args[1]))
	case len(j.incoming[v]) > 0:
		return j.alignmentOfPhi(v)
	}
	return 1
}

// alignmentOfPhi takes a counter's from its start and its step. It knows nothing of any other value that depends on itself.
func (j *Joiner) alignmentOfPhi(phi *kir.Value) int {
	j.aligned.Set(phi, 1)
	n := WidestAccess
	for _, x := range j.incoming[phi] {
		if x.Op == kir.Add && x.Args[0] == phi {
			x = x.Args[1]
		}
		n = min(n, j.alignment(x))
	}
	return n
}

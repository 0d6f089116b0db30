package analysis

import (
	"cmp"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A Reach says where one access of a body goes, for the values of one launch.
type Reach struct {
	Access  *kir.Value
	Input   int // the launch's number for the region
	Size    int // of what is accessed
	Written bool

	// Certain says that every point stores at the address, by this statement or by another. Bounds hold the coordinates of those that get here.
	Certain bool
	Bounds  [MaxRank]Interval

	// Affine says that the access is Start bytes into the region, and Slope more for a step along each coordinate, modulo 2⁶⁴.
	// Otherwise it may be anywhere in the region.
	Affine bool
	Start  int
	Slope  [MaxRank]int
}

// A Surveyor finds the reaches of a body.
type Surveyor struct {
	*Prover
	// Obstacle is why the reaches would not be all that the points do, or is empty.
	Obstacle string

	reaches []surveyed
}

// A surveyed is a reach, with the registers that give its numbers.
type surveyed struct {
	Reach
	start register
	slope [MaxRank]register
	bound [MaxRank]register
}

// NewSurveyor prepares the reaches of a body that has been through its passes.
func NewSurveyor(k *kir.Func) *Surveyor {
	s := &Surveyor{Prover: NewProver(k, func(kir.Op) bool { return false })}
	var coordinates [MaxRank]*kir.Value
	k.Body.Values(func(v *kir.Value) {
		if d, ok := v.Axis(); ok {
			coordinates[d] = v
		}
		switch {
		case v.Op.Syncs():
			s.Obstacle = "it has atomics"
		case v.Op == kir.Builtin:
			s.Obstacle = "it keeps memory for each thread"
		}
	})
	for _, r := range References(k) {
		switch r.Region.Op {
		case kir.Local, kir.Table, kir.Inline:
		case kir.Param:
			s.add(r, r.Op == kir.Store && alwaysStores(k.Body, r.Args[0], r.Accessed()), &coordinates)
		default:
			s.Obstacle = "it goes through a pointer that it loads or chooses"
		}
	}
	return s
}

func (s *Surveyor) add(r Reference, certain bool, coordinates *[MaxRank]*kir.Value) {
	at := surveyed{Reach: Reach{Access: r.Value, Input: r.Region.Input(), Size: r.Accessed().Size(), Written: r.Op.Writes(), Certain: certain}}
	for d, v := range coordinates {
		at.bound[d] = s.emit(opWhole, kir.I64, 0)
		if v != nil {
			at.bound[d] = s.interval(v, cmp.Or(s.paths.Get(r.Value), s.root))
		}
	}
	at.Affine = !slices.ContainsFunc(r.Offset, func(t Term) bool {
		if t.Unknown == nil {
			return false
		}
		_, isCoordinate := t.Unknown.Axis()
		return !isCoordinate
	})
	at.start = s.sum(r.Offset, func(unknown *kir.Value) bool { return unknown == nil })
	for d := range at.slope {
		at.slope[d] = s.sum(r.Offset, func(unknown *kir.Value) bool { return unknown != nil && unknown.Aux == kir.Axis(d) })
	}
	s.reaches = append(s.reaches, at)
}

// Reaches returns those of a launch, from the results of the program.
func (s *Surveyor) Reaches(r Results) []Reach {
	all := make([]Reach, len(s.reaches))
	for i, at := range s.reaches {
		exact := func(x register) int {
			at.Affine = at.Affine && r[x].Lo == r[x].Hi
			return int(r[x].Lo)
		}
		at.Start = exact(at.start)
		for d, slope := range at.slope {
			at.Slope[d], at.Bounds[d] = exact(slope), r[at.bound[d]]
		}
		all[i] = at.Reach
	}
	return all
}

// alwaysStores reports whether every way through a function stores a t at an address.
func alwaysStores(body *kir.Block, address *kir.Value, t kir.Type) bool {
	missed := map[*kir.Value]bool{} // the targets to which some way jumps without having done so
	var through func(b *kir.Block, done bool) bool
	through = func(b *kir.Block, done bool) bool {
		for i := 0; b != nil && i < len(b.Stmts) && !done; i++ {
			switch s := b.Stmts[i]; s.Op {
			case kir.Store:
				done = s.Args[0] == address && s.Accessed() == t
			case kir.If:
				then, otherwise := through(s.Body, false), through(s.Else, false)
				done = then && otherwise
			case kir.Jump:
				missed[s.Target], done = true, true
			case kir.Scope, kir.Loop:
				through(s.Body, false)
				done = s.Op == kir.Loop || !missed[s]
			}
		}
		return done
	}
	return through(body, false)
}

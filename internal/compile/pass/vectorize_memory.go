package pass

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A mask's lanes are wide, and so a Bool is moved as a U8.

// start returns the address of the n-th vector of t from lane 0's address.
func (v *vectorizer) start(address *kir.Value, t kir.Type, n int) *kir.Value {
	return v.Offset(v.scalars.Value(address), v.Int(n*v.width*t.Size()), 1)
}

func (v *vectorizer) load(s *kir.Value, part int) *kir.Value {
	address, t := s.Args[0], s.Type.Vector()
	if s.Type == kir.Bool {
		t = kir.U8.Vector()
	}
	var x *kir.Value
	switch {
	case !v.Contiguous(s):
		x = v.Emit(kir.Gather, t, v.vector(address)[part], v.vars[part])
	case !v.full():
		x = v.Emit(kir.LoadMasked, t, v.start(address, t, part), v.vars[part])
	default:
		x = v.Emit(kir.Load, t, v.start(address, t, part))
		if v.region.Lockstep().Intermittent {
			x.Flags = kir.Prefetch
		}
	}
	if s.Type == kir.Bool {
		wide := v.Convert(kir.I64.Vector(), x)
		return v.Op(kir.Lt, v.Const(wide.Type, 0), wide)
	}
	return x
}

func (v *vectorizer) store(s *kir.Value) {
	if run := v.structs[s]; run != nil && v.full() {
		if s == run[len(run)-1] { // only now have all the fields been computed
			v.storeStructs(run)
		}
		return
	}
	address := s.Args[0]
	for part, x := range v.vector(s.Args[1]) {
		if x.Type.Lane() == kir.Bool {
			x = v.Convert(kir.U8.Vector(), x)
		}
		switch {
		case !v.Contiguous(s):
			v.Emit(kir.Scatter, kir.Void, v.vector(address)[part], x, v.vars[part])
		case !v.full():
			v.Emit(kir.StoreMasked, kir.Void, v.start(address, x.Type, part), x, v.vars[part])
		default:
			v.storeWhole(address, part, x)
		}
	}
}

// storeWhole stores x as the n-th vector from lane 0's address.
func (v *vectorizer) storeWhole(address *kir.Value, n int, x *kir.Value) {
	wholeLines := int(v.Of(address).Step)*v.parts*v.width%analysis.CacheLine == 0
	if region := address.Base(); x.Type.Size() >= 4 && wholeLines && region.Op == kir.Param && v.streamed[region.Input()] {
		v.Emit(kir.StoreStreaming, kir.Void, v.scalars.Value(address), x).Aux = kir.Index(n)
		return
	}
	v.Emit(kir.Store, kir.Void, v.start(address, x.Type, n), x)
}

// storeStructs translates a struct run. Each round zips the first half of the vectors with the second, and as many
// rounds as there are bits in a field's number leave the lanes in the order of memory.
func (v *vectorizer) storeStructs(run []*kir.Value) {
	zip := func(x, y *kir.Value, from int) *kir.Value {
		return v.permute(x, y, func(lane int) int { return from + lane/2 + lane%2*v.width })
	}
	for part := range v.parts {
		var vectors []*kir.Value
		for _, field := range run {
			x := v.vector(field.Args[1])[part]
			vectors = append(vectors, v.Bitcast(x.Type.Unsigned(), x))
		}
		for round := 1; round < len(run); round *= 2 {
			var zipped []*kir.Value
			for k, x := range vectors[:len(run)/2] {
				y := vectors[k+len(run)/2]
				zipped = append(zipped, zip(x, y, 0), zip(x, y, v.width/2))
			}
			vectors = zipped
		}
		for k, x := range vectors {
			v.storeWhole(run[0].Args[0], part*len(run)+k, x)
		}
	}
}

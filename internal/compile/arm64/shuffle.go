package arm64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// shuffle selects a value that only moves lanes about.
func (s selector) shuffle(v *kir.Value) mach.Reg {
	t, size, x, y := v.Type, sizeOf(v.Type), v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case v.Op == kir.Extract:
		return s.extract(x, y)
	case v.Op == kir.Permute:
		return s.permute(v.Aux.(kir.Permutation), size, s.Reg(x), s.Reg(y))
	case v.Op == kir.Half:
		half, from := s.Reg(x), sizeOf(x.Type)
		if v.Index() == 1 {
			half = s.opWith(int64(lanes(t)*from), "ext.v", 1, half, half)
		}
		return s.resize(half, from, size, true)
	case v.Op == kir.Join && t.IsMask():
		return s.op("uzp1.v", size, s.Reg(x), s.Reg(y))
	case v.Op == kir.Join:
		return s.op("zip1.v", lanes(x.Type)*size, s.Reg(x), s.Reg(y))
	case t.IsMask():
		return s.op("dup.g", 8, s.opWith(int64(s.test(x)), "csetm", 8))
	case t.IsFloat():
		return s.op("dup.e", size, s.Reg(x))
	}
	return s.op("dup.g", size, s.Reg(x))
}

func (s selector) extract(x, index *kir.Value) (lane mach.Reg) {
	t, size := x.Type.Lane(), sizeOf(x.Type)
	switch {
	case index.Op != kir.Const:
		all := s.Local(vectorBytes)
		s.store(s.Reg(x), mach.Vector, vectorBytes, all)
		all.Index, all.Scale = s.Reg(s.Values.Op(kir.And, index, s.Values.Int(lanes(x.Type)-1))), uint8(size)
		lane = s.load(t, all)
	case t.IsFloat() && index.IsConst(0):
		return s.Reg(x)
	case t.IsFloat():
		return s.opWith(index.Int(), "dup.e", size, s.Reg(x))
	default:
		lane = s.opWith(index.Int(), "umov.e", size, s.Reg(x))
	}
	if t == kir.Bool {
		return s.op("and.1", 4, lane)
	}
	return lane
}

// pack returns the vector of some scalars of the lanes of t.
func (s selector) pack(t kir.Type, lanes []*kir.Value) mach.Reg {
	from := ".g"
	if t.IsFloat() {
		from = ".e"
	}
	x := s.op("dup"+from, t.Size(), s.Reg(lanes[0]))
	for i, lane := range lanes[1:] {
		x = s.opWith(int64(i+1), "ins"+from, t.Size(), x, s.Reg(lane))
	}
	return x
}

// interleavings are the orders of a whole register, of 2 lanes or of 4, that take one instruction.
var interleavings = map[kir.Permutation]string{
	"\x00\x02": "zip1.v", "\x01\x03": "zip2.v",
	"\x00\x04\x01\x05": "zip1.v", "\x02\x06\x03\x07": "zip2.v", "\x00\x02\x04\x06": "uzp1.v", "\x01\x03\x05\x07": "uzp2.v",
	"\x00\x04\x02\x06": "trn1.v", "\x01\x05\x03\x07": "trn2.v",
}

func (s selector) permute(order kir.Permutation, size int, x, y mach.Reg) mach.Reg {
	if name := interleavings[order]; name != "" && len(order)*size == vectorBytes {
		return s.op(name, size, x, y)
	}
	// An index beyond the table gives 0 in tbl, and leaves the byte as it was in tbx.
	indices := func(vector int) mach.Reg {
		return s.VectorOf(1, len(order)*size, func(i int) int64 {
			if lane := int(order[i/size]); lane/len(order) == vector || x == y {
				return int64(lane%len(order)*size + i%size)
			}
			return -1
		})
	}
	fromX := s.op("tbl.v", 1, x, indices(0))
	if x == y {
		return fromX
	}
	return s.op("tbx.v", 1, fromX, y, indices(1))
}

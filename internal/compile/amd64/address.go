package amd64

import (
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/mach"
)

// address returns the pointer p as an operand. If that is to compute p itself, it takes apart at least p's own Offset.
func (s selector) address(p *kir.Value, computing bool) (at mach.Address) {
	for p = p.Opened(); p.Op == kir.Offset; p, computing = p.Args[0].Opened(), false {
		if at.Displace(p.Args[1], int64(p.Bytes())) {
			continue
		}
		if at.Index != mach.None || !computing && !s.Near(p) {
			break
		}
		s.index(&at, p.Args[1], int64(p.Bytes()))
	}
	return s.Based(at, p)
}

// factor splits v into a value and a constant that multiplies it, which may be 1.
func (s selector) factor(v *kir.Value) (*kir.Value, int64) {
	if (v.Op == kir.Mul || v.Op == kir.Shl) && v.Args[1].Op == kir.Const && s.Near(v) {
		if v.Op == kir.Shl {
			return v.Args[0], 1 << (v.Args[1].Int() & 63)
		}
		return v.Args[0], v.Args[1].Int()
	}
	return v, 1
}

func isScale(x int64) bool { return x == 1 || x == 2 || x == 4 || x == 8 }

// index adds i × scale bytes to an address that has no index yet.
func (s selector) index(at *mach.Address, i *kir.Value, scale int64) {
	for {
		i = i.Opened()
		if x, c := s.factor(i); isScale(c) && isScale(scale) && isScale(c*scale) && x != i {
			i, scale = x, c*scale
		} else if i.Op == kir.Add && s.Near(i) && at.Displace(i.Args[1], scale) {
			i = i.Args[0]
		} else {
			break
		}
	}
	at.Scale = uint8(1 << min(log2(scale), 3))
	if rest := scale / int64(at.Scale); rest == 1 {
		at.Index = s.Reg(i)
	} else {
		at.Index = s.Reg(s.Values.Op(kir.Mul, i, s.Values.Int(int(rest))))
	}
}

// sum returns x + y as an address, if that saves a copy or a shift.
func (s selector) sum(x, y *kir.Value) (_ mach.Address, ok bool) {
	if c, ok := immediate(y); ok {
		return mach.Address{Base: s.Reg(x), Disp: int32(c)}, true
	}
	for _, pair := range [...][2]*kir.Value{{x, y}, {y, x}} {
		if i, c := s.factor(pair[1]); isScale(c) && c > 1 {
			return mach.Address{Base: s.Reg(pair[0]), Index: s.Reg(i), Scale: uint8(c)}, true
		}
	}
	return mach.Address{}, false
}

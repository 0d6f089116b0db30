package fuse

import "github.com/grainhpc/grain/internal/compile/kir"

// Held returns the registers of 32 bits in which a thread holds its windows.
func (p *Pipeline) Held(cut Cut) (registers int) {
	for v := range p.versions {
		layers := v.lead - v.oldest
		if v.previous == nil {
			layers += cut.Ahead + 1
		}
		registers += layers * v.rows(cut.Rows) * ceilDiv(p.Fields[v.field].Size, 4)
	}
	return registers
}

// Fetched returns the bytes that are loaded for a cell.
func (p *Pipeline) Fetched() (bytes int) {
	for _, v := range p.sources {
		if v.wanted {
			bytes += p.Fields[v.field].Size
		}
	}
	return bytes
}

// Idle returns the turns that a warp takes beyond the number of its layers.
func (p *Pipeline) Idle() int {
	before, after := p.turns()
	return after - before
}

// What a thread spends, in instructions, on a turn and on an access.
const turnCost, accessCost = 12, 3

// Instructions estimates those of a thread's turn, given those of each stage's body.
func (p *Pipeline) Instructions(cut Cut, costs []int) int {
	total := turnCost + p.Held(cut)/cut.Ahead/2 // about half of the windows' registers are moved along
	for v := range p.versions {
		if v.previous == nil || v.patched {
			total += accessCost * v.rows(cut.Rows)
		}
		if p.last[v.field] == v && p.Fields[v.field].Stored != nil {
			total += accessCost * cut.Rows
		}
	}
	for i := range p.computed {
		c, each := &p.computed[i], costs[i]
		for _, r := range c.reads {
			if r.Offset[LaneAxis] != 0 {
				each += ceilDiv(p.Fields[r.Field].Size, 4)
			}
		}
		if c.wanted {
			total += each * c.rows(cut.Rows)
		}
	}
	return total
}

// A Weight is what a body costs, apart from its addresses and its checks.
type Weight struct {
	Doubles, Others int // instructions on float64, and the rest
	Arguments       int // the bytes that the launch passes for it
}

// Weigh returns that of a launch's body.
func Weigh(k *Kernel) (w Weight) {
	var counted, passed kir.Set
	var visit func(v *kir.Value, counts bool)
	visit = func(v *kir.Value, counts bool) {
		if counts && !counted.Add(v) || !counts && passed.Has(v) {
			return
		}
		if passed.Add(v) && (v.Op == kir.Param || v.Op == kir.Inline) {
			w.Arguments += 8 + len(k.Inputs[v.Input()].Inline)
		}
		switch {
		case !counts || v.Op.Accesses():
		case v.Type == kir.F64:
			w.Doubles += v.Cost()
		default:
			w.Others += v.Cost()
		}
		for i, a := range v.Args {
			if v.Op != kir.Within || i == 0 {
				visit(a, counts && !(v.Op.Accesses() && i == 0))
			}
		}
	}
	k.Body.Body.Walk(func(s *kir.Value) {
		if s.Op != kir.Check {
			visit(s, true)
		}
	})
	return w
}

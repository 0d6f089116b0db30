package mach

// A lifetime says where a variable is needed, by positions in the order of the blocks.
//
// Control flow is structured, so one interval is nearly exact: from the definition to the last use, or to the end of the outermost
// loop that has a use but not the definition.
type lifetime struct {
	from, to int // from is 0 for a variable that no instruction defines
	block    *Block

	uses, warmUses []int32 // those that have not been passed, in order; the warm ones are outside cold blocks
	feeds          Reg     // a phi that it is an argument of, or a result that overwrites it
}

func (f *function) liveness() {
	position := 0
	for _, b := range f.blocks {
		b.start = position + 1
		b.end = b.start + len(b.insts) + 1
		position = b.end
	}
	for _, b := range f.blocks {
		for _, phi := range b.phis {
			f.defined(phi, b, b.start)
		}
		for i := range b.insts {
			in := &b.insts[i]
			for _, r := range in.inputs() {
				f.used(*r, b, b.start+1+i)
			}
			f.defined(in.Dst, b, b.start+1+i)
			if first := in.Src[0]; in.Tied.has(0) && first.isVariable() && in.Dst.isVariable() {
				f.variable(first).feeds = in.Dst
			}
			for l := b.loop; in.Op == reserve && l != nil && b.weight >= l.header.weight; l = l.outer {
				l.reserved.add(in.Src[:]...)
			}
		}
		for i, r := range b.args {
			f.used(r, b, b.end)
			f.variable(r).feeds = b.succs[0].phis[i]
		}
	}
}

func (f *function) defined(r Reg, b *Block, position int) {
	if r.isVariable() {
		v := f.variable(r)
		v.from, v.to, v.block = position, position, b
	}
}

func (f *function) used(r Reg, b *Block, position int) {
	if !r.isVariable() {
		return
	}
	v := f.variable(r)
	v.uses, v.to = append(v.uses, int32(position)), max(v.to, position)
	if !b.cold {
		v.warmUses = append(v.warmUses, int32(position))
	}
	for l := b.loop; l != nil && v.from < l.header.start; l = l.outer {
		v.to = max(v.to, l.last.end)
	}
}

const never = 1 << 30

// nextUse returns the first of some uses that comes after a position, and forgets those before it.
func nextUse(uses *[]int32, after int) int {
	for len(*uses) > 0 && int((*uses)[0]) <= after {
		*uses = (*uses)[1:]
	}
	if len(*uses) == 0 {
		return never
	}
	return int((*uses)[0])
}

// liveInto reports whether the variable is needed at the start of b, and is not one of its phis.
func (v *lifetime) liveInto(b *Block) bool { return v.from < b.start && b.start <= v.to }

// liveAfter reports whether the variable is needed after a position in b.
func (v *lifetime) liveAfter(b *Block, position int) bool {
	switch {
	case v.to <= position:
		return false
	case len(b.succs) == 2 || nextUse(&v.uses, position) <= b.end:
		return true
	}
	return len(b.succs) == 1 && v.liveInto(b.succs[0])
}

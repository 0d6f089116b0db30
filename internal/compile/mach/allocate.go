package mach

import "slices"

// The allocator walks the blocks once, in order, and knows at each point which variable is in which register. When it needs one more,
// it takes that of the variable whose next use is furthest off (Belady's rule). A variable that is in no register is in its slot.
// What to keep in registers round a loop is decided at its header, much as in Braun and Hack, "Register Spilling and Live-Range
// Splitting for SSA-Form Programs" (2009).

// A file says which variable is in each physical register.
type file [firstVariable]Reg

// find returns the register that has a variable of class c, or None.
func (f *file) find(c Class, r Reg) Reg {
	first := Physical(c, 0)
	if i := slices.Index(f[first:first+perClass], r); i >= 0 {
		return first + Reg(i)
	}
	return None
}

// registers is a set of physical ones.
type registers [classes]uint32

func (s *registers) add(regs ...Reg) {
	for _, r := range regs {
		if firstPhysical <= r && r < firstVariable {
			s[r.Class()] |= 1 << r.Number()
		}
	}
}

func (s *registers) has(r Reg) bool { return s[r.Class()]>>r.Number()&1 != 0 }

// A placement is what the allocator knows of a variable.
type placement struct {
	in     Reg     // its register now, or None
	hint   Reg     // the register that it had last, or would best have
	spills float64 // the weight of the places where it leaves a register
	slotAt int32
}

type allocator struct {
	*function
	usable [classes][]Reg

	block    *Block
	position int
	out      []Inst // the block's instructions so far

	file             file
	reserved, pinned registers // the latter are in use by the current instruction
}

func (f *function) allocate() {
	a := &allocator{function: f}
	for c := range classes {
		a.usable[c] = f.isa.Registers(c)
	}
	for _, b := range f.blocks {
		a.block, a.position, a.out = b, b.start, make([]Inst, 0, len(b.insts)+len(b.insts)/4)
		a.enter(b)
		for _, in := range b.insts {
			a.position++
			a.instruction(in)
		}
		b.insts, b.exit = a.out, a.file
		if len(b.succs) == 1 {
			a.leave(b)
		}
	}
}

func (a *allocator) assign(r, to Reg) {
	v := a.variable(r)
	a.file[to], v.in, v.hint = r, to, to
}

// drop empties a register, and loses what is in it.
func (a *allocator) drop(p Reg) {
	if r := a.file[p]; r != None {
		a.variable(r).in, a.file[p] = None, None
	}
}

// evict empties a register, and keeps what is in it.
func (a *allocator) evict(p Reg) {
	if r := a.file[p]; r != None {
		a.out = a.save(a.out, r, p, a.block)
		a.drop(p)
	}
}

// save appends to the instructions of b what puts the variable r, which is in p, where it can be had again.
func (f *function) save(insts []Inst, r, p Reg, b *Block) []Inst {
	v := f.variable(r)
	if v.isClean() {
		return insts
	}
	v.spills += b.weight
	return append(insts, Inst{Op: spill, Src: [3]Reg{p}, Mem: slotOf(r)})
}

func slotOf(r Reg) Address { return Address{Area: slot, Disp: int32(r)} }

// memoryOf returns where a variable that is in no register can be read, if anywhere.
func (f *function) memoryOf(r Reg) (_ Address, ok bool) {
	v := f.variable(r)
	if v.home != nil {
		return *v.home, true
	}
	return slotOf(r), v.remake == nil
}

// restore returns the instruction that puts a variable that is in no register into p.
func (f *function) restore(r, p Reg) Inst {
	v := f.variable(r)
	if v.remake != nil {
		in := *v.remake
		in.Dst = p
		return in
	}
	at, _ := f.memoryOf(r)
	return f.isa.Move(v.class, v.bytes, p, InMemory, at)
}

func (f *function) copy(r, to, from Reg) Inst {
	v := f.variable(r)
	return f.isa.Move(v.class, v.bytes, to, from, Address{})
}

func (a *allocator) isFree(p Reg) bool {
	return p != None && a.file[p] == None && !a.reserved.has(p) && !a.pinned.has(p)
}

// hint returns a register that would save a move later, if r had it: its own of old, or that of a variable that it feeds.
func (a *allocator) hint(r Reg, suits func(Reg) bool) Reg {
	const longestChain = 4 // phis can feed each other in a circle
	for range longestChain {
		v := a.variable(r)
		if v.hint != None && suits(v.hint) {
			return v.hint
		}
		if r = v.feeds; r == None {
			break
		}
	}
	return None
}

// free returns an empty register for r, or None. It leaves until last those that the loop will want back.
func (a *allocator) free(r Reg) (found Reg) {
	if p := a.hint(r, a.isFree); p != None {
		return p
	}
	l := a.block.loop
	for _, p := range a.usable[a.variable(r).class] {
		if !a.isFree(p) {
			continue
		}
		if l == nil || l.header.entry[p] == None && !l.reserved.has(p) {
			return p
		}
		found = p
	}
	return found
}

// nextUse returns the position at which the variable is next wanted. Warm code pays no heed to what cold code wants.
func (a *allocator) nextUse(v *variable) int {
	if a.block.cold {
		return nextUse(&v.uses, a.position)
	}
	return nextUse(&v.warmUses, a.position)
}

// isResident reports whether the current loop starts each turn with r in a register.
func (a *allocator) isResident(r Reg) bool {
	l := a.block.loop
	return l != nil && l.header.entry.find(a.variable(r).class, r) != None
}

// wantedSoon reports whether the variable is used again in this turn of the current loop.
func (a *allocator) wantedSoon(v *variable) bool {
	next := a.nextUse(v)
	return next < never && (a.block.loop == nil || next <= a.block.loop.last.end)
}

// victim returns the register that is least missed.
func (a *allocator) victim(c Class) (worst Reg) {
	furthest := -1
	for _, p := range a.usable[c] {
		if a.reserved.has(p) || a.pinned.has(p) {
			continue
		}
		v := a.variable(a.file[p])
		distance := a.nextUse(v) - a.position
		if !a.wantedSoon(v) && a.isResident(a.file[p]) {
			distance = a.block.loop.last.end - a.position
		} else if v.isClean() || v.spills >= v.block.weight { // it costs no store
			distance *= 2
		}
		if distance > furthest {
			worst, furthest = p, distance
		}
	}
	return worst
}

// take returns an empty register for r, which it empties if it must.
func (a *allocator) take(r Reg) Reg {
	p := a.free(r)
	if p == None {
		p = a.victim(a.variable(r).class)
		a.evict(p)
	}
	return p
}

// isSpent reports whether a variable can be dropped from its register after the current instruction. So can one that a loop
// fetches from memory in each turn, once the turn is done with it.
func (a *allocator) isSpent(r Reg) bool {
	v, l := a.variable(r), a.block.loop
	return !v.liveAfter(a.block, a.position) || l != nil && v.from < l.header.start && !a.wantedSoon(v) && !a.isResident(r)
}

func (a *allocator) instruction(in Inst) {
	switch in.Op {
	case reserve:
		a.reserve(in.Src[:])
		return
	case release:
		a.reserved = registers{}
		return
	}
	a.fetch(&in)
	var spent []Reg
	for _, r := range in.inputs() {
		if r.isVariable() {
			p := a.variable(*r).in
			if a.isSpent(*r) {
				spent = append(spent, p)
			}
			*r = p
		}
	}
	result := in.Dst
	if result.isVariable() && in.Tied != 0 {
		in.Dst = a.tie(&in, spent)
	}
	for _, p := range spent {
		a.drop(p)
	}
	a.pinned = registers{}
	if in.Traits&clobbers != 0 {
		for p := range a.file {
			a.evict(Reg(p))
		}
	}
	if result.isVariable() {
		if in.Tied == 0 {
			in.Dst = a.destination(&in)
		}
		in.defines = result
		if a.assign(result, in.Dst); !a.variable(result).liveAfter(a.block, a.position) {
			a.drop(in.Dst)
		}
	}
	a.out = append(a.out, in)
}

// fetch gets the inputs of an instruction into registers, and pins those. It may leave one in memory.
func (a *allocator) fetch(in *Inst) {
	for _, r := range in.inputs() {
		if r.isVariable() {
			a.pinned.add(a.variable(*r).in)
		}
	}
	for i, r := range slices.Backward(in.Src[:]) {
		if !r.isVariable() || a.variable(r).in != None || !in.mayFold(i) {
			continue
		}
		if at, ok := a.memoryOf(r); ok && (!a.wantedSoon(a.variable(r)) || a.free(r) == None) {
			in.fold(i, at)
		}
	}
	for _, r := range in.inputs() {
		if r.isVariable() && a.variable(*r).in == None {
			p := a.take(*r)
			a.out = append(a.out, a.restore(*r, p))
			a.assign(*r, p)
			a.pinned.add(p)
		}
	}
}

// tie returns the register of a source that the instruction may overwrite. If none is spent, it makes a copy.
func (a *allocator) tie(in *Inst, spent []Reg) Reg {
	suits := func(p Reg) bool {
		i := slices.Index(in.Src[:], p)
		return i >= 0 && in.Tied.has(i) && slices.Contains(spent, p)
	}
	if p := a.hint(in.Dst, suits); p != None {
		return p
	}
	last := 0
	for i, p := range slices.Backward(in.Src[:]) { // the last operand of a multiply-add is most often the one to be carried on
		if in.Tied.has(i) {
			if suits(p) {
				return p
			}
			last = i
		}
	}
	p := a.take(in.Dst)
	a.out = append(a.out, a.copy(in.Dst, p, in.Src[last]))
	in.Src[last] = p
	return p
}

// destination returns the register for the result of an instruction, once its spent inputs have left theirs.
func (a *allocator) destination(in *Inst) Reg {
	if p := a.hint(in.Dst, a.isFree); p != None {
		return p
	}
	l := a.block.loop
	if p := in.Src[0]; p >= firstPhysical && p.Class() == a.variable(in.Dst).class && a.isFree(p) && slices.Contains(a.usable[p.Class()], p) &&
		(l == nil || !l.reserved.has(p)) {
		return p
	}
	return a.take(in.Dst)
}

// reserve moves variables out of some registers.
func (a *allocator) reserve(regs []Reg) {
	a.reserved.add(regs...)
	for _, p := range regs {
		r := a.file[p]
		if r == None {
			continue
		}
		if to := a.free(r); to != None {
			a.out = append(a.out, a.copy(r, to, p))
			a.drop(p)
			a.assign(r, to)
		}
		a.evict(p)
	}
}

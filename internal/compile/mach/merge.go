package mach

import (
	"cmp"
	"slices"
)

// leastSpare is how many registers of a class phis must leave for the operands of an instruction. Further phis are in memory.
const leastSpare = 4

// enter decides what is in the registers at the start of b, and makes the edges that lead forwards to it agree.
func (a *allocator) enter(b *Block) {
	if len(b.preds) == 0 {
		return
	}
	earlier := slices.DeleteFunc(slices.Clone(b.preds), func(p *Block) bool { return p.start >= b.start })
	main := earlier[0]
	for _, p := range earlier {
		if p.weight >= main.weight {
			main = p
		}
	}
	for p := range a.file {
		a.drop(Reg(p))
	}
	for p, r := range main.exit {
		if r != None && a.keeps(r, b, main, earlier) {
			a.assign(r, Reg(p))
		}
	}
	if len(main.succs) == 2 {
		b.entry = a.file
		return
	}
	var invariants []Reg
	if b.isHeader() {
		invariants = a.chooseResidents(b.loop)
	}
	a.placePhis(b, main)
	for _, r := range invariants {
		if a.variable(r).in == None {
			if p := a.free(r); p != None {
				a.assign(r, p)
			}
		}
	}
	b.entry = a.file
	for _, p := range earlier {
		a.connect(p, b)
	}
}

// keeps reports whether b should start with r in the register where its main predecessor has it.
// It should not if that would cost a load on another path that is taken as often.
func (a *allocator) keeps(r Reg, b, main *Block, preds []*Block) bool {
	v := a.variable(r)
	if len(main.succs) == 2 {
		return v.liveAfter(b, b.start)
	}
	return v.liveInto(b) && !slices.ContainsFunc(preds, func(p *Block) bool { return p.weight >= main.weight && p.exit.find(v.class, r) == None })
}

// placePhis gives each phi of b a register, if it can that in which the main predecessor has its argument.
func (a *allocator) placePhis(b, main *Block) {
	var placed [classes]int
	var rest []Reg
	if b.isHeader() {
		a.reserved = b.loop.reserved
	}
	place := func(phi, p Reg) {
		a.assign(phi, p)
		a.pinned.add(p)
	}
	for i, phi := range b.phis {
		v := a.variable(phi)
		if placed[v.class]++; placed[v.class] > len(a.usable[v.class])-leastSpare {
			v.home = new(slotOf(phi))
		} else if p := main.exit.find(v.class, main.args[i]); a.isFree(p) {
			place(phi, p)
		} else {
			rest = append(rest, phi)
		}
	}
	for _, phi := range rest {
		p := a.free(phi)
		if p == None {
			p = a.victim(a.variable(phi).class)
			a.drop(p) // the edges store it
		}
		place(phi, p)
	}
	a.reserved, a.pinned = registers{}, registers{}
}

// chooseResidents returns the invariants that a loop keeps in registers: the most used, as far as its own variables leave room.
// It drops others from the registers, unless there is room for them too.
func (a *allocator) chooseResidents(l *loop) (chosen []Reg) {
	invariants, pressure := a.survey(l)
	for c := range classes {
		room := -pressure[c]
		for _, p := range a.usable[c] {
			if l.reserved.has(p) {
				a.drop(p)
			} else {
				room++
			}
		}
		wanted := slices.DeleteFunc(slices.Clone(invariants), func(r Reg) bool { return a.variable(r).class != c })
		if len(wanted) > room {
			room-- // one is needed to fetch the others
		}
		wanted = wanted[:max(0, min(room, len(wanted)))]
		room -= len(wanted)
		for _, p := range a.usable[c] {
			if r := a.file[p]; r != None && !slices.Contains(wanted, r) {
				if room--; room < 0 {
					a.drop(p)
				}
			}
		}
		chosen = append(chosen, wanted...)
	}
	return chosen
}

// survey returns the variables from outside a loop that it uses in most turns, the most used first,
// and the most variables of its own that are live at once.
func (a *allocator) survey(l *loop) (invariants []Reg, pressure [classes]int) {
	first, last := l.header.start, l.last.end
	weights := map[Reg]float64{}
	change := make([][classes]int16, last-first+2)
	defined := func(r Reg) {
		if r.isVariable() {
			v := a.variable(r)
			change[v.from-first][v.class]++
			change[max(v.to, v.from+1)-first][v.class]--
		}
	}
	var live [classes]int
	start, _ := slices.BinarySearchFunc(a.blocks, first, func(b *Block, position int) int { return b.start - position })
	for _, b := range a.blocks[start:] {
		if b.start > last {
			break
		}
		often := b.weight >= l.header.weight
		used := func(r Reg, cost float64) {
			if often && r.isVariable() && a.variable(r).from < first {
				if weights[r] == 0 {
					invariants = append(invariants, r)
				}
				weights[r] += cost * b.weight
			}
		}
		for _, phi := range b.phis {
			defined(phi)
		}
		for i := range b.insts {
			in := &b.insts[i]
			defined(in.Dst)
			for j, r := range in.inputs() {
				if j < len(in.Src) && in.mayFold(j) {
					used(*r, 1)
				} else {
					used(*r, 2) // it would take an instruction of its own
				}
			}
			if often && in.Traits&clobbers != 0 {
				pressure = [classes]int{perClass, perClass, perClass}
			}
		}
		for _, delta := range change[b.start-first : b.end-first+1] {
			for c := range classes {
				if live[c] += int(delta[c]); often {
					pressure[c] = max(pressure[c], live[c])
				}
			}
		}
	}
	slices.SortStableFunc(invariants, func(x, y Reg) int { return cmp.Compare(weights[y], weights[x]) })
	return invariants, pressure
}

// leave ends a block that jumps. A jump backwards can be connected now. For one forwards, it notes where the arguments are.
func (a *allocator) leave(b *Block) {
	to := b.succs[0]
	if to.start <= b.start {
		a.connect(b, to)
		return
	}
	for i, r := range b.args {
		if phi := a.variable(to.phis[i]); phi.hint == None && !b.cold {
			phi.hint = a.variable(r).in
		}
	}
}

// A move is one of those that an edge makes at once. Each of its places is a register, or the variable whose memory it is.
type move struct{ value, to, from Reg }

// connect appends to a block that jumps what makes the registers and the phis right for its successor.
func (a *allocator) connect(from, to *Block) {
	where := func(r Reg, in *file) Reg { return cmp.Or(in.find(a.variable(r).class, r), r) }
	var moves []move
	for p, r := range from.exit {
		if r != None && from.start < to.start && a.variable(r).liveInto(to) && where(r, &to.entry) == r {
			from.insts = a.save(from.insts, r, Reg(p), from)
		}
	}
	for p, r := range to.entry {
		if r != None && !slices.Contains(to.phis, r) {
			moves = append(moves, move{r, Reg(p), where(r, &from.exit)})
		}
	}
	for i, phi := range to.phis {
		moves = append(moves, move{phi, where(phi, &to.entry), where(from.args[i], &from.exit)})
	}
	s := shuffler{allocator: a, block: from}
	for _, m := range moves {
		s.busy.add(m.to, m.from)
	}
	s.run(slices.DeleteFunc(moves, func(m move) bool { return m.to == m.from }))
}

// A shuffler makes a parallel move one step at a time.
type shuffler struct {
	*allocator
	block *Block
	busy  registers // those that it reads or sets
}

func (s *shuffler) run(moves []move) {
	for len(moves) > 0 {
		ready := slices.IndexFunc(moves, func(m move) bool {
			return !slices.ContainsFunc(moves, func(other move) bool { return other.from == m.to })
		})
		if ready >= 0 {
			s.emit(moves[ready])
			moves = slices.Delete(moves, ready, ready+1)
			continue
		}
		// Only cycles are left. Setting one value aside opens the first.
		m := moves[0]
		aside := s.spare(m.value)
		s.emit(move{m.value, aside, m.from})
		moves[0].from = aside
	}
}

// spare returns a place for a variable like r that the moves do not use: a register if there is one.
func (s *shuffler) spare(r Reg) Reg {
	v := s.variable(r)
	for _, p := range s.usable[v.class] {
		if !s.busy.has(p) {
			s.busy.add(p)
			return p
		}
	}
	return s.temporary(v.class, v.bytes)
}

func (s *shuffler) temporary(c Class, bytes int) Reg {
	r := s.newVariable(variable{class: c, bytes: bytes, lifetime: lifetime{from: s.block.end, to: s.block.end}})
	s.variable(r).home = new(slotOf(r))
	return r
}

func (s *shuffler) emit(m move) {
	add := func(in Inst) { s.block.insts = append(s.block.insts, in) }
	switch class := s.variable(m.value).class; {
	case !m.to.isVariable() && !m.from.isVariable():
		add(s.copy(m.value, m.to, m.from))
	case !m.to.isVariable():
		add(s.restore(m.from, m.to))
	case !m.from.isVariable():
		v := s.variable(m.to)
		v.from, v.to = min(v.from, s.block.end), max(v.to, s.block.end) // its slot is in use here
		add(s.isa.Move(class, v.bytes, InMemory, m.from, slotOf(m.to)))
	default: // from memory to memory, through a register that is borrowed
		p, saved := s.usable[class][0], s.temporary(class, s.widest(class))
		s.emit(move{saved, saved, p})
		s.emit(move{m.value, p, m.from})
		s.emit(move{m.value, m.to, p})
		s.emit(move{saved, p, saved})
	}
}

// widest returns the most bytes that a variable of the class has.
func (f *function) widest(c Class) (bytes int) {
	for i := range f.vars {
		if f.vars[i].class == c {
			bytes = max(bytes, f.vars[i].bytes)
		}
	}
	return bytes
}

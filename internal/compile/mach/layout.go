package mach

// longestCopiedTest is the most instructions of a test that are copied to save a jump there.
const longestCopiedTest = 8

// layout returns the blocks in the order of the code, each with its jumps. A turn of a loop falls through to its end,
// and takes one branch there.
func (f *function) layout() []*Block {
	for _, b := range f.blocks {
		for i, s := range b.succs {
			b.succs[i] = skipEmpty(s)
		}
	}
	order := f.order()
	for _, b := range order {
		if len(b.succs) == 1 && b.succs[0].start <= b.start {
			rotate(b)
		}
	}
	order[0].insts = append(f.isa.Enter(&f.Frame), order[0].insts...)
	for i, b := range order {
		var next *Block
		if i+1 < len(order) {
			next = order[i+1]
		}
		if len(b.succs) == 1 && b.succs[0] != next && !b.cold {
			shortcut(b)
		}
		b.insts = append(b.insts, f.jumps(b, next)...)
	}
	return order
}

// shortcut makes a block that jumps to the short end of its loop's turn do that itself, and so go round by one branch instead of two.
func shortcut(b *Block) {
	last := b.succs[0]
	if l := b.loop; l != nil && last == l.last && last.start > b.start && len(last.succs) == 2 && len(last.insts) <= longestCopiedTest {
		b.insts, b.succs, b.condition = append(b.insts, last.insts...), last.succs, last.condition
	}
}

// isPassage reports whether a block does nothing but jump. Each cycle has a loop's header, which is never taken for one.
func (b *Block) isPassage() bool {
	return len(b.insts) == 0 && len(b.succs) == 1 && len(b.preds) > 0 && !b.isHeader()
}

func skipEmpty(b *Block) *Block {
	for b.isPassage() {
		b = b.succs[0]
	}
	return b
}

// order puts a block that jumps out of a loop after that loop, and cold blocks last.
func (f *function) order() (warm []*Block) {
	var cold []*Block
	exits := map[*loop][]*Block{}
	for _, b := range f.blocks {
		switch {
		case b.isPassage():
		case b.cold:
			cold = append(cold, b)
		case b.loop != nil && !b.isHeader() && len(b.succs) == 1 && !b.loop.holds(b.succs[0]):
			exits[b.loop] = append(exits[b.loop], b)
		default:
			warm = append(warm, b)
		}
		for l := b.loop; l != nil && l.last == b; l = l.outer {
			warm = append(warm, exits[l]...)
		}
	}
	return append(warm, cold...)
}

// rotate makes the last block of a loop do the test with which the header would start the next turn.
func rotate(last *Block) {
	header := last.succs[0]
	if !header.isHeader() {
		return
	}
	top, l := header, header.loop
	stays := func(b *Block) bool { return l.holds(b) && b.weight >= header.weight }
	if len(header.succs) == 2 && len(header.insts) <= longestCopiedTest && stays(header.succs[0]) != stays(header.succs[1]) {
		last.insts, last.succs, last.condition = append(last.insts, header.insts...), header.succs, header.condition
		if top = header.succs[0]; !stays(top) {
			top = header.succs[1]
		}
	}
	top.aligned = !l.nests && !header.cold
}

// jumps returns the instructions that end b, if the given block comes next.
func (f *function) jumps(b, next *Block) (insts []Inst) {
	if len(b.succs) == 0 {
		return f.isa.Leave(&f.Frame)
	}
	otherwise := b.succs[0]
	if len(b.succs) == 2 {
		condition, taken := b.condition, b.succs[0]
		if otherwise = b.succs[1]; taken == next || otherwise != next && otherwise.start <= b.start {
			condition, taken, otherwise = condition.Not(), otherwise, taken
		}
		insts = append(insts, f.isa.Jump(condition, taken))
	}
	if otherwise != next {
		insts = append(insts, f.isa.Jump(Always, otherwise))
	}
	return insts
}

package mach

// A function is a graph of blocks.
type function struct {
	*program
	Frame
	name   string
	blocks []*Block // in the order of the source, so only a loop's last block jumps backwards
	vars   []variable

	outgoing, locals int // the bytes of those areas
	calls            int // the most stack that a call needs
	stack            int // all that the function needs
}

// A Block is a run of instructions. It ends in a branch, a jump or a return, and so has two successors, one or none.
// The successors of a branch have no other predecessor, so there is always a block in which to put the moves for an edge.
type Block struct {
	insts []Inst
	phis  []Reg

	preds, succs []*Block
	condition    Condition // for the first of two successors
	args         []Reg     // for the phis of the only one

	loop   *loop   // the innermost around it
	weight float64 // a guess at how often it runs
	cold   bool    // it seldom does

	start, end  int  // the positions before and after those of its instructions
	entry, exit file // the variables in registers

	label   int // its number in the listing
	offset  int // in the code
	aligned bool
}

// Label returns the number by which a listing knows the block.
func (b *Block) Label() int { return b.label }

func (b *Block) isHeader() bool { return b.loop != nil && b.loop.header == b }

// A loop is the blocks from its header to its last. Some of those may lead only out of it.
type loop struct {
	outer        *loop
	header, last *Block
	nests        bool // there is another inside it, which is not cold

	reserved registers // by some instruction inside it
}

// holds reports whether the block b is inside l.
func (l *loop) holds(b *Block) bool { return l.header.start <= b.start && b.start <= l.last.start }

// A variable is a value that is assigned once.
type variable struct {
	class Class
	bytes int

	// A constant or an argument is defined by no instruction. It can be had anywhere, in one or both of these ways.
	remake *Inst
	home   *Address

	lifetime
	placement
}

// isClean reports whether the variable can leave its register without being stored.
func (v *variable) isClean() bool { return v.remake != nil || v.home != nil }

func (f *function) variable(r Reg) *variable { return &f.vars[r-firstVariable] }

func (f *function) newVariable(v variable) Reg {
	f.vars = append(f.vars, v)
	return firstVariable + Reg(len(f.vars)-1)
}

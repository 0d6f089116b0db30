package ptx

import "github.com/grainhpc/grain/internal/compile/kir"

// A Local that is only loaded and stored, at constant places, is kept in registers: one for each of its words of 32 bits.
// Most are variables whose bits are read as another type. The assembler would leave their stores in the code.

const wordBytes = 4

// A localWord is one of those.
type localWord struct {
	local *kir.Value
	index int64
}

// inRegisters reports whether the load or the store s is of such a Local.
func (f *function) inRegisters(s *kir.Value) bool {
	base := s.Args[0].Base()
	return base.Op == kir.Local && !f.addressed.Has(base)
}

// wordAt returns the register that has the byte some way after the address p, and the number of that byte's first bit in it.
func (f *function) wordAt(p *kir.Value, after int64) (r, bit string) {
	local, bytes := p.Displacement()
	bytes += after
	w := localWord{local, bytes / wordBytes}
	if f.words[w] == "" {
		out := f.out
		f.out = f.entry
		f.words[w] = f.compute(b32, "mov.b32", "0") // a store to a part of it reads the rest
		f.out = out
	}
	return f.words[w], number(bytes % wordBytes * 8)
}

func (f *function) loadVariable(s *kir.Value) {
	word, bit := f.wordAt(s.Args[0], 0)
	switch t := s.Type; {
	case t == kir.Bool:
		f.set(f.bind(s), "setp.ne.u32", f.compute(b32, "bfe.u32", word, bit, "8"), "0")
	case t.Size() < wordBytes:
		f.set(f.bind(s), "bfe."+held(t), word, bit, number(t.Bits()))
	case t.Size() == wordBytes:
		f.set(f.bind(s), "mov.b32", word)
	default:
		high, _ := f.wordAt(s.Args[0], wordBytes)
		f.set(f.bind(s), "mov.b64", vector(word, high))
	}
}

func (f *function) storeVariable(s *kir.Value) {
	word, bit := f.wordAt(s.Args[0], 0)
	switch t, x := s.Accessed(), f.storable(s.Args[1]); {
	case t.Size() < wordBytes:
		f.set(word, "bfi.b32", x, word, bit, number(t.Bits()))
	case t.Size() == wordBytes:
		f.set(word, "mov."+held(t), x)
	default:
		high, _ := f.wordAt(s.Args[0], wordBytes)
		f.emit("mov.b64", vector(word, high), f.compute(b64, "mov."+held(t), x))
	}
}

package amd64

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/grainhpc/grain/internal/compile/mach"
)

var conditionNames = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

// Format writes Intel's syntax, as GNU's assembler takes it.
func (*isa) Format(in *mach.Inst) string {
	if t, ok := in.Op.(transfer); ok {
		name := string(t)
		if t == jump && mach.Condition(in.Imm) == mach.Always {
			name = "jmp"
		} else if t == jump {
			name += conditionNames[in.Imm]
		}
		return fmt.Sprintf("%s .L%d", name, in.Target.Label())
	}
	p := place(in)
	name := p.name
	switch {
	case p.needsEVEX():
		name = cmp.Or(p.evexName, name)
	case p.is(conditional):
		name += conditionNames[p.immediate]
	case p.is(locked):
		name = "lock " + name
	}
	return strings.TrimSpace(name + " " + strings.Join(p.operandTexts(), ", "))
}

func (p *placed) operandTexts() (texts []string) {
	for i, x := range p.operands {
		switch bytes := x.bytes(int(p.Size)); {
		case x.place == 0 || x.place == '-' || x.place == '=':
		case p.regs[i] == mach.InMemory:
			texts = append(texts, memoryText(p.Mem, bytes))
		default:
			texts = append(texts, registerName(p.regs[i], bytes))
		}
	}
	if p.is(locked) && p.tied != 0 { // the manual takes the memory for the destination
		texts[0], texts[1] = texts[1], texts[0]
	}
	if p.Mask != mach.None {
		if texts[0] += "{" + registerName(p.Mask, 0) + "}"; p.is(zeroes) {
			texts[0] += "{z}"
		}
	}
	switch {
	case p.is(countInCL):
		texts = append(texts, "cl")
	case p.is(immByte | immWord | immEither):
		texts = append(texts, fmt.Sprint(p.immediate))
	}
	return texts
}

func registerName(r mach.Reg, bytes int) string {
	n := r.Number()
	switch {
	case r.Class() == mach.Mask:
		return fmt.Sprint("k", n)
	case r.Class() == mach.Vector:
		return fmt.Sprintf("%cmm%d", "xyz"[bytes/32], n)
	case n >= 8:
		return fmt.Sprintf("r%d%s", n, [...]string{1: "b", 2: "w", 4: "d", 8: ""}[bytes])
	}
	word := [...]string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}[n]
	return [...]string{1: strings.TrimSuffix(word, "x") + "l", 2: word, 4: "e" + word, 8: "r" + word}[bytes]
}

func memoryText(at mach.Address, bytes int) string {
	text := "[rip+pool"
	if at.Area != mach.Pool {
		text = "[" + registerName(base(at), 8)
	}
	if at.Index != mach.None {
		text += fmt.Sprintf("+%s*%d", registerName(at.Index, 8), at.Scale)
	}
	if at.Disp != 0 {
		text += fmt.Sprintf("%+d", at.Disp)
	}
	if bytes > 0 {
		text = [...]string{"byte", "word", "dword", "qword", "xmmword", "ymmword", "zmmword"}[bits.TrailingZeros(uint(bytes))] + " ptr " + text
	}
	return text + "]"
}

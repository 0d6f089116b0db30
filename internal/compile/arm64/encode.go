package arm64

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/grainhpc/grain/internal/compile/mach"
)

// A word is one of the processor's instructions.
type word struct {
	bits uint32
	text func() string
}

// A macro is an op that may take several.
type macro string

const (
	load    macro = "load" // of Size bytes, at any address
	store   macro = "store"
	address macro = "address"
	jump    macro = "jump" // if the condition in its immediate holds
	call    macro = "call"

	// These retry until no other core has come between their load and their store. The address is Src[0].
	swap           macro = "swap"
	compareAndSwap macro = "cas"
	fetchAdd       macro = "add"
	fetchAnd       macro = "and"
	fetchOr        macro = "orr"
	fetchXor       macro = "eor"
)

func (m macro) String() string { return string(m) }

func (a isa) Encode(code []byte, in *mach.Inst, target int) []byte {
	for _, w := range a.expand(in, len(code), target) {
		code = binary.LittleEndian.AppendUint32(code, w.bits)
	}
	return code
}

func (a isa) Format(in *mach.Inst) string {
	var texts []string
	for _, w := range a.expand(in, 0, 0) {
		texts = append(texts, w.text())
	}
	return strings.Join(texts, "; ")
}

func (isa) Pad(code []byte, bytes int) []byte {
	const nop = "\x1F\x20\x03\xD5"
	return append(code, strings.Repeat(nop, bytes/len(nop))...)
}

// An expansion is the words of one instruction.
type expansion struct {
	words         []word
	start, target int // offsets in the code
}

func (a isa) expand(in *mach.Inst, start, target int) []word {
	e := expansion{start: start, target: target}
	switch c := mach.Condition(in.Imm); in.Op {
	case load, store:
		e.access(in)
	case address:
		e.address(in.Dst, in.Mem)
	case call:
		e.branch("bl", 0x94000000, in.Target)
	case jump:
		if c != mach.Always && !a.far {
			e.branchIf(c, e.distance(), fmt.Sprint(".L", in.Target.Label()))
			break
		}
		if c != mach.Always {
			e.skipIf(c.Not(), 1)
		}
		e.branch("b", 0x14000000, in.Target)
	case swap, compareAndSwap, fetchAdd, fetchAnd, fetchOr, fetchXor:
		e.atomic(in)
	default:
		return []word{in.Op.(*opcode).word(in)}
	}
	return e.words
}

func (e *expansion) emit(name string, size int, immediate int64, dst mach.Reg, sources ...mach.Reg) {
	in := inst(name, size, immediate, dst, sources...)
	e.words = append(e.words, in.Op.(*opcode).word(&in))
}

func (e *expansion) add(bits uint32, format string, args ...any) {
	e.words = append(e.words, word{bits, func() string { return fmt.Sprintf(format, args...) }})
}

func (e *expansion) here() int { return e.start + 4*len(e.words) }

// distance returns that of the target from the next word, in words.
func (e *expansion) distance() int { return (e.target - e.here()) / 4 }

func (e *expansion) branch(name string, bits uint32, to *mach.Block) {
	e.add(bits|uint32(e.distance())%(1<<26), "%s .L%d", name, to.Label())
}

func (e *expansion) branchIf(c mach.Condition, words int, label string) {
	e.add(0x54000000|uint32(words)%(1<<19)<<5|uint32(c), "b.%s %s", conditionNames[c], label)
}

func (e *expansion) skipIf(c mach.Condition, words int) {
	e.branchIf(c, words+1, fmt.Sprint(".+", 4*(words+1)))
}

const pageBytes = 4096

// address computes one. It may use the second scratch register.
func (e *expansion) address(dst mach.Reg, at mach.Address) {
	from, disp := at.Base, int64(at.Disp)
	switch at.Area {
	case mach.Pool:
		pages := uint32(e.target/pageBytes - e.here()/pageBytes)
		e.add(0x90000000|pages%4<<29|pages>>2%(1<<19)<<5|uint32(dst.Number()), "adrp x%d, pool+%d", dst.Number(), disp)
		e.emit("add.i", 8, int64(e.target%pageBytes), dst, dst)
		e.words[len(e.words)-1].text = func() string { return fmt.Sprintf("add x%d, x%[1]d, :lo12:pool+%d", dst.Number(), disp) }
		return
	case mach.Stack:
		from = sp
	}
	if at.Index != mach.None {
		e.emit("add.x", 8, int64(log2(int(at.Scale))), dst, from, at.Index)
		if from = dst; disp == 0 {
			return
		}
	}
	switch {
	case 0 <= disp && disp < pageBytes:
		e.emit("add.i", 8, disp, dst, from)
	case 0 <= -disp && -disp < pageBytes:
		e.emit("sub.i", 8, -disp, dst, from)
	default:
		if disp < 0 {
			e.emit("movn", 8, ^disp&0xFFFF, second)
		} else {
			e.emit("movz", 8, disp&0xFFFF, second)
		}
		e.emit("movk", 8, 1<<16|disp>>16&0xFFFF, second)
		e.emit("add.x", 8, 0, dst, from, second)
	}
}

// access loads or stores. It first computes an address that no instruction has.
func (e *expansion) access(in *mach.Inst) {
	r, stem, size, at := in.Src[0], "st", int(in.Size), in.Mem
	bits := uint32(0x38000000 | log2(size)%4<<30 | size/16<<23)
	if in.Op == load {
		r, stem, bits = in.Dst, "ld", bits|1<<22
	}
	kind, suffix := byte('G'), [...]string{1: "b", 2: "h", 16: ""}[size]
	if r.Class() == mach.Vector {
		kind, suffix, bits = 'F', "", bits|1<<26
	}
	if at.Area == mach.Stack {
		at.Area, at.Base = mach.Based, sp
	}
	disp, scale := int(at.Disp), int(at.Scale)
	scaled, unscaled := disp >= 0 && disp%size == 0 && disp/size < pageBytes, -256 <= disp && disp < 256
	if at.Area == mach.Pool || !scaled && !unscaled || at.Index != mach.None && (disp != 0 || scale != 1 && scale != size) {
		e.address(first, at)
		at, disp, scaled = mach.Address{Base: first}, 0, true
	}
	bits |= uint32(at.Base.Number()<<5 | r.Number())
	text := func(middle, offset string, n int) func() string {
		return func() string {
			return fmt.Sprintf("%s%s%s %s, [%s, %s%d]", stem, middle, suffix, registerName(kind, r, size, 0), registerName('X', at.Base, 8, 0), offset, n)
		}
	}
	switch {
	case at.Index != mach.None && scale > 1:
		e.words = append(e.words, word{bits | 0x207800 | uint32(at.Index.Number())<<16, text("r", fmt.Sprintf("x%d, lsl #", at.Index.Number()), log2(scale))})
	case at.Index != mach.None:
		e.words = append(e.words, word{bits | 0x206800 | uint32(at.Index.Number())<<16, text("r", "x", at.Index.Number())})
	case scaled:
		e.words = append(e.words, word{bits | 1<<24 | uint32(disp/size)<<10, text("r", "#", disp)})
	default:
		e.words = append(e.words, word{bits | uint32(disp)%512<<12, text("ur", "#", disp)})
	}
}

func (e *expansion) atomic(in *mach.Inst) {
	size, at, value := int(in.Size), in.Src[0], in.Src[1]
	e.emit("ldxr", size, 0, first, at)
	switch in.Op {
	case swap:
	case compareAndSwap:
		e.emit("cmp", size, 0, mach.None, first, value)
		e.skipIf(notEqual, 2)
		value = in.Src[2]
	default:
		e.emit(in.Op.String(), size, 0, second, first, value)
		value = second
	}
	e.emit("stxr", size, 0, link, value, at)
	e.add(0x35000000|uint32(-len(e.words))%(1<<19)<<5|uint32(link.Number()), "cbnz w30, .-%d", 4*len(e.words))
	e.emit("mov", size, 0, in.Dst, first)
}

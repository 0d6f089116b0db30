package amd64

import (
	"encoding/binary"
	"math/bits"

	"github.com/grainhpc/grain/internal/compile/mach"
)

// A transfer is an op that goes to a block.
type transfer string

const (
	jump transfer = "j" // if the condition in its immediate holds
	call transfer = "call"
)

func (t transfer) String() string { return string(t) }

func (*isa) Encode(code []byte, in *mach.Inst, target int) []byte {
	if t, ok := in.Op.(transfer); ok {
		return t.encode(code, mach.Condition(in.Imm), target)
	}
	e := encoder{placed: place(in), code: code}
	e.encode(target)
	return e.code
}

func (t transfer) encode(code []byte, c mach.Condition, target int) []byte {
	near := target - (len(code) + 2)
	switch short := target <= len(code) && fits8(int64(near)); {
	case t == call:
		code = append(code, 0xE8)
	case short && c == mach.Always:
		return append(code, 0xEB, byte(near))
	case short:
		return append(code, 0x70+byte(c), byte(near))
	case c == mach.Always:
		code = append(code, 0xE9)
	default:
		code = append(code, 0x0F, 0x80+byte(c))
	}
	return binary.LittleEndian.AppendUint32(code, uint32(target-(len(code)+4)))
}

func fits8(x int64) bool  { return x == int64(int8(x)) }
func fits32(x int64) bool { return x == int64(int32(x)) }

// An encoder appends one instruction to code.
type encoder struct {
	placed
	code []byte

	// The numbers of the registers in each place. If there is an address, rm is its base.
	reg, vvvv, rm, index int
	hasModRM, inMemory   bool

	generalSize int  // of its operands of the kind g, if it has any
	lateByte    bool // it names the low byte of rsp, rbp, rsi or rdi, which only a REX prefix allows
}

func (e *encoder) encode(target int) {
	e.assignPlaces()
	scale := 1
	switch {
	case e.legacy:
		e.legacyPrefixes()
	case e.needsEVEX():
		e.evexPrefix()
		scale = e.memory().bytes(int(e.Size))
	default:
		e.vexPrefix()
	}
	e.code = append(e.code, e.opcode.code...)
	last, immediateBytes := &e.code[len(e.code)-1], e.immediateBytes()
	switch {
	case e.is(conditional):
		*last += byte(e.immediate)
	case e.generalSize == 1:
		*last &^= 1
	case e.is(immEither) && immediateBytes == 1:
		*last |= 2
	}
	if e.inMemory {
		e.address(scale, target-immediateBytes)
	} else if e.hasModRM {
		e.modRM(3, e.rm)
	}
	for i := range immediateBytes {
		e.code = append(e.code, byte(e.immediate>>(8*i)))
	}
}

func (e *encoder) assignPlaces() {
	e.reg = e.digit
	for i, x := range e.operands {
		r := e.regs[i]
		if x.kind == 'g' {
			e.generalSize = int(e.Size)
		}
		if r > mach.InMemory && x.class() == mach.General && x.bytes(int(e.Size)) == 1 && r.Number() >= 4 {
			e.lateByte = true
		}
		switch x.place {
		case 'r':
			e.reg = r.Number()
		case 'v':
			e.vvvv = r.Number()
		case 's':
			e.immediate = int64(r.Number()) << 4
		case 'm', 'R':
			if e.hasModRM, e.inMemory = true, r == mach.InMemory; !e.inMemory {
				e.rm = r.Number()
			}
		}
	}
	if !e.inMemory || e.Mem.Area == mach.Pool {
		return
	}
	if e.rm = base(e.Mem).Number(); e.Mem.Index != mach.None {
		e.index = e.Mem.Index.Number()
	}
}

func base(at mach.Address) mach.Reg {
	if at.Area == mach.Stack {
		return rsp
	}
	return at.Base
}

func (e *encoder) immediateBytes() int {
	switch {
	case e.is(immByte) || e.operands[3].place == 's' || e.is(immEither) && fits8(e.immediate):
		return 1
	case e.is(immWord | immEither):
		return min(int(e.Size), 4)
	}
	return 0
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (e *encoder) w(evex bool) int {
	return bit(e.is(setsW) || e.generalSize == 8 || evex && e.is(setsEvexW) && e.generalSize == 0)
}

// rxb returns the fourth bits of the numbers of the registers.
func (e *encoder) rxb() int { return e.reg>>3&1<<2 | e.index>>3<<1 | e.rm>>3&1 }

func (e *encoder) legacyPrefixes() {
	if e.is(locked) {
		e.code = append(e.code, 0xF0)
	}
	if e.generalSize == 2 {
		e.code = append(e.code, 0x66)
	}
	if e.prefix != 0 {
		e.code = append(e.code, e.prefix)
	}
	if rex := e.w(false)<<3 | e.rxb(); rex != 0 || e.lateByte {
		e.code = append(e.code, 0x40|byte(rex))
	}
	e.code = append(e.code, [...]string{"", "\x0F", "\x0F\x38", "\x0F\x3A"}[e.escape]...)
}

// sourceAndPrefix returns the bits that VEX and EVEX have in the same places: vvvv, and the prefix that they stand for.
func (e *encoder) sourceAndPrefix() int {
	return ^e.vvvv&15<<3 | int([256]byte{0x66: 1, 0xF3: 2, 0xF2: 3}[e.prefix])
}

func (e *encoder) vexPrefix() {
	last := e.w(false)<<7 | e.sourceAndPrefix() | bit(e.Size == 32 || e.is(setsL))<<2
	if e.escape == 1 && e.w(false) == 0 && e.rxb()&3 == 0 {
		e.code = append(e.code, 0xC5, byte(^e.rxb()&4<<5|last))
		return
	}
	e.code = append(e.code, 0xC4, byte(^e.rxb()&7<<5|e.escape), byte(last))
}

func (e *encoder) evexPrefix() {
	if !e.evex {
		panic("amd64: " + e.name + " cannot have these operands")
	}
	rxb, mask := e.rxb()|e.rm>>4<<1, 0
	if e.Mask != mach.None {
		mask = bit(e.is(zeroes))<<7 | e.Mask.Number()
	}
	e.code = append(e.code, 0x62,
		byte(^rxb&7<<5|^e.reg&16|e.escape),
		byte(e.w(true)<<7|e.sourceAndPrefix()|4),
		byte(mask|int(e.Size)/32<<5|^e.vvvv&16>>1))
}

func (e *encoder) modRM(mode, rm int) { e.code = append(e.code, byte(mode<<6|e.reg&7<<3|rm&7)) }

// Where the number of rsp would be, it stands for a further byte or for no index. That of rbp, with no displacement, stands for rip.
const (
	likeRSP = 4
	likeRBP = 5
)

// address appends the memory operand, of which a displacement of one byte is multiplied by scale.
func (e *encoder) address(scale, poolTarget int) {
	at := e.Mem
	if at.Area == mach.Pool {
		e.modRM(0, likeRBP)
		e.code = binary.LittleEndian.AppendUint32(e.code, uint32(poolTarget-(len(e.code)+4)))
		return
	}
	mode := 2
	if disp := int(at.Disp); disp == 0 && e.rm&7 != likeRBP {
		mode = 0
	} else if disp%scale == 0 && fits8(int64(disp/scale)) {
		mode = 1
	}
	switch {
	case at.Index != mach.None:
		e.modRM(mode, likeRSP)
		e.code = append(e.code, byte(bits.TrailingZeros8(at.Scale)<<6|e.index&7<<3|e.rm&7))
	case e.rm&7 == likeRSP:
		e.modRM(mode, likeRSP)
		e.code = append(e.code, likeRSP<<3|likeRSP)
	default:
		e.modRM(mode, e.rm)
	}
	switch mode {
	case 1:
		e.code = append(e.code, byte(int(at.Disp)/scale))
	case 2:
		e.code = binary.LittleEndian.AppendUint32(e.code, uint32(at.Disp))
	}
}

// nops are the instructions of each length that both makers recommend for doing nothing.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
	"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00", "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func (*isa) Pad(code []byte, bytes int) []byte {
	for bytes > 0 {
		nop := nops[min(bytes, len(nops)-1)]
		code, bytes = append(code, nop...), bytes-len(nop)
	}
	return code
}

package amd64

import (
	"encoding/hex"
	"fmt"
	"strings"
	"sync"

	"github.com/grainhpc/grain/internal/compile/mach"
)

// An opcode is a row of the table. See [rows].
type opcode struct {
	name, evexName string
	operands       [4]operand

	prefix byte
	escape int // 0 for none; then 0F, 0F38 and 0F3A
	code   []byte
	digit  int

	legacy, vex, evex bool // its encodings
	notes             notes

	tied, foldable mach.Sources
	orders         *[3]*opcode // of a fused multiply-add, which may be any of those: 132, 213 and 231
}

func (o *opcode) String() string { return o.name }

type operand struct{ place, kind byte }

type notes uint16

const (
	immByte notes = 1 << iota
	immWord
	immEither
	setsW
	setsEvexW
	setsL
	zeroes
	commutes
	conditional
	locked
	countInCL
	onlyVEX
	onlyEVEX
)

var noteNames = map[string]notes{
	"ib": immByte, "iz": immWord, "is": immEither, "W1": setsW, "E1": setsEvexW, "L1": setsL, "z": zeroes, "c": commutes,
	"cc": conditional, "lock": locked, "cl": countInCL, "vex": onlyVEX, "evex": onlyEVEX,
}

func (o *opcode) is(n notes) bool { return o.notes&n != 0 }

func (o operand) class() mach.Class {
	switch o.kind {
	case 'g', 'b', 'w', 'd', 'Q', 'a':
		return mach.General
	case 'k':
		return mach.Mask
	}
	return mach.Vector
}

// bytes returns the size of the operand, in an instruction of the given size.
func (o operand) bytes(size int) int {
	if i := strings.IndexByte("gxhqo", o.kind); i >= 0 {
		return size >> max(i-1, 0)
	}
	return int(fixedSizes[o.kind])
}

var fixedSizes = [128]uint8{'b': 1, 'w': 2, 'd': 4, 'Q': 8, '1': 1, '2': 2, '4': 4, '8': 8, 'X': 16, 'Y': 32, 'k': 2}

// A table has the opcodes of a level, by the names of their rows.
type table map[string]*opcode

var (
	vexTable = sync.OnceValue(func() table { return newTable(false) })
	tables   = map[Level]func() table{Baseline: sync.OnceValue(func() table { return newTable(true) }), AVX2: vexTable, AVX512: vexTable}
)

// floatForms are the four of an instruction on floats.
var floatForms = []struct{ suffix, prefix, kind, note string }{
	{"ps", "", "x", ""}, {"pd", "66", "x", "E1"}, {"ss", "F3", "4", ""}, {"sd", "F2", "8", "E1"},
}

func newTable(legacy bool) table {
	t := table{}
	for line := range strings.Lines(rows) {
		row := strings.Fields(line)
		if len(row) == 0 {
			continue
		}
		stem, forms, generic := strings.Cut(row[0], "{")
		if !generic {
			t.add(legacy, row[0], row[1], row[2], row[3:]...)
			continue
		}
		for _, f := range floatForms {
			if forms[0] == 'f' || forms[0] == f.suffix[0] {
				t.add(legacy, stem+f.suffix+forms[2:], strings.ReplaceAll(row[1], "f", f.kind), f.prefix+row[2], append(row[3:], f.note)...)
			}
		}
	}
	t.addFused()
	return t
}

// addFused adds the multiply-adds. Each is named without the order of its operands, which is known only once they have registers.
func (t table) addFused() {
	for signs, stem := range []string{"vfmadd", "vfmsub", "vfnmadd", "vfnmsub"} {
		for i, f := range floatForms {
			orders := new([3]*opcode)
			for n, order := range []string{"132", "213", "231"} {
				code := fmt.Sprintf("660F38%X", 0x98+0x10*n+2*signs+i/2)
				orders[n] = t.add(false, stem+order+f.suffix, strings.ReplaceAll("rf,=,vf,mf", "f", f.kind), code, strings.Replace(f.note, "E", "W", 1))
			}
			all := *orders[0]
			all.tied, all.foldable, all.orders = 0b111, 0b111, orders
			t[stem+f.suffix] = &all
		}
	}
}

func (t table) add(legacy bool, key, operands, code string, notes ...string) *opcode {
	o := new(opcode)
	key, o.evexName, _ = strings.Cut(key, "|")
	o.name, _, _ = strings.Cut(key, ".")
	for _, note := range notes {
		if strings.HasPrefix(note, "/") {
			o.digit = int(note[1] - '0')
		}
		o.notes |= noteNames[note]
	}
	switch isVector := o.name[0] == 'v'; {
	case isVector && legacy:
		o.name, o.legacy = o.name[1:], true
	case isVector || o.is(onlyVEX):
		o.vex, o.evex = !o.is(onlyEVEX), !o.is(onlyVEX)
	default:
		o.legacy = true
	}
	o.setCode(code)
	o.setOperands(operands)
	t[key] = o
	return o
}

func (o *opcode) setCode(text string) {
	code, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	if len(code) > 1 && code[0] != 0x0F {
		o.prefix, code = code[0], code[1:]
	}
	if len(code) > 1 {
		o.escape, code = 1, code[1:]
	}
	if len(code) > 1 && (code[0] == 0x38 || code[0] == 0x3A) {
		o.escape, code = 2+int(code[0]-0x38)/2, code[1:]
	}
	o.code = code
}

func (o *opcode) setOperands(text string) {
	for i, field := range strings.Split(text, ",") {
		x, source := operand{field[0], field[len(field)-1]}, mach.Sources(1<<i>>1)
		if x.place == 'v' && o.legacy {
			x.place = '='
		}
		switch {
		case x.place == '=':
			o.tied |= source
		case x.place == 'm' && !(o.legacy && x.kind == 'x'): // before AVX, a vector in memory has to be aligned
			o.foldable |= source
		}
		o.operands[i] = x
	}
	if o.is(commutes) && o.tied != 0 {
		o.tied = 0b11
	}
	if o.is(commutes) && o.foldable != 0 {
		o.foldable = 0b11
	}
}

// inst returns an instruction that has no destination yet.
func (o *opcode) inst(size int, sources ...mach.Reg) mach.Inst {
	in := mach.Inst{Op: o, Size: uint8(size), Tied: o.tied, Foldable: o.foldable, Bytes: uint8(o.memory().bytes(size))}
	copy(in.Src[:], sources)
	return in
}

// memory returns the operand that may be in memory, if any.
func (o *opcode) memory() operand {
	for _, x := range o.operands {
		if x.place == 'm' {
			return x
		}
	}
	return operand{}
}

// A placed instruction has its operands in the order of its opcode's.
type placed struct {
	*opcode
	*mach.Inst
	regs      [4]mach.Reg
	immediate int64
}

// place moves the source that is also the destination, and the one that is in memory, to where the encoding has them.
func place(in *mach.Inst) placed {
	a, b, c := in.Src[0], in.Src[1], in.Src[2]
	o, immediate := in.Op.(*opcode), in.Imm
	switch {
	case o.orders != nil:
		if in.Dst == b && in.Dst != c || in.Dst == c && a == mach.InMemory {
			a, b = b, a
		}
		switch {
		case in.Dst == c:
			o, a, b, c = o.orders[2], c, a, b
		case b == mach.InMemory:
			o, b, c = o.orders[0], c, b
		default:
			o = o.orders[1]
		}
	case o.is(commutes) && (o.tied != 0 && in.Dst != a || a == mach.InMemory && o.operands[1].place != 'm' || b == mach.InMemory && o.operands[2].place != 'm'):
		if a, b = b, a; o.is(conditional) {
			immediate ^= 1
		}
	}
	return placed{o, in, [4]mach.Reg{in.Dst, a, b, c}, immediate}
}

// needsEVEX reports whether the instruction has no shorter encoding.
func (p *placed) needsEVEX() bool {
	needs := !p.vex || p.Size == 64 || p.Mask != mach.None
	for _, r := range p.regs {
		needs = needs || r > mach.InMemory && r.Number() >= 16
	}
	return needs && !p.legacy
}

package arm64

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"sync"

	"github.com/grainhpc/grain/internal/compile/mach"
)

// An opcode is a row of the table. See [rows].
type opcode struct {
	name      string
	registers []string
	immediate *immediate
	bits      uint32
	size      []func(size, immediate uint32) uint32
	tied      mach.Sources
}

func (o *opcode) String() string { return o.name }

func log2(size int) int { return bits.TrailingZeros(uint(size)) }

// sizeFields are the places where an instruction can hold its size.
var sizeFields = map[string]func(size, immediate uint32) uint32{
	"sf":   func(size, _ uint32) uint32 { return size / 8 << 31 },
	"q":    func(size, _ uint32) uint32 { return size / 8 << 30 },
	"type": func(size, _ uint32) uint32 { return size / 8 << 22 },
	"size": func(size, _ uint32) uint32 { return uint32(log2(int(size))) << 22 },
	"immh": func(size, _ uint32) uint32 { return size << 19 },
	"lane": func(size, lane uint32) uint32 { return (2*lane + 1) * size << 16 },
}

// An immediate is an operand that is a constant.
type immediate struct {
	encode func(n, width uint32) uint32 // the width is the size in bits
	format func(n int64) string
}

func at(bit int) func(n, _ uint32) uint32 { return func(n, _ uint32) uint32 { return n << bit } }
func implied(_, _ uint32) uint32          { return 0 }

func printf(format string) func(int64) string {
	return func(n int64) string { return fmt.Sprintf(format, n) }
}

var conditionNames = [...]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}

func conditionName(c int64) string { return conditionNames[c] }

var immediates = map[string]*immediate{
	"#1":      {implied, func(int64) string { return "#1" }},
	"#ish":    {implied, func(int64) string { return "ish" }},
	"#4":      {at(11), printf("#%d")},
	"#12":     {at(10), printf("#%d")},
	"#16":     {at(5), func(n int64) string { return fmt.Sprintf("#%d, lsl #%d", n&0xFFFF, n>>16*16) }},
	"#lsl":    {at(10), printf("lsl #%d")},
	"#uxtx":   {at(10), printf("uxtx #%d")},
	"#cc":     {at(12), conditionName},
	"#notcc":  {func(c, _ uint32) uint32 { return (c ^ 1) << 12 }, conditionName},
	"#left":   {func(n, width uint32) uint32 { return -n%width<<16 | (width-1-n)<<10 }, printf("#%d")},
	"#right":  {func(n, width uint32) uint32 { return n<<16 | (width-1)<<10 }, printf("#%d")},
	"#vleft":  {func(n, width uint32) uint32 { return (width + n) << 16 }, printf("#%d")},
	"#vright": {func(n, width uint32) uint32 { return (2*width - n) << 16 }, printf("#%d")},
}

var table = sync.OnceValue(func() map[string]*opcode {
	t := map[string]*opcode{}
	for line := range strings.Lines(rows) {
		if row := strings.Fields(line); len(row) > 0 {
			t[row[0]] = newOpcode(row)
		}
	}
	return t
})

func newOpcode(row []string) *opcode {
	fixed, err := strconv.ParseUint(row[2], 16, 32)
	if err != nil {
		panic(err)
	}
	o := &opcode{bits: uint32(fixed)}
	o.name, _, _ = strings.Cut(row[0], ".")
	for i, operand := range strings.Split(row[1], ",") {
		if operand == "=" {
			o.tied = 1 << (i - 1)
		}
		if o.immediate = immediates[operand]; o.immediate == nil {
			o.registers = append(o.registers, operand)
		}
	}
	for _, field := range row[3:] {
		o.size = append(o.size, sizeFields[field])
	}
	return o
}

// inst returns the instruction of a row of the table.
func inst(name string, size int, immediate int64, dst mach.Reg, sources ...mach.Reg) mach.Inst {
	o := table()[name]
	if o == nil {
		panic("arm64: there is no instruction " + name)
	}
	in := mach.Inst{Op: o, Size: uint8(size), Imm: immediate, Dst: dst, Tied: o.tied}
	copy(in.Src[:], sources)
	return in
}

func registersOf(in *mach.Inst) [4]mach.Reg {
	return [...]mach.Reg{in.Dst, in.Src[0], in.Src[1], in.Src[2]}
}

func (o *opcode) word(in *mach.Inst) word {
	w := o.bits
	for i, operand := range o.registers {
		if len(operand) == 2 {
			w |= uint32(registersOf(in)[i].Number()) << [...]int{'d': 0, 'n': 5, 'a': 10, 'm': 16}[operand[1]]
		}
	}
	for _, field := range o.size {
		w |= field(uint32(in.Size), uint32(in.Imm))
	}
	if o.immediate != nil {
		w |= o.immediate.encode(uint32(in.Imm), 8*uint32(in.Size))
	}
	return word{w, func() string { return o.format(in) }}
}

func (o *opcode) format(in *mach.Inst) string {
	var texts []string
	for i, operand := range o.registers {
		if len(operand) == 2 {
			texts = append(texts, registerName(operand[0], registersOf(in)[i], int(in.Size), in.Imm))
		}
	}
	if o.immediate != nil {
		texts = append(texts, o.immediate.format(in.Imm))
	}
	return strings.TrimSpace(o.name + " " + strings.Join(texts, ", "))
}

func registerName(kind byte, r mach.Reg, size int, lane int64) string {
	n, letter := r.Number(), "bhsdq"[log2(max(size, 1))]
	switch kind {
	case 'G':
		return registerName("WX"[size/8], r, size, lane)
	case '[':
		return "[" + registerName('X', r, size, lane) + "]"
	case 'F':
		return fmt.Sprintf("%c%d", letter, n)
	case 'V':
		return fmt.Sprintf("v%d.%d%c", n, vectorBytes/size, letter)
	case 'N':
		return fmt.Sprintf("v%d.%d%c", n, vectorBytes/size/2, letter)
	case 'U':
		return registerName('V', r, 2*size, lane)
	case 'B':
		return registerName('V', r, 1, lane)
	case 'T':
		return "{" + registerName('B', r, size, lane) + "}"
	case 'E':
		return fmt.Sprintf("v%d.%c[%d]", n, letter, lane)
	case 'Z':
		return registerName('E', r, size, 0)
	}
	if r == sp {
		return "sp"
	}
	return fmt.Sprintf("%s%d", strings.ToLower(string(kind)), n)
}

package spv

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Name gives id a name in the listing, unless it has one. The name may be any text, and is no part of the module's bytes.
func (m *Module) Name(id ID, name string) ID {
	if m.names == nil {
		m.names = map[ID]string{}
	}
	m.names[id] = cmp.Or(m.names[id], name)
	return id
}

var notInNames = regexp.MustCompile(`\W|^\d`)

// Listing returns the module as Khronos's assembler takes it. A constant is named for its type and its value.
func (m *Module) Listing() string {
	all, names, uses := m.instructions(), map[ID]string{}, map[string]int{}
	for _, in := range all {
		if in.Result == 0 {
			continue
		}
		name := notInNames.ReplaceAllString(m.names[in.Result], "_")
		if in.Op == OpConstant {
			name = names[in.Type] + "_" + strings.NewReplacer("-", "m", "+", "", ".", "_").Replace(fmt.Sprint(in.Operands[0]))
		}
		stem := name
		for name == "" || uses[name] > 0 {
			uses[stem]++
			name = strings.TrimPrefix(fmt.Sprintf("%s_%d", stem, uses[stem]), "_")
		}
		names[in.Result], uses[name] = name, 1
	}
	var b strings.Builder
	for _, in := range all {
		if in.Op != OpLabel && in.Op != OpFunction {
			b.WriteByte('\t')
		}
		if in.Result != 0 {
			fmt.Fprintf(&b, "%%%s = ", names[in.Result])
		}
		b.WriteString(in.Op.String())
		if in.Type != 0 {
			b.WriteString(" %" + names[in.Type])
		}
		for _, x := range in.Operands {
			switch x := x.(type) {
			case ID:
				b.WriteString(" %" + names[x])
			case Op: // of a specialisation constant
				b.WriteString(" " + strings.TrimPrefix(x.String(), "Op"))
			default:
				fmt.Fprint(&b, " ", x)
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func (x Text) String() string { return strconv.Quote(string(x)) }

// String writes an infinity or a NaN as the assembler does: in hexadecimal, with an exponent that is too large.
func (x Number) String() string {
	if !x.Float {
		return strconv.FormatUint(x.Bits, 10)
	}
	value, fraction, exponent := math.Float64frombits(x.Bits), x.Bits&(1<<52-1), 1024
	if x.Width == 32 {
		value, fraction, exponent = float64(math.Float32frombits(uint32(x.Bits))), x.Bits&(1<<23-1)<<29, 128
	}
	if !math.IsInf(value, 0) && !math.IsNaN(value) {
		return strconv.FormatFloat(value, 'g', -1, x.Width)
	}
	digits := strings.TrimRight(fmt.Sprintf("0x1.%013x", fraction), "0")
	return fmt.Sprintf("%s%sp+%d", "-"[:x.Bits>>(x.Width-1)], strings.TrimSuffix(digits, "."), exponent)
}

func spell[T ~uint32](x T, names map[T]string) string { return names[x] }

func spellMask[T ~uint32](x T, names map[T]string) string {
	var set []string
	for ; x != 0; x &= x - 1 {
		set = append(set, names[x&-x])
	}
	return cmp.Or(strings.Join(set, "|"), "None")
}

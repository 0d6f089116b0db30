package jit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// NVIDIA's assembler, in CUDA 12.6 and 13.0, turns x<<k ± x>>(64-k) into a rotation, even where it is a difference or
// the right shift is arithmetic. Compilers make such shifts of products, quotients and comparisons too, so only the PTX shows
// whether a kernel has them. The one that does is assembled again with this option; -O1 still has the fault.
const unoptimised = "-O0"

// wideInstruction matches the operation, the result and the operands of the 64-bit instructions that play a part.
var wideInstruction = regexp.MustCompile(`\b((?:mov|neg|add|sub|shl|shr)\.[bsu])64\s+([%\w]+),\s*([%\w]+)(?:,\s*([%\w]+))?;`)

// A term is a register's value: a shift of another, or that negated.
type term struct {
	op, of, count string
	negated       bool
}

// misassembled reports whether ptx has a sum that the assembler could take for a rotation, and that is not one.
func misassembled(ptx []byte) bool {
	terms, copies := map[string]term{}, map[string]string{}
	original := func(register string) string {
		if first, ok := copies[register]; ok {
			return first
		}
		return register
	}
	instructions := wideInstruction.FindAllStringSubmatch(string(ptx), -1)
	for _, m := range slices.Repeat(instructions, 2) { // a loop's second turn has the values of its first
		op, result, x, y := m[1], m[2], m[3], m[4]
		a, b := terms[x], terms[y]
		switch op[:3] {
		case "shl", "shr":
			terms[result] = term{op: op, of: original(x), count: y}
		case "mov":
			terms[result], copies[result] = a, original(x)
		case "neg":
			a.negated = true
			terms[result] = a
		default:
			if a.joins(b) && (op[:3] == "sub" || !a.rotates() || !b.rotates()) {
				return true
			}
		}
	}
	return false
}

// joins reports whether t and u shift one value in opposite directions, by counts that may add up to its width.
func (t term) joins(u term) bool {
	if t.of == "" || t.of != u.of || strings.HasPrefix(t.op, u.op[:3]) {
		return false
	}
	j, errT := strconv.Atoi(t.count)
	k, errU := strconv.Atoi(u.count)
	return errT != nil || errU != nil || j+k == 64 // a register may become a constant when the assembler unrolls a loop
}

// rotates reports whether t is as it would be in a rotation.
func (t term) rotates() bool { return !t.negated && t.op != "shr.s" }

package jit

import "testing"

func TestMisassembled(t *testing.T) {
	const left = "shl.b64 \t%rd2, %rd1, 59;\n"
	for _, c := range []struct {
		name, ptx string
		want      bool
	}{
		{"a rotation", left + "shr.b64 %rhs, %rd1, 5; add.u64 %rd4, %rd2, %rhs;", false},
		{"an arithmetic shift", left + "shr.s64 %rd3, %rd1, 5; add.s64 %rd4, %rd3, %rd2;", true},
		{"a difference", left + "shr.u64 %rd3, %rd1, 5; sub.s64 %rd4, %rd2, %rd3;", true},
		{"a negation", left + "shr.u64 %rd3, %rd1, 5; neg.s64 %rd5, %rd3; add.s64 %rd4, %rd2, %rd5;", true},
		{"copies", left + "mov.u64 %rd6, %rd1; shr.s64 %rd3, %rd6, 5; mov.b64 %rd7, %rd3; add.s64 %rd4, %rd2, %rd7;", true},
		{"a count in a register", left + "shr.s64 %rd3, %rd1, %r1; add.s64 %rd4, %rd2, %rd3;", true},
		{"the next turn of a loop", "sub.s64 %rd4, %rd2, %rd3;" + left + "shr.u64 %rd3, %rd1, 5;", true},
		{"other counts", left + "shr.s64 %rd3, %rd1, 6; sub.s64 %rd4, %rd2, %rd3;", false},
		{"another value", left + "shr.s64 %rd3, %rd9, 5; sub.s64 %rd4, %rd2, %rd3;", false},
		{"one direction", left + "shl.b64 %rd3, %rd1, 5; sub.s64 %rd4, %rd2, %rd3;", false},
		{"32 bits", "shl.b32 %r2, %r1, 32; shr.s32 %r3, %r1, 32; sub.s32 %r4, %r2, %r3;", false},
		{"no sum of the two", left + "shr.s64 %rd3, %rd1, 5; sub.s64 %rd4, %rd2, %rd1; xor.b64 %rd5, %rd2, %rd3;", false},
	} {
		if got := misassembled([]byte(c.ptx)); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

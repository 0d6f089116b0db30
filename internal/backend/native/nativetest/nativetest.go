// Package nativetest has small kernels in this machine's code, for tests. The arguments of each are some words of 64 bits.
// GNU's assembler gave the encodings.
package nativetest

import (
	"encoding/binary"
	"runtime"
)

// RelayStack is the bytes of stack that [Relay] needs.
const RelayStack = 32

// Touch adds words[0] to words[16 × (group + 1)], so that no two groups write the same cache line.
var Touch = choose(
	[]byte{
		0x48, 0x8b, 0x07, // mov rax, [rdi]
		0x48, 0xc1, 0xe6, 0x07, // shl rsi, 7
		0x48, 0x01, 0x84, 0x37, 0x80, 0x00, 0x00, 0x00, // add [rdi+rsi+128], rax
		0xc3, // ret
	},
	[]uint32{
		0xf9400004, // ldr x4, [x0]
		0x8b011c00, // add x0, x0, x1, lsl #7
		0xf9404005, // ldr x5, [x0, #128]
		0x8b0400a5, // add x5, x5, x4
		0xf9004005, // str x5, [x0, #128]
		0xd65f03c0, // ret
	},
)

// Tally adds 1000 × groups + group to the group's word, so that a group that ran twice shows as much as one that never ran.
var Tally = choose(
	[]byte{
		0x48, 0x69, 0xc2, 0xe8, 0x03, 0x00, 0x00, // imul rax, rdx, 1000
		0x48, 0x01, 0xf0, // add rax, rsi
		0xf0, 0x48, 0x01, 0x04, 0xf7, // lock add [rdi+8*rsi], rax
		0xc3, // ret
	},
	[]uint32{
		0xd2807d04, // mov x4, #1000
		0x9b040444, // madd x4, x2, x4, x1
		0x8b010c00, // add x0, x0, x1, lsl #3
		0xc85ffc05, // 1: ldaxr x5, [x0]
		0x8b0400a5, // add x5, x5, x4
		0xc806fc05, // stlxr w6, x5, [x0]
		0x35ffffa6, // cbnz w6, 1b
		0xd65f03c0, // ret
	},
)

// Walk starts from the group's number, takes words[0] > 0 steps from x to 5x + 1, and leaves the last in words[1+group].
var Walk = choose(
	[]byte{
		0x48, 0x8b, 0x0f, // mov rcx, [rdi]
		0x48, 0x89, 0xf0, // mov rax, rsi
		0x48, 0x8d, 0x44, 0x80, 0x01, // 1: lea rax, [rax+4*rax+1]
		0x48, 0xff, 0xc9, // dec rcx
		0x75, 0xf6, // jnz 1b
		0x48, 0x89, 0x44, 0xf7, 0x08, // mov [rdi+8*rsi+8], rax
		0xc3, // ret
	},
	[]uint32{
		0xf8408404, // ldr x4, [x0], #8
		0xaa0103e5, // mov x5, x1
		0x8b0508a5, // 1: add x5, x5, x5, lsl #2
		0x910004a5, // add x5, x5, #1
		0xf1000484, // subs x4, x4, #1
		0x54ffffa1, // b.ne 1b
		0xf8217805, // str x5, [x0, x1, lsl #3]
		0xd65f03c0, // ret
	},
)

// Relay adds 1 to words[0], yields until words[1+group] is not 0, and puts one more than that in the next word.
// So each group waits for the one before it, and the first for the test. It needs [RelayStack].
var Relay = choose(
	[]byte{
		0xf0, 0x48, 0xff, 0x07, // lock inc qword ptr [rdi]
		0x48, 0x8d, 0x44, 0xf7, 0x08, // lea rax, [rdi+8*rsi+8]
		0x50,             // push rax
		0x51,             // push rcx
		0xff, 0x14, 0x24, // 1: call [rsp]
		0x48, 0x8b, 0x44, 0x24, 0x08, // mov rax, [rsp+8]
		0x48, 0x8b, 0x10, // mov rdx, [rax]
		0x48, 0x85, 0xd2, // test rdx, rdx
		0x74, 0xf0, // jz 1b
		0x48, 0xff, 0xc2, // inc rdx
		0x48, 0x89, 0x50, 0x08, // mov [rax+8], rdx
		0x48, 0x83, 0xc4, 0x10, // add rsp, 16
		0xc3, // ret
	},
	[]uint32{
		0xc85ffc05, // 1: ldaxr x5, [x0]
		0x910004a5, // add x5, x5, #1
		0xc806fc05, // stlxr w6, x5, [x0]
		0x35ffffa6, // cbnz w6, 1b
		0x8b010c00, // add x0, x0, x1, lsl #3
		0x91002000, // add x0, x0, #8
		0xa9be0fe0, // stp x0, x3, [sp, #-32]!
		0xf9000bfe, // str x30, [sp, #16]
		0xd63f0060, // 2: blr x3
		0xa9400fe0, // ldp x0, x3, [sp]
		0xc8dffc05, // ldar x5, [x0]
		0xb4ffffa5, // cbz x5, 2b
		0x910004a5, // add x5, x5, #1
		0xf9000405, // str x5, [x0, #8]
		0xf9400bfe, // ldr x30, [sp, #16]
		0x910083ff, // add sp, sp, #32
		0xd65f03c0, // ret
	},
)

// Clobber puts the stack pointer from before its call in words[1+group]. It then overwrites words[0] > 0 bytes of stack,
// and the registers that Go or C would expect to be kept.
var Clobber = choose(
	[]byte{
		0x48, 0x8d, 0x44, 0x24, 0x08, // lea rax, [rsp+8]
		0x48, 0x89, 0x44, 0xf7, 0x08, // mov [rdi+8*rsi+8], rax
		0x48, 0x8b, 0x0f, // mov rcx, [rdi]
		0x48, 0xc7, 0xc3, 0xff, 0xff, 0xff, 0xff, // mov rbx, -1
		0x48, 0x89, 0xe0, // mov rax, rsp
		0x53,                   // 1: push rbx
		0x48, 0x83, 0xe9, 0x08, // sub rcx, 8
		0x7f, 0xf9, // jg 1b
		0x48, 0x89, 0xc4, // mov rsp, rax
		0x48, 0x89, 0xdd, // mov rbp, rbx
		0x49, 0x89, 0xdc, // mov r12, rbx
		0x49, 0x89, 0xdd, // mov r13, rbx
		0x49, 0x89, 0xde, // mov r14, rbx
		0x49, 0x89, 0xdf, // mov r15, rbx
		0x66, 0x0f, 0x76, 0xf6, // pcmpeqd xmm6, xmm6
		0x66, 0x45, 0x0f, 0x76, 0xff, // pcmpeqd xmm15, xmm15
		0xc3, // ret
	},
	[]uint32{
		0xf8408404, // ldr x4, [x0], #8
		0x910003e5, // mov x5, sp
		0xf8217805, // str x5, [x0, x1, lsl #3]
		0x92800013, // mov x19, #-1
		0xa9bf4ff3, // 1: stp x19, x19, [sp, #-16]!
		0xf1004084, // subs x4, x4, #16
		0x54ffffcc, // b.gt 1b
		0x910000bf, // mov sp, x5
		0xaa1303f4, // mov x20, x19
		0xaa1303fa, // mov x26, x19
		0xaa1303fb, // mov x27, x19
		0x4e080e68, // dup v8.2d, x19
		0xaa1e03f0, // mov x16, x30
		0xaa1303fe, // mov x30, x19
		0xd65f0200, // ret x16
	},
)

func choose(amd64 []byte, arm64 []uint32) string {
	if runtime.GOARCH == "amd64" {
		return string(amd64)
	}
	var text []byte
	for _, instruction := range arm64 {
		text = binary.LittleEndian.AppendUint32(text, instruction)
	}
	return string(text)
}

//go:build (linux || darwin) && !grain_nodl

#include "go_asm.h"
#include "textflag.h"

GLOBL ·trampoline(SB), NOPTR|RODATA, $8
DATA ·trampoline(SB)/8, $callFrame<>(SB)

// With the return address and BP, a frame of this size keeps the stack aligned to 16.
TEXT callFrame<>(SB), NOSPLIT, $32
	MOVQ DI, 16(SP)
	MOVQ DI, R11
	MOVQ Frame_args+0(R11), DI
	MOVQ Frame_args+8(R11), SI
	MOVQ Frame_args+16(R11), DX
	MOVQ Frame_args+24(R11), CX
	MOVQ Frame_args+32(R11), R8
	MOVQ Frame_args+40(R11), R9
	MOVQ Frame_args+48(R11), AX
	MOVQ AX, 0(SP)
	MOVQ Frame_args+56(R11), AX
	MOVQ AX, 8(SP)
	MOVQ Frame_f(R11), R11
	XORL AX, AX // a variadic function is told that no vector register has an argument
	CALL R11
	MOVQ 16(SP), DI
	MOVQ AX, Frame_result(DI)
	RET

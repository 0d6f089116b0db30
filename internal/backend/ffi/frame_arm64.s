//go:build (linux || darwin) && !grain_nodl

#include "go_asm.h"
#include "textflag.h"

GLOBL ·trampoline(SB), NOPTR|RODATA, $8
DATA ·trampoline(SB)/8, $callFrame<>(SB)

// A frame of Go's would keep R29 below the stack pointer, where C overwrites it. So this one is made by hand.
TEXT callFrame<>(SB), NOSPLIT|NOFRAME, $0
	SUB  $32, RSP
	STP  (R29, R30), (RSP)
	MOVD R0, 16(RSP)
	MOVD R0, R9
	LDP  Frame_args+0(R9), (R0, R1)
	LDP  Frame_args+16(R9), (R2, R3)
	LDP  Frame_args+32(R9), (R4, R5)
	LDP  Frame_args+48(R9), (R6, R7)
	MOVD Frame_f(R9), R9
	BL   (R9)
	MOVD 16(RSP), R9
	MOVD R0, Frame_result(R9)
	LDP  (RSP), (R29, R30)
	ADD  $32, RSP
	RET

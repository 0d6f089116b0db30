#include "textflag.h"

GLOBL ·yieldEntry(SB), NOPTR|RODATA, $8
DATA ·yieldEntry(SB)/8, $yield<>(SB)

GLOBL ·taskEntry(SB), NOPTR|RODATA, $8
DATA ·taskEntry(SB)/8, $task<>(SB)

// This keeps the general registers that Windows expects to be kept. Its only caller is the runtime's, which has nothing in the others.
TEXT task<>(SB), NOSPLIT, $64
	MOVQ BX, 8(SP)
	MOVQ SI, 16(SP)
	MOVQ DI, 24(SP)
	MOVQ R12, 32(SP)
	MOVQ R13, 40(SP)
	MOVQ R14, 48(SP)
	MOVQ R15, 56(SP)
	MOVQ CX, 0(SP)
	CALL ·doTask(SB)
	MOVQ 8(SP), BX
	MOVQ 16(SP), SI
	MOVQ 24(SP), DI
	MOVQ 32(SP), R12
	MOVQ 40(SP), R13
	MOVQ 48(SP), R14
	MOVQ 56(SP), R15
	RET

TEXT ·callKernel(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ f+0(FP), AX
	MOVQ a+8(FP), DI
	MOVQ b+16(FP), SI
	MOVQ c+24(FP), DX
	MOVQ stack+32(FP), R9
	MOVQ ·yieldEntry(SB), CX
	MOVQ SP, BX
	LEAQ -16(BX), R8
	ANDQ $-64, R8
	MOVQ R8, SP
	MOVQ BX, 0(R8)
	MOVQ BP, 8(R8)

	// The stack grows only if its pages are touched in order, which a kernel does not do. This goes a little further, for yield.
	ADDQ $1024, R9

probe:
	SUBQ  $4096, R8
	TESTB AX, (R8)
	SUBQ  $4096, R9
	JGE   probe

	CALL AX
	MOVQ SP, R8
	MOVQ 8(R8), BP
	MOVQ 0(R8), SP
	RET

// A function of Windows wants a stack that is aligned to 16, owns the 32 bytes above its return address, and keeps BX.
TEXT ·callSystem(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ f+0(FP), AX
	MOVQ a+8(FP), CX
	MOVQ b+16(FP), DX
	MOVQ c+24(FP), R8
	MOVQ d+32(FP), R9
	MOVQ SP, BX
	LEAQ -32(BX), R10
	ANDQ $-16, R10
	MOVQ R10, SP
	CALL AX
	MOVQ BX, SP
	RET

TEXT yield<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVQ SP, BX
	LEAQ -32(BX), AX
	ANDQ $-16, AX
	MOVQ AX, SP
	MOVQ ·switchToThread(SB), AX
	CALL AX
	MOVQ BX, SP
	RET

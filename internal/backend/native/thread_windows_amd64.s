#include "go_asm.h"
#include "textflag.h"

GLOBL ·yieldEntry(SB), NOPTR|RODATA, $8
DATA ·yieldEntry(SB)/8, $yield<>(SB)

GLOBL ·callKernel(SB), NOPTR|RODATA, $8
DATA ·callKernel(SB)/8, $kernel<>(SB)

GLOBL ·callSystem(SB), NOPTR|RODATA, $8
DATA ·callSystem(SB)/8, $system<>(SB)

// The runtime's routine passes the frame in CX, and expects only SP and BP to be kept.
TEXT ·onSystemStack(SB), NOSPLIT|NOFRAME, $0-20
	JMP runtime·asmcgocall(SB)

TEXT kernel<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, AX
	LEAQ -16(AX), R8
	ANDQ $-64, R8
	MOVQ R8, SP
	MOVQ AX, 0(R8)
	MOVQ BP, 8(R8)

	// The stack grows only if its pages are touched in order, which a kernel does not do. This goes a little further, for yield.
	MOVQ frame_d(CX), AX
	ADDQ $1024, AX

probe:
	SUBQ  $4096, R8
	TESTB AX, (R8)
	SUBQ  $4096, AX
	JGE   probe

	MOVQ frame_f(CX), AX
	MOVQ frame_a(CX), DI
	MOVQ frame_b(CX), SI
	MOVQ frame_c(CX), DX
	MOVQ ·yieldEntry(SB), CX
	CALL AX
	MOVQ SP, R8
	MOVQ 8(R8), BP
	MOVQ 0(R8), SP
	RET

// A function of Windows owns the 32 bytes above its return address. With BP, a frame of that size keeps the stack aligned to 16.
TEXT system<>(SB), NOSPLIT, $32
	MOVQ frame_f(CX), AX
	MOVQ frame_b(CX), DX
	MOVQ frame_c(CX), R8
	MOVQ frame_d(CX), R9
	MOVQ frame_a(CX), CX
	CALL AX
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

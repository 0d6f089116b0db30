//go:build linux || darwin

#include "textflag.h"

// Go's callers expect an assembly function to keep only SP and BP. A signal handler finds the goroutine in thread-local storage,
// and a traceback stops here, since the assembler notes the write to SP.
TEXT ·callOn(SB), NOSPLIT|NOFRAME, $0-48
	MOVQ top+0(FP), R8
	MOVQ f+8(FP), AX
	MOVQ a+16(FP), DI
	MOVQ b+24(FP), SI
	MOVQ c+32(FP), DX
	MOVQ d+40(FP), CX
	MOVQ SP, 0(R8)
	MOVQ BP, 8(R8)
	MOVQ R8, SP
	CALL AX
	MOVQ SP, R8
	MOVQ 8(R8), BP
	MOVQ 0(R8), SP
	RET

TEXT ·reserveStack(SB), 0, $8192-0
	RET

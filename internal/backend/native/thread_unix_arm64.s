//go:build linux || darwin

#include "textflag.h"

// Go's callers expect an assembly function to keep only RSP, R29 and g, which is R28. Without cgo a signal handler finds the goroutine
// in that register, so generated code leaves it alone throughout. A traceback stops here, since the assembler notes the write to RSP.
TEXT ·callOn(SB), NOSPLIT|NOFRAME, $0-48
	MOVD top+0(FP), R4
	MOVD f+8(FP), R5
	MOVD a+16(FP), R0
	MOVD b+24(FP), R1
	MOVD c+32(FP), R2
	MOVD d+40(FP), R3
	MOVD RSP, R6
	STP  (R6, R30), (R4)
	MOVD R4, RSP
	CALL (R5)
	LDP  (RSP), (R6, R30)
	MOVD R6, RSP
	RET

TEXT ·reserveStack(SB), 0, $8192-0
	RET

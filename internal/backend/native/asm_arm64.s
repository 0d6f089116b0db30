//go:build linux || darwin

#include "textflag.h"

TEXT ·load(SB), NOSPLIT, $0-12
	MOVD  p+0(FP), R0
	LDARW (R0), R0
	MOVW  R0, ret+8(FP)
	RET

TEXT ·store(SB), NOSPLIT, $0-12
	MOVD  p+0(FP), R0
	MOVWU v+8(FP), R1
	STLRW R1, (R0)
	RET

TEXT ·swap(SB), NOSPLIT, $0-20
	MOVD  p+0(FP), R0
	MOVWU v+8(FP), R1

again:
	LDAXRW (R0), R2
	STLXRW R1, (R0), R3
	CBNZ   R3, again
	MOVW   R2, old+16(FP)
	RET

TEXT ·compareAndSwap(SB), NOSPLIT, $0-17
	MOVD  p+0(FP), R0
	MOVWU old+8(FP), R1
	MOVWU v+12(FP), R2

again:
	LDAXRW (R0), R3
	CMPW   R1, R3
	BNE    done
	STLXRW R2, (R0), R3
	CBNZ   R3, again

done:
	CSET EQ, R0
	MOVB R0, ret+16(FP)
	RET

TEXT ·fence(SB), NOSPLIT, $0-0
	DMB $0xb // ISH
	RET

// YIELD takes no time on most cores.
TEXT ·pause(SB), NOSPLIT, $0-0
	ISB $15
	RET

TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

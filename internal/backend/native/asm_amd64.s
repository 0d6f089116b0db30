//go:build linux || darwin || windows

#include "textflag.h"

TEXT ·load(SB), NOSPLIT, $0-12
	MOVQ p+0(FP), AX
	MOVL (AX), AX
	MOVL AX, ret+8(FP)
	RET

TEXT ·store(SB), NOSPLIT, $0-12
	MOVQ p+0(FP), AX
	MOVL v+8(FP), BX
	MOVL BX, (AX)
	RET

TEXT ·swap(SB), NOSPLIT, $0-20
	MOVQ  p+0(FP), AX
	MOVL  v+8(FP), BX
	XCHGL BX, (AX)
	MOVL  BX, old+16(FP)
	RET

TEXT ·compareAndSwap(SB), NOSPLIT, $0-17
	MOVQ p+0(FP), BX
	MOVL old+8(FP), AX
	MOVL v+12(FP), CX
	LOCK
	CMPXCHGL CX, (BX)
	SETEQ    ret+16(FP)
	RET

// A locked instruction is quicker than MFENCE.
TEXT ·fence(SB), NOSPLIT, $0-0
	LOCK
	ORL $0, (SP)
	RET

TEXT ·pause(SB), NOSPLIT, $0-0
	PAUSE
	RET

TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

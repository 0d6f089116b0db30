#include "textflag.h"

GLOBL ·yieldEntry(SB), NOPTR|RODATA, $8
DATA ·yieldEntry(SB)/8, $yield<>(SB)

GLOBL ·ulockWait(SB), NOPTR|RODATA, $8
DATA ·ulockWait(SB)/8, $wait<>(SB)

GLOBL ·ulockWake(SB), NOPTR|RODATA, $8
DATA ·ulockWake(SB)/8, $wake<>(SB)

TEXT yield<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
#ifdef GOARCH_amd64
	// C wants a stack that is aligned to 16, and keeps BX.
	MOVQ SP, BX
	ANDQ $-16, SP
	CALL grain_sched_yield(SB)
	MOVQ BX, SP
	RET
#else
	JMP grain_sched_yield(SB)
#endif

TEXT wait<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	JMP grain_ulock_wait(SB)

TEXT wake<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	JMP grain_ulock_wake(SB)

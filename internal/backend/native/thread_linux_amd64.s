#include "textflag.h"

GLOBL ·yieldEntry(SB), NOPTR|RODATA, $8
DATA ·yieldEntry(SB)/8, $yield<>(SB)

TEXT yield<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVL $24, AX // sched_yield
	SYSCALL
	RET

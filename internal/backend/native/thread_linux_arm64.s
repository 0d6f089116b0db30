#include "textflag.h"

GLOBL ·yieldEntry(SB), NOPTR|RODATA, $8
DATA ·yieldEntry(SB)/8, $yield<>(SB)

TEXT yield<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	MOVD $124, R8 // sched_yield
	SVC
	RET

// The functions of NVTX that grain uses. Each prints its call.
#include <stdint.h>
#include <stdio.h>

static _Thread_local int depth;
static uint64_t ranges;

int nvtxRangePushA(const char *message) {
    dprintf(1, "push %s\n", message);
    return depth++;
}

int nvtxRangePop(void) {
    dprintf(1, "pop %d\n", --depth);
    return depth;
}

uint64_t nvtxRangeStartA(const char *message) {
    dprintf(1, "start %s\n", message);
    return ++ranges;
}

void nvtxRangeEnd(uint64_t id) { dprintf(1, "end %d\n", (int)id); }

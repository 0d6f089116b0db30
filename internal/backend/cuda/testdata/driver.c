// A stand-in for libcuda.so.1, for GPUs that are not at hand. It has memory and copies, and checks launches, but runs no kernel.
// The functions that are not here succeed and do nothing.
//
//	FAKE_GPUS     for each GPU, its capability, resident threads and bytes of shared memory: "75,1024,65536 90,2048,232448"
//	FAKE_CLUSTER  the largest cluster of a kernel that allows one of more than 8
//	FAKE_CROWDED  if set, registers let a multiprocessor hold only 384 threads
//	FAKE_VERSION  of CUDA, with 12030 for 12.3
//	FAKE_REFUSAL  if set, the message with which it refuses all PTX

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INVALID_VALUE = 1, INVALID_PTX = 218, UNSUPPORTED_PTX_VERSION = 222, NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700, INVALID_CLUSTER_SIZE = 912,
};
enum { ERROR_LOG = 5, ERROR_LOG_SIZE = 6 };

static struct gpu { int capability, resident, shared; } gpus[8], *current;
static int count;

int cuInit(void) {
    const char *text = getenv("FAKE_GPUS");
    for (int n; sscanf(text, "%d,%d,%d%n", &gpus[count].capability, &gpus[count].resident, &gpus[count].shared, &n) == 3; text += n) count++;
    return 0;
}

static int version(void) { return getenv("FAKE_VERSION") ? atoi(getenv("FAKE_VERSION")) : 13000; }

int cuDriverGetVersion(int *v) { return *v = version(), 0; }
int cuDeviceGetCount(int *n) { return *n = count, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetName(char *name, int room, int device) { return snprintf(name, room, "Fake %d", gpus[device].capability), 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = 1 << 30, 0; }
int cuDevicePrimaryCtxRetain(struct gpu **context, int device) { return *context = &gpus[device], 0; }
int cuCtxSetCurrent(struct gpu *context) { return current = context, 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    struct gpu g = gpus[device];
    int values[121] = {
        [1] = 1024, [5] = INT32_MAX, [10] = 32, [16] = 40, [38] = 4 << 20, [39] = g.resident,
        [75] = g.capability / 10, [76] = g.capability % 10, [97] = g.shared, [120] = g.capability >= 90,
    };
    return *value = values[attribute], 0;
}

int cuMemAlloc_v2(void **p, size_t n) { return memset(*p = aligned_alloc(256, n), 0, n), 0; }
int cuMemHostAlloc(void **p, size_t n) { return cuMemAlloc_v2(p, n); }
int cuMemFree_v2(void *p) { return free(p), 0; }
int cuMemFreeHost(void *p) { return free(p), 0; }
int cuMemcpyAsync(void *dst, void *src, size_t n) { return memcpy(dst, src, n), 0; }
int cuMemsetD8Async(void *dst, int byte, size_t n) { return memset(dst, byte, n), 0; }

// Registered memory has another address on the device, as on WSL2. The test knows the distance.
#define DISTANCE ((uintptr_t)1 << 46)

static struct { uintptr_t start, size; } registered[64];
static int registrations;

int cuMemHostRegister_v2(uintptr_t p, size_t n) {
    registered[registrations].start = p, registered[registrations++].size = n;
    return 0;
}

int cuMemHostGetDevicePointer_v2(uintptr_t *device, uintptr_t p) { return *device = p + DISTANCE, 0; }

static int is_registered(uintptr_t p) {
    for (int i = 0; i < registrations; i++)
        if (p - registered[i].start < registered[i].size) return 1;
    return 0;
}

struct function { int large_clusters; char name[256]; };

static int refuse(const char *message, unsigned count, int *options, void **values) {
    void *given[ERROR_LOG_SIZE + 1] = {0};
    for (unsigned i = 0; i < count; i++) given[options[i]] = values[i];
    snprintf(given[ERROR_LOG], (size_t)given[ERROR_LOG_SIZE], "%s", message);
    return INVALID_PTX;
}

// Only the directives of the PTX are read.
int cuModuleLoadDataEx(struct function **module, const char *image, unsigned count, int *options, void **values) {
    struct function f = {0};
    int major, minor, built;
    if (getenv("FAKE_REFUSAL")) return refuse(getenv("FAKE_REFUSAL"), count, options, values);
    if (sscanf(image, ".version %d.%d .target sm_%d", &major, &minor, &built) != 3 || built > current->capability) return INVALID_PTX;
    if (1000 * (major + 4) + 10 * minor > version()) return UNSUPPORTED_PTX_VERSION; // PTX 8.3 came with CUDA 12.3
    sscanf(strstr(image, ".entry"), ".entry %255[^(]", f.name);
    return *module = memcpy(malloc(sizeof f), &f, sizeof f), 0;
}

int cuModuleGetFunction(struct function **f, struct function *module, const char *name) {
    return *f = module, strcmp(module->name, name) ? NOT_FOUND : 0;
}

int cuFuncGetAttribute(int *value, int attribute) { return *value = attribute == 0 ? 1024 : 0, 0; }

int cuFuncSetAttribute(struct function *f, int attribute, int value) {
    if (attribute == 14) f->large_clusters = value;
    return attribute == 8 && value > current->shared ? INVALID_VALUE : 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, struct function *f, int threads, size_t shared) {
    *blocks = (getenv("FAKE_CROWDED") ? 384 : current->resident) / threads;
    if (*blocks * shared > current->shared) *blocks = current->shared / shared;
    return 0;
}

int cuOccupancyMaxPotentialClusterSize(int *size, struct function *f) {
    *size = atoi(getenv("FAKE_CLUSTER"));
    if (*size > 8 && !f->large_clusters) *size = 8;
    return 0;
}

struct config {
    unsigned grid[3], block[3], shared;
    void *stream;
    struct { unsigned id, padding, value[16]; } *attributes;
    unsigned count;
};

static uintptr_t last_mapped;

// Returns the host's address of the registered memory that a kernel was last given.
uintptr_t fake_last_mapped(void) { return last_mapped; }

int cuLaunchKernelEx(struct config *c, struct function *f, void **unused, void **extra) {
    if (c->shared > current->shared) return INVALID_VALUE;
    if (c->count > 0) {
        int most;
        cuOccupancyMaxPotentialClusterSize(&most, f);
        if (c->attributes->value[0] > most) return INVALID_CLUSTER_SIZE;
    }
    uintptr_t *words = extra[1];
    for (size_t i = 0; i < *(size_t *)extra[3] / sizeof *words; i++) {
        if (is_registered(words[i])) return ILLEGAL_ADDRESS;
        if (is_registered(words[i] - DISTANCE)) last_mapped = words[i] - DISTANCE;
    }
    return 0;
}

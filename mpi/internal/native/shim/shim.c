// The calls of MPI that grain makes, behind an interface that is the same for every MPI: integers and pointers.
// One thread calls at a time. MPI's default handler ends the job on any error, so none is returned.
//
// For a node with no compiler: mpicc -O2 -fPIC -shared -o grain-mpi.so shim.c

#include <mpi.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

enum { VERSION = 1, ENVELOPE = 0, MOST_TESTED = 256 }; // as in native.go

// Handles are ints in MPICH and pointers in Open MPI.
typedef union {
    uint64_t bits;
    MPI_Request request;
    MPI_Message message;
} handle;
_Static_assert(sizeof(handle) == sizeof(uint64_t), "a handle fits in a word");

struct world {
    int64_t rank, size, node, cuda, threads;
    char library[64];
};

struct arrival {
    int64_t source, tag, bytes;
    handle part;
};

static MPI_Comm comm;
static void *context;
static int (*make_current)(void *);

// A GPU's context belongs to a thread, and Go calls from any. Any call may move any message along.
static void enter(void) {
    if (make_current) make_current(context);
}

static int reads_cuda(void) {
    int yes = 0;
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    yes = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &yes);
#endif
    return yes;
}

static int first_on_node(void) {
    MPI_Comm node;
    MPI_Group here, all;
    int first;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_group(node, &here);
    MPI_Comm_group(comm, &all);
    MPI_Group_translate_ranks(here, 1, &(int){0}, all, &first);
    MPI_Group_free(&here);
    MPI_Group_free(&all);
    MPI_Comm_free(&node);
    return first;
}

int64_t grain_mpi_version(void) { return VERSION; }

void grain_mpi_start(struct world *w) {
    int level, rank, size, length;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);

    *w = (struct world){rank, size, first_on_node(), reads_cuda(), level >= MPI_THREAD_SERIALIZED};
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(library, &length);
    memcpy(w->library, library, sizeof w->library - 1);
}

void grain_mpi_use_context(int (*f)(void *), void *c) { make_current = f, context = c; }

uint64_t grain_mpi_send(const void *data, int64_t bytes, int64_t to, int64_t tag) {
    handle h = {0};
    enter();
    MPI_Isend(data, bytes, MPI_BYTE, to, tag, comm, &h.request);
    return h.bits;
}

// Takes the next message from any rank, if there is one. An envelope is received at once.
int64_t grain_mpi_next(struct arrival *a, void *envelope, int64_t room) {
    int found, bytes;
    MPI_Status status;
    enter();
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &found, &a->part.message, &status);
    if (!found) return 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    a->source = status.MPI_SOURCE, a->tag = status.MPI_TAG, a->bytes = bytes;
    if (a->tag == ENVELOPE) MPI_Mrecv(envelope, room, MPI_BYTE, &a->part.message, MPI_STATUS_IGNORE);
    return 1;
}

uint64_t grain_mpi_receive(void *data, int64_t bytes, uint64_t part) {
    handle m = {part}, h = {0};
    enter();
    MPI_Imrecv(data, bytes, MPI_BYTE, &m.message, &h.request);
    return h.bits;
}

uint64_t grain_mpi_barrier(void) {
    handle h = {0};
    enter();
    MPI_Ibarrier(comm, &h.request);
    return h.bits;
}

// Returns how many of the requests have finished, with their indices.
int64_t grain_mpi_test(const handle *handles, int64_t n, int *finished) {
    MPI_Request requests[MOST_TESTED];
    MPI_Status statuses[MOST_TESTED];
    for (int i = 0; i < n; i++) requests[i] = handles[i].request;
    int count;
    enter();
    MPI_Testsome(n, requests, &count, finished, statuses);
    return count == MPI_UNDEFINED ? 0 : count;
}

// Go's own sleep is never shorter than a millisecond.
void grain_mpi_pause(int64_t nanoseconds) {
    if (nanoseconds == 0) sched_yield();
    else nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

void grain_mpi_abort(int64_t status) { MPI_Abort(MPI_COMM_WORLD, status); }

void grain_mpi_stop(void) {
    enter();
    MPI_Comm_free(&comm);
    MPI_Finalize();
}

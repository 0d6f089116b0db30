// A pool of threads that runs the groups of a launch.
//
// A launch is split into shares: share k is groups k, k + size, ... The caller runs share 0, and posts each of
// the others to the worker of that number, so a group meets the same core and caches in every launch. All that a
// worker needs is in one cache line of its own: no line is written by more than two threads.

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void kernel(const void *args, long long group, long long groups);

// With these counts, BenchmarkLaunch takes 1.9 us on 16 Xeon cores, and the caller takes one share in a thousand.
// Four times the grace gains nothing there.
enum {
    LINE = 128,             // processors fetch 64-byte lines in pairs
    STACK_BYTES = 8 << 20,
    GRACE_SPINS = 64,       // for a worker to start its share, before the caller takes it
    SPINS = 1024,           // before a waiting thread starts to yield its core
    SPINS_PER_YIELD = 32,
    YIELD_NANOS = 2000000,  // before it sleeps
};

// For launches of unknown cost.
enum {
    BRIEF_NANOS = 4000,  // one thread finishes a launch this short before several would
    CREDIT = 4,          // launches in a row that may take longer: the first ones fetch their data from other cores
    DEBT = 1024,         // short launches on all threads before one thread tries again
};

// Whoever moves a mailbox out of POSTED runs the share: the worker to RUNNING, or the caller to IDLE.
enum state { IDLE, POSTED, RUNNING, AWAITED /* running, and the caller sleeps */, STOP };

struct share {
    kernel *run;
    const void *args;
    long long first, step, groups;
};

struct worker {
    _Alignas(LINE) _Atomic enum state state;
    struct share share;

    _Alignas(LINE) atomic_bool asleep;
    pthread_mutex_t mutex;
    pthread_cond_t posted, finished;
    pthread_t thread;
};

struct pool {
    pthread_mutex_t busy;  // held through a launch
    int size;
    int first;             // the first worker with a thread: 1, or 0 if callers must not run kernels
    struct worker workers[];
};

static inline void relax(void) {
#if defined(__x86_64__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static inline enum state state_of(struct worker *w) {
    return atomic_load_explicit(&w->state, memory_order_acquire);
}

static inline bool move(struct worker *w, enum state from, enum state to) {
    return atomic_compare_exchange_strong(&w->state, &from, to);
}

static long long nanos(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

// Spins and then yields while w is in state s. Returns false when it is time to sleep.
static bool outwait(struct worker *w, enum state s) {
    long long deadline = 0;
    for (int spins = SPINS;; spins = SPINS_PER_YIELD) {
        for (int i = 0; i < spins; i++) {
            if (state_of(w) != s) return true;
            relax();
        }
        long long now = nanos();
        if (!deadline) deadline = now + YIELD_NANOS;
        if (now > deadline) return false;
        sched_yield();
    }
}

static void notify(struct worker *w, pthread_cond_t *cond) {
    // A sleeper holds the mutex from its last look until it waits.
    pthread_mutex_lock(&w->mutex);
    pthread_mutex_unlock(&w->mutex);
    pthread_cond_signal(cond);
}

// The worker writes asleep and reads state; the caller writes state, fences, and reads asleep.
// So at least one of them sees the other's write.
static void doze(struct worker *w) {
    pthread_mutex_lock(&w->mutex);
    w->asleep = true;
    while (w->asleep && w->state == IDLE) pthread_cond_wait(&w->posted, &w->mutex);
    w->asleep = false;
    pthread_mutex_unlock(&w->mutex);
}

static inline void rouse(struct worker *w) {
    if (w->asleep && atomic_exchange(&w->asleep, false)) notify(w, &w->posted);
}

static inline void run_share(struct share s) {
    for (long long g = s.first; g < s.groups; g += s.step) s.run(s.args, g, s.groups);
}

static void *work(void *self) {
    struct worker *w = self;
    for (;;) {
        if (!outwait(w, IDLE)) {
            doze(w);
        } else if (move(w, POSTED, RUNNING)) {
            run_share(w->share);
            if (atomic_exchange(&w->state, IDLE) == AWAITED) notify(w, &w->finished);
        } else if (state_of(w) == STOP) {
            return NULL;
        }
    }
}

// Returns when the share that was posted to w is done.
static void await(struct worker *w) {
    while (state_of(w) == POSTED) sched_yield();
    if (outwait(w, RUNNING) || !move(w, RUNNING, AWAITED)) return;
    pthread_mutex_lock(&w->mutex);
    while (state_of(w) == AWAITED) pthread_cond_wait(&w->finished, &w->mutex);
    pthread_mutex_unlock(&w->mutex);
}

// Looks at every mailbox without a branch between them, so that the cache misses overlap.
static inline bool any_in(enum state s, struct worker *from, struct worker *to) {
    bool found = false;
    for (struct worker *w = from; w < to; w++) found |= state_of(w) == s;
    return found;
}

// Runs the groups from done on, of which there is at least one.
static void spread(struct pool *p, kernel *run, const void *args, long long done, long long groups) {
    const bool helps = p->first == 1;
    if (helps) {
        // While another launch has the workers, this one gets on by itself.
        while (pthread_mutex_trylock(&p->busy) != 0) {
            run(args, done, groups);
            if (++done == groups) return;
        }
    } else {
        pthread_mutex_lock(&p->busy);
    }

    const long long shares = groups - done < p->size ? groups - done : p->size;
    struct worker *const from = p->workers + p->first, *const to = p->workers + shares;
    for (struct worker *w = from; w < to; w++) {
        w->share = (struct share){run, args, done + (w - p->workers), shares, groups};
        atomic_store_explicit(&w->state, POSTED, memory_order_release);
    }
    atomic_thread_fence(memory_order_seq_cst);
    for (struct worker *w = from; w < to; w++) rouse(w);

    if (helps) {
        run_share((struct share){run, args, done, shares, groups});
        // A worker that has not started is asleep or has no core. Waiting for it could take a time slice.
        for (int i = 0; i < GRACE_SPINS && any_in(POSTED, from, to); i++) relax();
        for (struct worker *w = from; w < to; w++)
            if (state_of(w) == POSTED && move(w, POSTED, IDLE)) run_share(w->share);
    }
    for (struct worker *w = from; w < to; w++) await(w);
    pthread_mutex_unlock(&p->busy);
}

// Runs every group, and returns when all are done. Any thread may call it at any time.
//
// A launch of unknown cost comes with its kernel's credit, which starts at 0. While that is positive the caller runs the groups
// itself, and calls the workers only when it finds the launch long after all. A wrong guess so costs the time of one group.
void grain_pool_run(struct pool *p, kernel *run, const void *args, long long groups, atomic_int *credit) {
    if (!credit || p->first == 0) {
        spread(p, run, args, 0, groups);
        return;
    }
    const int before = atomic_load_explicit(credit, memory_order_relaxed);
    const long long start = nanos();
    long long done = 0;
    if (before > 0) {
        do run(args, done++, groups);
        while (done < groups && ((done & (done - 1)) || nanos() - start < BRIEF_NANOS));
    }
    if (done < groups) spread(p, run, args, done, groups);

    const long long took = nanos() - start;
    int after;
    if (before <= 0) after = took > 2 * BRIEF_NANOS ? before : before < 0 ? before + 1 : CREDIT;
    else if (took <= BRIEF_NANOS) after = CREDIT;
    else after = before > 1 && took <= 64 * BRIEF_NANOS ? before - 1 : -DEBT;
    if (after != before) atomic_store_explicit(credit, after, memory_order_relaxed);
}

// A step is one launch of a list.
struct step {
    kernel *run;
    const void *args;
    long long groups;
    long long barrier;  // it waits for the steps before it
    atomic_int *credit;
};

// A phase is the steps between two barriers. It is a launch in its own right, whose groups are shares.
struct phase { const struct step *first, *end; };

static void run_phase(const void *args, long long share, long long shares) {
    const struct phase phase = *(const struct phase *)args;
    for (const struct step *s = phase.first; s < phase.end; s++) run_share((struct share){s->run, s->args, share, shares, s->groups});
}

// Runs a list of launches, up to the barrier after which *failed is set.
//
// The mailboxes are the barrier. Workers are still spinning when the next phase is posted, so that costs what a barrier
// among them would, and a worker that has lost its core holds nobody up. A phase of single groups disturbs no worker.
void grain_pool_replay(struct pool *p, const struct step *steps, long long count, const volatile unsigned *failed) {
    for (struct phase phase = {steps, steps}; phase.first < steps + count && !*failed; phase.first = phase.end) {
        long long shares = 0;
        do {
            if (phase.end->groups > shares) shares = phase.end->groups;
        } while (++phase.end < steps + count && !phase.end->barrier);
        if (shares > p->size) shares = p->size;

        if (shares == 1 && p->first == 1) run_phase(&phase, 0, 1);
        else if (phase.end - phase.first == 1) grain_pool_run(p, phase.first->run, phase.first->args, phase.first->groups, phase.first->credit);
        else spread(p, run_phase, &phase, 0, shares);
    }
}

// Ends the threads and frees the pool. No launch is running.
void grain_pool_stop(struct pool *p) {
    for (int k = p->first; k < p->size; k++) {
        p->workers[k].state = STOP;
        rouse(&p->workers[k]);
    }
    for (int k = p->first; k < p->size; k++) {
        struct worker *w = &p->workers[k];
        pthread_join(w->thread, NULL);
        pthread_cond_destroy(&w->posted);
        pthread_cond_destroy(&w->finished);
        pthread_mutex_destroy(&w->mutex);
    }
    pthread_mutex_destroy(&p->busy);
    free(p);
}

// Starts a pool for size shares at once. Returns 0 or an errno.
int grain_pool_start(struct pool **out, int size, int callers_help) {
    const size_t bytes = sizeof(struct pool) + size * sizeof(struct worker);
    struct pool *p = aligned_alloc(LINE, bytes);
    if (!p) return ENOMEM;
    memset(p, 0, bytes);
    pthread_mutex_init(&p->busy, NULL);
    p->first = callers_help ? 1 : 0;

    // Workers inherit a mask that leaves every signal but their own faults to Go's threads.
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);

    pthread_attr_t attr;
    pthread_attr_init(&attr);
    int err = pthread_attr_setstacksize(&attr, STACK_BYTES);
    for (p->size = p->first; !err && p->size < size; p->size += !err) {
        struct worker *w = &p->workers[p->size];
        pthread_mutex_init(&w->mutex, NULL);
        pthread_cond_init(&w->posted, NULL);
        pthread_cond_init(&w->finished, NULL);
        err = pthread_create(&w->thread, &attr, work, w);
    }
    pthread_attr_destroy(&attr);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (err) {
        grain_pool_stop(p);
        return err;
    }
    *out = p;
    return 0;
}

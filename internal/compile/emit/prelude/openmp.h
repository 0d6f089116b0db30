int omp_get_team_num(void), omp_get_num_teams(void), omp_get_thread_num(void), omp_get_num_threads(void);
void *llvm_omp_target_dynamic_shared_alloc(void);

struct grid { u64 groups, threads, shared, device, teams, memory, probe; };

#ifdef __NVPTX__
_Static_assert(__CUDA_ARCH__ >= 700, "grain needs sm_70 or later, where the threads of a warp can wait for each other");

// OpenMP's barrier is bar.sync, at which a whole warp must arrive as one. Below, its threads may wait in different places.
INLINE void meet(void) { __nvvm_barrier_sync(0); }

// Thousands of threads that compare and swap one word take quadratic time. The hardware's sum of f32 flushes subnormal
// numbers to zero, which changes nothing beside an addend above 2^-100.
INLINE u64 hardware_add_f64(ptr p, u64 v) { return f64_bits(__atomic_fetch_add((f64 *)p, f64_from_bits(v), __ATOMIC_RELAXED)); }
INLINE u32 hardware_add_f32(ptr p, u32 v) {
  if (unlikely(fabs_f32(f32_from_bits(v)) < 0x1p-100f)) return atomic_add_f32(p, v);
  return f32_bits(__atomic_fetch_add((f32 *)p, f32_from_bits(v), __ATOMIC_RELAXED));
}
#define atomic_add_f32 hardware_add_f32
#define atomic_add_f64 hardware_add_f64
#else
// OpenMP wants all threads at the same barrier, so there is only one.
static __attribute__((noinline, convergent)) void meet(void) { _Pragma("omp barrier") }
#endif

// A thread cannot leave an OpenMP team while others wait at a barrier. So one that has returned goes on meeting them, up to the
// barrier whose number is written in the header of the team's shared memory: by the last to return, or by one that has failed.
// There are two words for that, since a thread may write the next number before another has read this one.
struct header { u32 last[2], returned; };
struct team { struct header *header; u32 passed, verdict; };
enum { GO_ON, FINISHED, FAILED, FAILING };
#define SHARED_HEADER 16

INLINE void enter_team(struct team *t) {
  if (omp_get_thread_num() == 0) *t->header = (struct header){0};
  meet();
}
INLINE void end_at_next_barrier(struct team *t, u32 verdict) {
  const u32 next = t->passed + 1;
  store_relaxed_u32((ptr)&t->header->last[next % 2], next << 2 | verdict);
}
INLINE u32 team_barrier(struct team *t) {
  meet();
  t->passed++;
  const u32 last = load_relaxed_u32((ptr)&t->header->last[t->passed % 2]);
  return t->verdict = last >> 2 == (t->passed & ~0u >> 2) ? last & 3 : GO_ON;
}
// A thread says that it has failed before it returns: where a wavefront runs in step, it next runs when the rest have returned too.
INLINE void abandon(struct team *t) {
  end_at_next_barrier(t, FAILED);
  t->verdict = FAILING;
}
// leave_group reports whether the team can go on to another group.
INLINE bool leave_group(struct team *t) {
  if (t->verdict == FAILED) return false;
  if (t->verdict != FAILING && atomic_add_u32((ptr)&t->header->returned, 1) == omp_get_num_threads() - 1) {
    store_relaxed_u32((ptr)&t->header->returned, 0);
    end_at_next_barrier(t, FINISHED);
  }
  while (team_barrier(t) == GO_ON) {}
  return t->verdict == FINISHED;
}
#define barrier() (meet(), team->passed++)
#define barrier_finds_failure() (team_barrier(team) == FAILED)

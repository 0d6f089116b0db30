int omp_get_team_num(void), omp_get_num_teams(void), omp_get_thread_num(void), omp_get_num_threads(void);
void *llvm_omp_target_dynamic_shared_alloc(void);

struct grid { u64 groups, threads, shared, device, teams, memory, probe; };

// A thread cannot leave an OpenMP team while others wait at a barrier. So one that has returned goes on meeting them, up to the
// barrier whose number is written in the header of the team's shared memory: by the last to return, or by one that has failed.
// There are two words for that, since a thread may write the next number before another has read this one.
struct header { u32 last[2], returned; };
struct team { struct header *header; u32 passed, verdict; };
enum { GO_ON, FINISHED, FAILED };
#define SHARED_HEADER 16

static __attribute__((noinline, convergent)) void meet(void) { _Pragma("omp barrier") }

INLINE void enter_team(struct team *t) {
  if (omp_get_thread_num() == 0) *t->header = (struct header){0};
  meet();
}
INLINE u32 team_barrier(struct team *t) {
  meet();
  t->passed++;
  const u32 last = load_relaxed_u32((ptr)&t->header->last[t->passed % 2]);
  return t->verdict = last >> 2 == (t->passed & ~0u >> 2) ? last & 3 : GO_ON;
}
// leave_group reports whether the team can go on to another group. Status is null if the kernel cannot fail.
INLINE bool leave_group(struct team *t, ptr status) {
  if (t->verdict == FAILED) return false;
  const u32 next = t->passed + 1;
  const ptr last = (ptr)&t->header->last[next % 2];
  if (status && load_relaxed_u32(status)) store_relaxed_u32(last, next << 2 | FAILED);
  else if ((atomic_add_u32((ptr)&t->header->returned, 1) + 1) % omp_get_num_threads() == 0) store_relaxed_u32(last, next << 2 | FINISHED);
  while (team_barrier(t) == GO_ON) {}
  return t->verdict == FINISHED;
}
#define barrier() team_barrier(team)
#define barrier_finds_failure() team_barrier(team)

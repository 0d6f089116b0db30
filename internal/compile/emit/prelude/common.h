// Integers are held in unsigned variables, so that they wrap as Go's do, and are cast where the sign matters.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;
typedef char *ptr;

#define INLINE static inline __attribute__((always_inline))

#define DEFINE_BITS(F, U)                                                                        \
  INLINE U F##_bits(F x) { U u; memcpy(&u, &x, sizeof u); return u; }                            \
  INLINE F F##_from_bits(U u) { F x; memcpy(&x, &u, sizeof x); return x; }                       \
  /* The two choices differ only for NaN and for zeros, and then their union is Go's min. */     \
  INLINE F F##_min(F a, F b) { return F##_from_bits(F##_bits(a < b ? a : b) | F##_bits(b < a ? b : a)); } \
  INLINE F F##_max(F a, F b) { return -F##_min(-a, -b); }

// Dividing the least integer by -1 wraps in Go, and traps in C. So does dividing by 0, which may come before the check that forbids it.
#define DEFINE_DIVISION(I, U)                                                    \
  INLINE U quo_##I(U a, U b) { return (U)(b + 1) <= 1 ? (U)(sizeof a < 4 ? wrapped((u32)a * b) : (u64)a * b) : (U)((I)a / (I)b); } \
  INLINE U mod_##I(U a, U b) { return (U)(b + 1) <= 1 ? (U)0 : (U)((I)a % (I)b); } \
  INLINE U quo_##U(U a, U b) { return b ? a / b : 0; }                           \
  INLINE U mod_##U(U a, U b) { return b ? a % b : 0; }

// Defines an atomic operation that the hardware lacks, from next, an expression of the bits old and v.
// One that would change nothing does not write.
#define DEFINE_UPDATE(name, U, next)                        \
  INLINE U name(ptr p, U v) {                               \
    for (U old = load_relaxed_##U(p);;) {                   \
      const U want = next;                                  \
      const U found = want == old ? old : cas_##U(p, old, want); \
      if (found == old) return old;                         \
      old = found;                                          \
    }                                                       \
  }
#define DEFINE_FLOAT_EXTREMES(F, U)                                                             \
  DEFINE_UPDATE(atomic_min_##F, U, F##_bits(F##_min(F##_from_bits(old), F##_from_bits(v))))     \
  DEFINE_UPDATE(atomic_max_##F, U, F##_bits(F##_max(F##_from_bits(old), F##_from_bits(v))))

typedef _Bool bool;
#define true 1
#define false 0
#define memcpy __builtin_memcpy

// Hides where 32 bits came from, at no cost in instructions. NVIDIA's assembler can otherwise forget that negating a 16-bit register wraps.
#ifdef __NVPTX__
INLINE u32 wrapped(u32 x) { __asm__("" : "+r"(x)); return x; }
#else
#define wrapped(x) (u32)(x)
#endif
// clang forgets restrict in a function that must be inlined, since it does so before it can see where pointers come from.
#ifdef __clang__
#define BODY static inline
#else
#define BODY INLINE
#endif
// gcc's plain hint means one time in ten. A loop with a few checks would then seem too short to keep its values in registers.
#if __GNUC__ >= 9
#define unlikely(x) __builtin_expect_with_probability(x, 0, 0.9999)
#else
#define unlikely(x) __builtin_expect(x, 0)
#endif

DEFINE_BITS(f32, u32)
DEFINE_BITS(f64, u64)

#define DEFINE_MATH(name) \
  INLINE f64 name##_f64(f64 x) { return __builtin_##name(x); } \
  INLINE f32 name##_f32(f32 x) { return __builtin_##name##f(x); }
DEFINE_MATH(sqrt)
DEFINE_MATH(floor)
DEFINE_MATH(ceil)
DEFINE_MATH(trunc)
DEFINE_MATH(rint)
DEFINE_MATH(fabs)
#define fma_f64 __builtin_fma
#define fma_f32 __builtin_fmaf

INLINE u32 clz_u32(u32 x) { return x ? __builtin_clz(x) : 32; }
INLINE u64 clz_u64(u64 x) { return x ? __builtin_clzll(x) : 64; }
INLINE u32 ctz_u32(u32 x) { return x ? __builtin_ctz(x) : 32; }
INLINE u64 ctz_u64(u64 x) { return x ? __builtin_ctzll(x) : 64; }
INLINE u32 popcount_u32(u32 x) { return __builtin_popcount(x); }
INLINE u64 popcount_u64(u64 x) { return __builtin_popcountll(x); }
INLINE u64 mulhigh_u64(u64 a, u64 b) { return (unsigned __int128)a * b >> 64; }

// Clang's back ends for GPUs have relaxed atomics, and leave their order to OpenMP's flush.
#if defined(__NVPTX__) || defined(__AMDGCN__)
#define GPU 1
#define KEEP_ROLLED _Pragma("nounroll")
INLINE void fence(void) { _Pragma("omp flush") }
#define acquire(p) ({ const __auto_type v_ = __atomic_load_n(p, __ATOMIC_RELAXED); fence(); v_; })
#define release(p, v) (fence(), __atomic_store_n(p, v, __ATOMIC_RELAXED))
#else
#define KEEP_ROLLED
#define fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define release(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)
#endif

#define DEFINE_ATOMICS(I, U, F)                                                                     \
  INLINE U load_relaxed_##U(ptr p) { return __atomic_load_n((U *)p, __ATOMIC_RELAXED); }            \
  INLINE U load_acquire_##U(ptr p) { return acquire((U *)p); }                                      \
  INLINE void store_relaxed_##U(ptr p, U v) { __atomic_store_n((U *)p, v, __ATOMIC_RELAXED); }      \
  INLINE void store_release_##U(ptr p, U v) { release((U *)p, v); }                                 \
  INLINE U atomic_add_##U(ptr p, U v) { return __atomic_fetch_add((U *)p, v, __ATOMIC_RELAXED); }   \
  INLINE U atomic_and_##U(ptr p, U v) { return __atomic_fetch_and((U *)p, v, __ATOMIC_RELAXED); }   \
  INLINE U atomic_or_##U(ptr p, U v) { return __atomic_fetch_or((U *)p, v, __ATOMIC_RELAXED); }     \
  INLINE U atomic_xor_##U(ptr p, U v) { return __atomic_fetch_xor((U *)p, v, __ATOMIC_RELAXED); }   \
  INLINE U atomic_swap_##U(ptr p, U v) { return __atomic_exchange_n((U *)p, v, __ATOMIC_RELAXED); } \
  INLINE U cas_##U(ptr p, U old, U v) {                                                             \
    __atomic_compare_exchange_n((U *)p, &old, v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);        \
    return old;                                                                                     \
  }                                                                                                 \
  DEFINE_UPDATE(atomic_min_##U, U, old < v ? old : v)                                               \
  DEFINE_UPDATE(atomic_max_##U, U, old > v ? old : v)                                               \
  DEFINE_UPDATE(atomic_min_##I, U, (I)old < (I)v ? old : v)                                         \
  DEFINE_UPDATE(atomic_max_##I, U, (I)old > (I)v ? old : v)                                         \
  DEFINE_UPDATE(atomic_add_##F, U, F##_bits(F##_from_bits(old) + F##_from_bits(v)))
DEFINE_ATOMICS(i32, u32, f32)
DEFINE_ATOMICS(i64, u64, f64)
DEFINE_DIVISION(i8, u8)
DEFINE_DIVISION(i16, u16)
DEFINE_DIVISION(i32, u32)
DEFINE_DIVISION(i64, u64)
DEFINE_FLOAT_EXTREMES(f32, u32)
DEFINE_FLOAT_EXTREMES(f64, u64)

// claim gives the report to the first thread that fails. skip passes a failure on from the launches that this one depends on.
//
// has_failed lets groups that start after a failure end at once. All threads ask, so they ask their own cache: one word of the
// shared cache would serve only a warp in each cycle. A few groups look there too, and their acquire then empties the nearer cache.
// A fence would do that as well, but beside one NVIDIA's assembler makes every atomic wait for its result.
INLINE u64 *claim(ptr status, ptr report, u32 launch, u32 site) {
  if (cas_u32(status, 0, launch) != 0) return 0;
  *(u64 *)report = (u64)site << 32 | launch;
  return (u64 *)report + 1;
}
INLINE bool skip(ptr status, ptr a, ptr b, ptr c, ptr d) {
  if ((*(u32 *)a | *(u32 *)b | *(u32 *)c | *(u32 *)d) == 0) return 0;
  store_relaxed_u32(status, 1);
  return 1;
}
INLINE bool has_failed(ptr status, u32 group) {
  if (*(u32 *)status != 0) return 1;
  if (group % 61 != 60 || load_relaxed_u32(status) == 0) return 0;
  load_acquire_u32(status);
  return 1;
}

// The frames of a team's threads, kept from one team to the next.
struct heap { void *p; u64 size; };
#ifdef GPU
#define relax(spins)
#else
INLINE void *grow(struct heap *h, u64 size) {
  if (size > h->size) {
    __builtin_free(h->p);
    *h = (struct heap){__builtin_malloc(size), size};
  }
  return h->p;
}

// The worker that is waited for may have lost its core, so a wait that goes on gives up this one.
int sched_yield(void);
INLINE void relax(u32 *spins) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
  if (++*spins % 128 == 0) sched_yield();
}
#endif

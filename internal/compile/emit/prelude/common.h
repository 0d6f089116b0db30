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

// claim gives the report to the first thread that fails. skip passes a failure on from the launches that this one depends on.
//
// has_failed lets groups that start after a failure end at once. All threads ask, so they ask their own cache: one word of the
// shared cache would serve only a warp in each cycle. A few groups look there too, and their acquire then empties the nearer cache.
// A fence would do that as well, but beside one NVIDIA's assembler makes every atomic wait for its result.
#define DEFINE_SHARED                                                     \
  DEFINE_DIVISION(i8, u8)                                                 \
  DEFINE_DIVISION(i16, u16)                                               \
  DEFINE_DIVISION(i32, u32)                                               \
  DEFINE_DIVISION(i64, u64)                                               \
  DEFINE_FLOAT_EXTREMES(f32, u32)                                         \
  DEFINE_FLOAT_EXTREMES(f64, u64)                                         \
  INLINE u64 *claim(ptr status, ptr report, u32 launch, u32 site) {       \
    if (cas_u32(status, 0, launch) != 0) return 0;                        \
    *(u64 *)report = (u64)site << 32 | launch;                            \
    return (u64 *)report + 1;                                             \
  }                                                                       \
  INLINE bool skip(ptr status, ptr a, ptr b, ptr c, ptr d) {              \
    if ((*(u32 *)a | *(u32 *)b | *(u32 *)c | *(u32 *)d) == 0) return 0;   \
    store_relaxed_u32(status, 1);                                         \
    return 1;                                                             \
  }                                                                       \
  INLINE bool has_failed(ptr status, u32 group) {                         \
    if (*(u32 *)status != 0) return 1;                                    \
    if (group % 61 != 60 || load_relaxed_u32(status) == 0) return 0;      \
    load_acquire_u32(status);                                             \
    return 1;                                                             \
  }

#define KEEP_ROLLED _Pragma("unroll 1")
#define restrict __restrict__
#define unlikely(x) __builtin_expect(x, 0)

// Hides where 32 bits came from, at no cost in instructions. NVIDIA's tools can otherwise forget that arithmetic wraps:
// the assembler in negating a 16-bit register, and NVRTC 13.0 in widening a 32-bit sum term by term.
INLINE u32 wrapped(u32 x) { asm("" : "+r"(x)); return x; }

DEFINE_BITS(f32, u32)
DEFINE_BITS(f64, u64)

#define DEFINE_MATH(name) \
  INLINE f64 name##_f64(f64 x) { return name(x); } \
  INLINE f32 name##_f32(f32 x) { return name##f(x); }
DEFINE_MATH(sqrt)
DEFINE_MATH(floor)
DEFINE_MATH(ceil)
DEFINE_MATH(trunc)
DEFINE_MATH(rint)
DEFINE_MATH(fabs)
#define fma_f32 fmaf
#define fma_f64 fma

#define clz_u32(x) (u32)__clz(x)
#define clz_u64(x) (u64)__clzll(x)
#define ctz_u32(x) clz_u32(__brev(x))
#define ctz_u64(x) clz_u64(__brevll(x))
#define popcount_u32(x) (u32)__popc(x)
#define popcount_u64(x) (u64)__popcll(x)
#define mulhigh_u64 __umul64hi

#define DEFINE_ACCESS(U, bits, R, load, store)                                                          \
  INLINE U load_##load##_##U(ptr p) {                                                                   \
    U v;                                                                                                \
    asm volatile("ld." #load ".gpu.b" #bits " %0, [%1];" : "=" R(v) : "l"(p) : "memory");               \
    return v;                                                                                           \
  }                                                                                                     \
  INLINE void store_##store##_##U(ptr p, U v) {                                                         \
    asm volatile("st." #store ".gpu.b" #bits " [%0], %1;" : : "l"(p), R(v) : "memory");                 \
  }
#define DEFINE_ATOMICS(I, U, F, bits, R)                                                                \
  DEFINE_ACCESS(U, bits, R, relaxed, relaxed)                                                           \
  DEFINE_ACCESS(U, bits, R, acquire, release)                                                           \
  INLINE U atomic_add_##U(ptr p, U v) { return atomicAdd((U *)p, v); }                                  \
  INLINE U atomic_and_##U(ptr p, U v) { return atomicAnd((U *)p, v); }                                  \
  INLINE U atomic_or_##U(ptr p, U v) { return atomicOr((U *)p, v); }                                    \
  INLINE U atomic_xor_##U(ptr p, U v) { return atomicXor((U *)p, v); }                                  \
  INLINE U atomic_swap_##U(ptr p, U v) { return atomicExch((U *)p, v); }                                \
  INLINE U atomic_min_##U(ptr p, U v) { return atomicMin((U *)p, v); }                                  \
  INLINE U atomic_max_##U(ptr p, U v) { return atomicMax((U *)p, v); }                                  \
  INLINE U atomic_min_##I(ptr p, U v) { return atomicMin((I *)p, (I)v); }                               \
  INLINE U atomic_max_##I(ptr p, U v) { return atomicMax((I *)p, (I)v); }                               \
  INLINE U cas_##U(ptr p, U old, U v) { return atomicCAS((U *)p, old, v); }
DEFINE_ATOMICS(i32, u32, f32, 32, "r")
DEFINE_ATOMICS(i64, u64, f64, 64, "l")
INLINE void fence() { asm volatile("fence.acq_rel.gpu;" : : : "memory"); }
DEFINE_SHARED

INLINE u64 atomic_add_f64(ptr p, u64 v) { return f64_bits(atomicAdd((f64 *)p, f64_from_bits(v))); }

// The hardware's sum flushes subnormal numbers to zero. Beside an addend above 2^-100 that changes nothing.
DEFINE_UPDATE(atomic_add_tiny, u32, f32_bits(f32_from_bits(old) + f32_from_bits(v)))
INLINE u32 atomic_add_f32(ptr p, u32 v) {
  if (unlikely(fabsf(f32_from_bits(v)) < 0x1p-100f)) return atomic_add_tiny(p, v);
  return f32_bits(atomicAdd((f32 *)p, f32_from_bits(v)));
}

// The elements of a vector access are separate accesses, which the assembler may split. Only a .b128 is one.
// It splits that too if some of its bits are unused, so the words are stored in a form that takes all of them to read.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
INLINE u64 load_pair(ptr p, u64 *second) {
  u64 first;
  asm volatile("{ .reg .b128 v; ld.relaxed.gpu.b128 v, [%2]; mov.b128 {%0, %1}, v; }" : "=l"(first), "=l"(*second) : "l"(p) : "memory");
  first ^= *second;
  return first >> 32 ? 0 : first;
}
INLINE void store_pair(ptr p, u64 first, u64 second) {
  asm volatile("{ .reg .b128 v; mov.b128 v, {%1, %2}; st.relaxed.gpu.b128 [%0], v; }" : : "l"(p), "l"(first ^ second), "l"(second) : "memory");
}
#else
// Before PTX had it, the first word serves as a sequence lock.
INLINE u64 load_pair(ptr p, u64 *second) {
  for (;;) {
    const u64 first = load_acquire_u64(p);
    *second = load_acquire_u64(p + 8);
    if ((i64)first >= 0 && load_relaxed_u64(p) == first) return first;
  }
}
INLINE void store_pair(ptr p, u64 first, u64 second) {
  store_relaxed_u64(p, ~0ull);
  store_release_u64(p + 8, second);
  store_release_u64(p, first);
}
#endif

#define relax(spins)

// Unlike __syncthreads, these barriers do not need a warp to arrive as one, which after a vector range it may not.
#define barrier() __barrier_sync(0)
INLINE u32 barrier_count() {
  u32 n;
  asm volatile("{ .reg .pred p; setp.eq.u32 p, 1, 1; barrier.red.popc.u32 %0, 0, p; }" : "=r"(n) : : "memory");
  return n;
}

// A thread that fails returns, and the hardware stops waiting for it. The rest of its group see that it is missing, and look why.
#define barrier_finds_failure() (barrier_count() != blockDim.x && load_relaxed_u32(status))

INLINE void cluster_barrier() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory"); }

extern __shared__ __align__(16) char shared[];

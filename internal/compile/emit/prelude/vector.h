// A vector has WIDTH lanes: as many as a register of REGISTER bytes has room for at 64 bits each, or else at 32. In the latter case
// vectors of 64 bits are rare, and are left to the compiler. A mask fills a register, and its lanes are 0 or -1.
#define DEFINE_VECTOR(T) typedef T T##v __attribute__((vector_size(WIDTH * sizeof(T))));
DEFINE_VECTOR(u8) DEFINE_VECTOR(u16) DEFINE_VECTOR(u32) DEFINE_VECTOR(u64) DEFINE_VECTOR(f32)
DEFINE_VECTOR(i8) DEFINE_VECTOR(i16) DEFINE_VECTOR(i32) DEFINE_VECTOR(i64) DEFINE_VECTOR(f64)
#define X86_32 (REGISTER >= 32) // vectors of 32 bits have x86's instructions
#define X86_64 (REGISTER >= 32 && WIDTH * 8 == REGISTER)
#if WIDTH * 8 == REGISTER
typedef i64v mask;
#else
typedef i32v mask;
#endif

#define each_lane for (int l = 0; l < WIDTH; l++)
#define splat(T, x) ((T)(x) - (T##v){0}) // adding would lose the sign of -0
#define convert(T, x) __builtin_convertvector(x, T##v)
#define blend(I, m, a, b) ({ const I##v m_ = convert(I, m); ((I##v)(a) & m_) | ((I##v)(b) & ~m_); })
#define map1(T, f, a) ({ T##v a_ = a; each_lane a_[l] = f(a_[l]); a_; })
#define map2(T, f, a, b) ({ T##v a_ = a, b_ = b; each_lane a_[l] = f(a_[l], b_[l]); a_; })
#define map3(T, f, a, b, c) ({ T##v a_ = a, b_ = b, c_ = c; each_lane a_[l] = f(a_[l], b_[l], c_[l]); a_; })

#if WIDTH == 16
#define IOTA ((u64v){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#elif WIDTH == 8
#define IOTA ((u64v){0, 1, 2, 3, 4, 5, 6, 7})
#elif WIDTH == 4
#define IOTA ((u64v){0, 1, 2, 3})
#else
#define IOTA ((u64v){0, 1})
#endif

#if REGISTER == 64 && X86_64
INLINE u8 bits_of(mask m) { u8 k; __asm__("vptestmq %1, %1, %0" : "=Yk"(k) : "v"(m)); return k; }
#elif REGISTER == 64
INLINE u16 bits_of(mask m) { u16 k; __asm__("vptestmd %1, %1, %0" : "=Yk"(k) : "v"(m)); return k; }
#elif X86_64
INLINE u32 bits_of(mask m) { return __builtin_ia32_movmskpd256((f64v)m); }
#elif X86_32
INLINE u32 bits_of(mask m) { return __builtin_ia32_movmskps256((f32v)m); }
#elif WIDTH == 4
INLINE u32 bits_of(mask m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }
#else
INLINE u32 bits_of(mask m) { return (m[0] & 1) | (m[1] & 2); }
#endif
#define any(m) (bits_of(m) != 0)
#define first_lane(m) __builtin_ctz(bits_of(m))

// permute takes lanes from a and b by their numbers. I is the integer of a lane's size.
#ifdef __clang__
#define permute(I, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define permute(I, a, b, ...) __builtin_shuffle(a, b, ((I##v){__VA_ARGS__}))
#endif

// mul_wide multiplies the lower 32 bits of each lane. gcc would use a full multiply, which takes three times as long.
#if X86_64
INLINE u64v mul_wide(u64v a, u64v b) { u64v x; __asm__("vpmuludq %2, %1, %0" : "=v"(x) : "v"(a), "v"(b)); return x; }
#else
INLINE u64v mul_wide(u64v a, u64v b) { return (a & 0xffffffff) * (b & 0xffffffff); }
#endif

// Compilers vectorise a loop over lanes only sometimes, so x86 gets its instructions by name.
#if REGISTER == 64
#define ROUND "vrndscale"
#else
#define ROUND "vround"
#endif
#define DEFINE_UNARIES(DEFINE, T, suffix)  \
  DEFINE(sqrt, T, "vsqrt" suffix)          \
  DEFINE(rint, T, ROUND suffix " $8,")     \
  DEFINE(floor, T, ROUND suffix " $9,")    \
  DEFINE(ceil, T, ROUND suffix " $10,")    \
  DEFINE(trunc, T, ROUND suffix " $11,")
#define X86_UNARY(name, T, instruction) INLINE T##v name##_##T##v(T##v x) { __asm__(instruction " %1, %0" : "=v"(x) : "v"(x)); return x; }
#define PLAIN_UNARY(name, T, instruction) INLINE T##v name##_##T##v(T##v x) { return map1(T, name##_##T, x); }
#define X86_FMA(T, suffix) \
  INLINE T##v fma_##T##v(T##v a, T##v b, T##v c) { __asm__("vfmadd231" suffix " %2, %1, %0" : "+v"(c) : "v"(a), "v"(b)); return c; }
#define PLAIN_FMA(T) INLINE T##v fma_##T##v(T##v a, T##v b, T##v c) { return map3(T, fma_##T, a, b, c); }
#define BUILTIN_FMA(T, call) INLINE T##v fma_##T##v(T##v a, T##v b, T##v c) { return call; }

#if X86_32
DEFINE_UNARIES(X86_UNARY, f32, "ps")
#else
DEFINE_UNARIES(PLAIN_UNARY, f32, "")
#endif
#if X86_64
DEFINE_UNARIES(X86_UNARY, f64, "pd")
#else
DEFINE_UNARIES(PLAIN_UNARY, f64, "")
#endif
INLINE f32v fabs_f32v(f32v x) { return (f32v)((u32v)x & ~0u >> 1); }
INLINE f64v fabs_f64v(f64v x) { return (f64v)((u64v)x & ~0ull >> 1); }

#ifndef __has_builtin
#define __has_builtin(name) 0
#endif
// A builtin lets the compiler choose which operand to overwrite, and take one from memory.
#if !X86_32 || !defined(__FMA__)
PLAIN_FMA(f32)
#elif WIDTH == 16
BUILTIN_FMA(f32, __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4))
#elif WIDTH == 8 && __has_builtin(__builtin_ia32_vfmaddps256)
BUILTIN_FMA(f32, __builtin_ia32_vfmaddps256(a, b, c))
#else
X86_FMA(f32, "ps")
#endif
#if !X86_64 || !defined(__FMA__)
PLAIN_FMA(f64)
#elif WIDTH == 8
BUILTIN_FMA(f64, __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4))
#elif __has_builtin(__builtin_ia32_vfmaddpd256)
BUILTIN_FMA(f64, __builtin_ia32_vfmaddpd256(a, b, c))
#else
X86_FMA(f64, "pd")
#endif

// On Zen 4, this distance makes a large scan a fifth faster, and four times as far an eighth. Prefetching never faults.
INLINE ptr prefetched(ptr p) { __builtin_prefetch(p + 1024); return p; }

// Memory is moved as unsigned integers. A lane that is masked off touches none.
#define DEFINE_WHOLE(T)                                                             \
  typedef T T##unaligned __attribute__((vector_size(sizeof(T##v)), aligned(1)));    \
  INLINE T##v load_##T(ptr p) { return *(T##unaligned *)p; }                        \
  INLINE void store_##T(ptr p, T##v x) { *(T##unaligned *)p = x; }
#define DEFINE_MASKED(T)                                                                                         \
  INLINE T##v load_masked_##T(ptr p, mask m) { T##v x = {0}; each_lane if (m[l]) x[l] = ((T *)p)[l]; return x; } \
  INLINE void store_masked_##T(ptr p, T##v x, mask m) { each_lane if (m[l]) ((T *)p)[l] = x[l]; }
DEFINE_WHOLE(u8) DEFINE_WHOLE(u16) DEFINE_WHOLE(u32) DEFINE_WHOLE(u64)
DEFINE_MASKED(u8) DEFINE_MASKED(u16)

#if REGISTER == 64
#define X86_MASKED(T, bits, suffix)                                                                                 \
  INLINE T##v load_masked_##T(ptr p, mask m) {                                                                      \
    T##v x;                                                                                                         \
    __asm__ volatile("vmovdqu" #bits " %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(*(T##unaligned *)p), "Yk"(bits_of(m)));   \
    return x;                                                                                                       \
  }                                                                                                                 \
  INLINE void store_masked_##T(ptr p, T##v x, mask m) {                                                             \
    __asm__ volatile("vmovdqu" #bits " %1, %0%{%2%}" : "+m"(*(T##unaligned *)p) : "v"(x), "Yk"(bits_of(m)));        \
  }
#else
#define X86_MASKED(T, bits, suffix)                                                                                 \
  INLINE T##v load_masked_##T(ptr p, mask m) {                                                                      \
    T##v x;                                                                                                         \
    __asm__ volatile("vpmaskmov" #suffix " %1, %2, %0" : "=x"(x) : "m"(*(T##unaligned *)p), "x"(convert(T, m)));    \
    return x;                                                                                                       \
  }                                                                                                                 \
  INLINE void store_masked_##T(ptr p, T##v x, mask m) {                                                             \
    __asm__ volatile("vpmaskmov" #suffix " %1, %2, %0" : "+m"(*(T##unaligned *)p) : "x"(x), "x"(convert(T, m)));    \
  }
#endif

// A streaming store does not read the line that it overwrites, and needs a fence before the kernel ends. It is the n-th of a run
// that must fill whole lines: on Zen 3, half lines make a stencil take 1.7 times as long as ordinary stores do.
#define X86_STREAM(T)                                                          \
  INLINE void stream_##T(ptr p, T##v x, int n) {                               \
    if (unlikely((u64)p % 64)) store_##T(p + n * sizeof x, x);                 \
    else __asm__ volatile("vmovntdq %1, %0" : "=m"(((T##v *)p)[n]) : "v"(x));  \
  }
#define PLAIN_STREAM(T) INLINE void stream_##T(ptr p, T##v x, int n) { store_##T(p + n * sizeof x, x); }

#if X86_32
X86_MASKED(u32, 32, d) X86_STREAM(u32)
#define end_streams() __asm__ volatile("sfence" : : : "memory")
#else
DEFINE_MASKED(u32) PLAIN_STREAM(u32)
#define end_streams()
#endif
#if X86_64
X86_MASKED(u64, 64, q) X86_STREAM(u64)
#else
DEFINE_MASKED(u64) PLAIN_STREAM(u64)
#endif

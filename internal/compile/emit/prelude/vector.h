// A vector has as many lanes as a register of REGISTER bytes has room for at 64 bits each. A mask fills a register, and its lanes are 0 or -1.
// The macros here take the names of vector types, so that they serve long vectors too.
#define X86 (REGISTER >= 32)
#define DEFINE_VECTOR(T, F, lanes) typedef T T##F __attribute__((vector_size((lanes) * sizeof(T))));
#define DEFINE_NARROW(F, lanes)                                                         \
  DEFINE_VECTOR(u8, F, lanes) DEFINE_VECTOR(u16, F, lanes) DEFINE_VECTOR(u32, F, lanes) \
  DEFINE_VECTOR(i8, F, lanes) DEFINE_VECTOR(i16, F, lanes) DEFINE_VECTOR(i32, F, lanes) DEFINE_VECTOR(f32, F, lanes)
DEFINE_NARROW(v, REGISTER / 8)
DEFINE_VECTOR(u64, v, REGISTER / 8) DEFINE_VECTOR(i64, v, REGISTER / 8) DEFINE_VECTOR(f64, v, REGISTER / 8)
typedef i64v boolv;

#define each_lane(x) for (u32 l = 0; l < sizeof x / sizeof x[0]; l++)
#define splat(V, T, x) ((T)(x) - (V){0}) // adding would lose the sign of -0
#define convert(V, x) __builtin_convertvector(x, V)
#define blend(I, m, a, b) ({ const I m_ = (I)(m); ((I)(a) & m_) | ((I)(b) & ~m_); })
#define map1(V, f, a) ({ V a_ = a; each_lane(a_) a_[l] = f(a_[l]); a_; })
#define map2(V, f, a, b) ({ V a_ = a, b_ = b; each_lane(a_) a_[l] = f(a_[l], b_[l]); a_; })
#define map3(V, f, a, b, c) ({ V a_ = a, b_ = b, c_ = c; each_lane(a_) a_[l] = f(a_[l], b_[l], c_[l]); a_; })

#if REGISTER == 64
#define IOTA ((u64v){0, 1, 2, 3, 4, 5, 6, 7})
INLINE u8 bits_boolv(boolv m) { u8 k; __asm__("vptestmq %1, %1, %0" : "=Yk"(k) : "v"(m)); return k; }
#elif X86
#define IOTA ((u64v){0, 1, 2, 3})
INLINE u32 bits_boolv(boolv m) { return __builtin_ia32_movmskpd256((f64v)m); }
#else
#define IOTA ((u64v){0, 1})
INLINE u32 bits_boolv(boolv m) { return (m[0] & 1) | (m[1] & 2); }
#endif

// permute takes lanes from a and b by their numbers. I is the vector of integers of a lane's size.
#ifdef __clang__
#define permute(I, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define permute(I, a, b, ...) __builtin_shuffle(a, b, ((I){__VA_ARGS__}))
#endif

// low_bytes permutes the bytes of x, and returns the first of them as a V.
#define low_bytes(V, x, ...)                                               \
  ({                                                                       \
    const __auto_type all_ = x;                                            \
    typedef u8 bytes_ __attribute__((vector_size(sizeof all_)));           \
    (union { bytes_ all; V low; }){permute(bytes_, (bytes_)all_, (bytes_)all_, __VA_ARGS__)}.low; \
  })

#ifndef __has_builtin
#define __has_builtin(name) 0
#endif

// Compilers vectorise a loop over lanes only sometimes, so x86 gets its instructions by name.
#if X86
#define DEFINE_UNARY(name, T, F, instruction) \
  INLINE T##F name##_##T##F(T##F x) { __asm__(instruction " %1, %0" : "=v"(x) : "v"(x)); return x; }

// mul_wide multiplies the lower 32 bits of each lane. gcc would use a full multiply, which takes three times as long.
INLINE u64v mul_wide(u64v a, u64v b) { u64v x; __asm__("vpmuludq %2, %1, %0" : "=v"(x) : "v"(a), "v"(b)); return x; }

// widen extends lanes by more than one doubling, for which gcc would take an instruction each. There are at most 16 bytes of them.
typedef u64 u64x2 __attribute__((vector_size(16)));
#define widen(V, instruction, halfway, x)                                   \
  ({                                                                        \
    const __typeof__(x) x_ = x;                                             \
    u64x2 whole_ = {0};                                                     \
    u64 word_ = 0;                                                          \
    if (sizeof x_ == 16) memcpy(&whole_, &x_, sizeof x_);                   \
    else memcpy(&word_, &x_, sizeof x_ % 16), whole_ = (u64x2){word_, 0};   \
    V wide_;                                                                \
    __asm__(instruction " %1, %0" : "=v"(wide_) : "v"(whole_));             \
    wide_;                                                                  \
  })
#else
#define DEFINE_UNARY(name, T, F, instruction) INLINE T##F name##_##T##F(T##F x) { return map1(T##F, name##_##T, x); }
INLINE u64v mul_wide(u64v a, u64v b) { return (a & 0xffffffff) * (b & 0xffffffff); }
#define widen(V, instruction, halfway, x) convert(V, convert(halfway, x))
#endif

#if REGISTER == 64
#define ROUND "vrndscale"
#else
#define ROUND "vround"
#endif
#define DEFINE_UNARIES(T, U, F, suffix)            \
  DEFINE_UNARY(sqrt, T, F, "vsqrt" suffix)         \
  DEFINE_UNARY(rint, T, F, ROUND suffix " $8,")    \
  DEFINE_UNARY(floor, T, F, ROUND suffix " $9,")   \
  DEFINE_UNARY(ceil, T, F, ROUND suffix " $10,")   \
  DEFINE_UNARY(trunc, T, F, ROUND suffix " $11,")  \
  INLINE T##F fabs_##T##F(T##F x) { return (T##F)((U##F)x & (U)~0ull >> 1); }
DEFINE_UNARIES(f32, u32, v, "ps")
DEFINE_UNARIES(f64, u64, v, "pd")

// A builtin lets the compiler choose which operand to overwrite, and take one from memory.
#if !X86 || !defined(__FMA__)
#define DEFINE_FMA(T, F, suffix) INLINE T##F fma_##T##F(T##F a, T##F b, T##F c) { return map3(T##F, fma_##T, a, b, c); }
#define DEFINE_HALF_FMA DEFINE_FMA
#else
#define DEFINE_HALF_FMA(T, F, suffix) \
  INLINE T##F fma_##T##F(T##F a, T##F b, T##F c) { __asm__("vfmadd231" #suffix " %2, %1, %0" : "+v"(c) : "v"(a), "v"(b)); return c; }
#if REGISTER == 64
#define DEFINE_FMA(T, F, suffix) INLINE T##F fma_##T##F(T##F a, T##F b, T##F c) { return __builtin_ia32_vfmadd##suffix##512_mask(a, b, c, -1, 4); }
#elif __has_builtin(__builtin_ia32_vfmaddpd256)
#define DEFINE_FMA(T, F, suffix) INLINE T##F fma_##T##F(T##F a, T##F b, T##F c) { return __builtin_ia32_vfmadd##suffix##256(a, b, c); }
#else
#define DEFINE_FMA DEFINE_HALF_FMA
#endif
#endif
DEFINE_HALF_FMA(f32, v, ps)
DEFINE_FMA(f64, v, pd)

// Once both pointers are in registers, the compiler has no reason to branch.
INLINE ptr choose(bool c, ptr a, ptr b) { __asm__("" : "+r"(a), "+r"(b)); return c ? a : b; }

// On Zen 3, this makes the benchmark scan_i64 an eighth faster. Prefetching never faults.
INLINE ptr prefetched(ptr p) { __builtin_prefetch(p + 1024); return p; }

// Memory is moved as unsigned integers. A lane that is masked off touches none.
#define DEFINE_WHOLE(T, F)                                                           \
  typedef T T##F##_unaligned __attribute__((vector_size(sizeof(T##F)), aligned(1))); \
  INLINE T##F load_##T##F(ptr p) { return *(T##F##_unaligned *)p; }                  \
  INLINE void store_##T##F(ptr p, T##F x) { *(T##F##_unaligned *)p = x; }
#define DEFINE_BY_LANE(T, F)                                                                                                \
  INLINE T##F load_masked_##T##F(ptr p, bool##F m) { T##F x = {0}; each_lane(x) if (m[l]) x[l] = ((T *)p)[l]; return x; }   \
  INLINE void store_masked_##T##F(ptr p, T##F x, bool##F m) { each_lane(x) if (m[l]) ((T *)p)[l] = x[l]; }

#if REGISTER == 64
#define DEFINE_MASKED(T, F, bits, suffix)                                                                                     \
  INLINE T##F load_masked_##T##F(ptr p, bool##F m) {                                                                          \
    T##F x;                                                                                                                   \
    __asm__ volatile("vmovdqu" #bits " %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(*(T##F##_unaligned *)p), "Yk"(bits_bool##F(m)));    \
    return x;                                                                                                                 \
  }                                                                                                                           \
  INLINE void store_masked_##T##F(ptr p, T##F x, bool##F m) {                                                                 \
    __asm__ volatile("vmovdqu" #bits " %1, %0%{%2%}" : "+m"(*(T##F##_unaligned *)p) : "v"(x), "Yk"(bits_bool##F(m)));         \
  }
#elif X86
#define DEFINE_MASKED(T, F, bits, suffix)                                                                                     \
  INLINE T##F load_masked_##T##F(ptr p, bool##F m) {                                                                          \
    T##F x;                                                                                                                   \
    __asm__ volatile("vpmaskmov" #suffix " %1, %2, %0" : "=x"(x) : "m"(*(T##F##_unaligned *)p), "x"(convert(T##F, m)));       \
    return x;                                                                                                                 \
  }                                                                                                                           \
  INLINE void store_masked_##T##F(ptr p, T##F x, bool##F m) {                                                                 \
    __asm__ volatile("vpmaskmov" #suffix " %1, %2, %0" : "+m"(*(T##F##_unaligned *)p) : "x"(x), "x"(convert(T##F, m)));       \
  }
#else
#define DEFINE_MASKED(T, F, bits, suffix) DEFINE_BY_LANE(T, F)
#endif

// A streaming store does not read the line that it overwrites, and needs a fence before the kernel ends. It is the n-th of a run
// that must fill whole lines: on Zen 3, half lines make a stencil take 1.7 times as long as ordinary stores do.
#if X86
#define DEFINE_STREAM(T, F)                                                    \
  INLINE void stream_##T##F(ptr p, T##F x, int n) {                            \
    if (unlikely((u64)p % 64)) store_##T##F(p + n * sizeof x, x);              \
    else __asm__ volatile("vmovntdq %1, %0" : "=m"(((T##F *)p)[n]) : "v"(x));  \
  }
#define end_streams() __asm__ volatile("sfence" : : : "memory")
#else
#define DEFINE_STREAM(T, F) INLINE void stream_##T##F(ptr p, T##F x, int n) { store_##T##F(p + n * sizeof x, x); }
#define end_streams()
#endif

#define DEFINE_MOVES(F)                                                                     \
  DEFINE_WHOLE(u8, F) DEFINE_BY_LANE(u8, F) DEFINE_WHOLE(u16, F) DEFINE_BY_LANE(u16, F)     \
  DEFINE_WHOLE(u32, F) DEFINE_MASKED(u32, F, 32, d) DEFINE_STREAM(u32, F)
DEFINE_MOVES(v)
DEFINE_WHOLE(u64, v) DEFINE_MASKED(u64, v, 64, q) DEFINE_STREAM(u64, v)

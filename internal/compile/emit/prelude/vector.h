// A vector has WIDTH lanes, as many as a register has room for at 64 bits each. A mask's lanes are 0 or -1.
#define DEFINE_VECTOR(T) typedef T T##v __attribute__((vector_size(WIDTH * sizeof(T))));
DEFINE_VECTOR(u8) DEFINE_VECTOR(u16) DEFINE_VECTOR(u32) DEFINE_VECTOR(u64) DEFINE_VECTOR(f32)
DEFINE_VECTOR(i8) DEFINE_VECTOR(i16) DEFINE_VECTOR(i32) DEFINE_VECTOR(i64) DEFINE_VECTOR(f64)
typedef i64v mask;

#define each_lane for (int l = 0; l < WIDTH; l++)
#define splat(T, x) ((T)(x) - (T##v){0}) // adding would lose the sign of -0
#define convert(T, x) __builtin_convertvector(x, T##v)
#define blend(I, m, a, b) ({ const I##v m_ = convert(I, m); ((I##v)(a) & m_) | ((I##v)(b) & ~m_); })
#define map1(T, f, a) ({ T##v a_ = a; each_lane a_[l] = f(a_[l]); a_; })
#define map2(T, f, a, b) ({ T##v a_ = a, b_ = b; each_lane a_[l] = f(a_[l], b_[l]); a_; })
#define map3(T, f, a, b, c) ({ T##v a_ = a, b_ = b, c_ = c; each_lane a_[l] = f(a_[l], b_[l], c_[l]); a_; })

#if WIDTH == 8
#define IOTA ((u64v){0, 1, 2, 3, 4, 5, 6, 7})
INLINE u8 bits_of(mask m) { u8 k; __asm__("vptestmq %1, %1, %0" : "=Yk"(k) : "v"(m)); return k; }
#elif WIDTH == 4
#define IOTA ((u64v){0, 1, 2, 3})
INLINE u32 bits_of(mask m) { return __builtin_ia32_movmskpd256((f64v)m); }
#else
#define IOTA ((u64v){0, 1})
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
#if WIDTH >= 4
INLINE u64v mul_wide(u64v a, u64v b) { u64v x; __asm__("vpmuludq %2, %1, %0" : "=v"(x) : "v"(a), "v"(b)); return x; }
#else
INLINE u64v mul_wide(u64v a, u64v b) { return (a & 0xffffffff) * (b & 0xffffffff); }
#endif

// Compilers vectorise a loop over lanes only sometimes, so x86 gets its instructions by name.
#if WIDTH >= 4
#define DEFINE_UNARY(name, T, instruction) \
  INLINE T##v name##_##T##v(T##v x) { __asm__(instruction " %1, %0" : "=v"(x) : "v"(x)); return x; }
#else
#define DEFINE_UNARY(name, T, instruction) INLINE T##v name##_##T##v(T##v x) { return map1(T, name##_##T, x); }
#endif
#if WIDTH == 8
#define ROUND "vrndscale"
#else
#define ROUND "vround"
#endif
DEFINE_UNARY(sqrt, f32, "vsqrtps")
DEFINE_UNARY(sqrt, f64, "vsqrtpd")
DEFINE_UNARY(rint, f32, ROUND "ps $8,") DEFINE_UNARY(rint, f64, ROUND "pd $8,")
DEFINE_UNARY(floor, f32, ROUND "ps $9,") DEFINE_UNARY(floor, f64, ROUND "pd $9,")
DEFINE_UNARY(ceil, f32, ROUND "ps $10,") DEFINE_UNARY(ceil, f64, ROUND "pd $10,")
DEFINE_UNARY(trunc, f32, ROUND "ps $11,") DEFINE_UNARY(trunc, f64, ROUND "pd $11,")
INLINE f32v fabs_f32v(f32v x) { return (f32v)((u32v)x & ~0u >> 1); }
INLINE f64v fabs_f64v(f64v x) { return (f64v)((u64v)x & ~0ull >> 1); }

#if WIDTH == 8
INLINE f64v fma_f64v(f64v a, f64v b, f64v c) { return __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4); }
#endif
#if WIDTH >= 4 && defined(__FMA__)
#define DEFINE_FMA(T, instruction) \
  INLINE T##v fma_##T##v(T##v a, T##v b, T##v c) { __asm__(instruction " %2, %1, %0" : "+v"(c) : "v"(a), "v"(b)); return c; }
#else
#define DEFINE_FMA(T, instruction) INLINE T##v fma_##T##v(T##v a, T##v b, T##v c) { return map3(T, fma_##T, a, b, c); }
#endif
DEFINE_FMA(f32, "vfmadd231ps")
#if WIDTH < 8
DEFINE_FMA(f64, "vfmadd231pd")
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
#define DEFINE_SCATTERED(T)                                                                                 \
  INLINE T##v gather_##T(u64v p, mask m) { T##v x = {0}; each_lane if (m[l]) x[l] = *(T *)p[l]; return x; } \
  INLINE void scatter_##T(u64v p, T##v x, mask m) { each_lane if (m[l]) *(T *)p[l] = x[l]; }
DEFINE_WHOLE(u8) DEFINE_WHOLE(u16) DEFINE_WHOLE(u32) DEFINE_WHOLE(u64)
DEFINE_MASKED(u8) DEFINE_MASKED(u16)
DEFINE_SCATTERED(u8) DEFINE_SCATTERED(u16)

#if WIDTH == 8
#define DEFINE_NATIVE(T, bits, suffix)                                                                              \
  INLINE T##v load_masked_##T(ptr p, mask m) {                                                                      \
    T##v x;                                                                                                         \
    __asm__ volatile("vmovdqu" #bits " %1, %0%{%2%}%{z%}" : "=v"(x) : "m"(*(T##unaligned *)p), "Yk"(bits_of(m)));   \
    return x;                                                                                                       \
  }                                                                                                                 \
  INLINE void store_masked_##T(ptr p, T##v x, mask m) {                                                             \
    __asm__ volatile("vmovdqu" #bits " %1, %0%{%2%}" : "+m"(*(T##unaligned *)p) : "v"(x), "Yk"(bits_of(m)));        \
  }                                                                                                                 \
  INLINE T##v gather_##T(u64v p, mask m) {                                                                          \
    T##v x = {0};                                                                                                   \
    u8 k = bits_of(m);                                                                                              \
    __asm__ volatile("vpgatherq" #suffix " (,%2,1), %0%{%1%}" : "+&v"(x), "+Yk"(k) : "v"(p) : "memory");            \
    return x;                                                                                                       \
  }                                                                                                                 \
  INLINE void scatter_##T(u64v p, T##v x, mask m) {                                                                 \
    u8 k = bits_of(m);                                                                                              \
    __asm__ volatile("vpscatterq" #suffix " %1, (,%2,1)%{%0%}" : "+Yk"(k) : "v"(x), "v"(p) : "memory");             \
  }
#elif WIDTH == 4
#define DEFINE_NATIVE(T, bits, suffix)                                                                              \
  INLINE T##v load_masked_##T(ptr p, mask m) {                                                                      \
    T##v x;                                                                                                         \
    __asm__ volatile("vpmaskmov" #suffix " %1, %2, %0" : "=x"(x) : "m"(*(T##unaligned *)p), "x"(convert(T, m)));    \
    return x;                                                                                                       \
  }                                                                                                                 \
  INLINE void store_masked_##T(ptr p, T##v x, mask m) {                                                             \
    __asm__ volatile("vpmaskmov" #suffix " %1, %2, %0" : "+m"(*(T##unaligned *)p) : "x"(x), "x"(convert(T, m)));    \
  }                                                                                                                 \
  DEFINE_SCATTERED(T)
#else
#define DEFINE_NATIVE(T, bits, suffix) DEFINE_MASKED(T) DEFINE_SCATTERED(T)
#endif
DEFINE_NATIVE(u32, 32, d)
DEFINE_NATIVE(u64, 64, q)

// A streaming store does not read the line that it overwrites, and needs a fence before the kernel ends. It is the n-th of a run
// that must fill whole lines: on Zen 3, half lines make a stencil take 1.7 times as long as ordinary stores do.
#if WIDTH >= 4
#define DEFINE_STREAM(T)                                                       \
  INLINE void stream_##T(ptr p, T##v x, int n) {                               \
    if (unlikely((u64)p % 64)) store_##T(p + n * sizeof x, x);                 \
    else __asm__ volatile("vmovntdq %1, %0" : "=m"(((T##v *)p)[n]) : "v"(x));  \
  }
#define end_streams() __asm__ volatile("sfence" : : : "memory")
#else
#define DEFINE_STREAM(T) INLINE void stream_##T(ptr p, T##v x, int n) { store_##T(p + n * sizeof x, x); }
#define end_streams()
#endif
DEFINE_STREAM(u32)
DEFINE_STREAM(u64)

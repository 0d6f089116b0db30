// A long vector has twice the lanes, of at most 32 bits each.
DEFINE_NARROW(vv, REGISTER / 4)
typedef i32vv boolvv;

#if REGISTER == 64
#define HALF_0 0, 1, 2, 3, 4, 5, 6, 7
#define HALF_1 8, 9, 10, 11, 12, 13, 14, 15
INLINE u16 bits_boolvv(boolvv m) { u16 k; __asm__("vptestmd %1, %1, %0" : "=Yk"(k) : "v"(m)); return k; }
#elif X86
#define HALF_0 0, 1, 2, 3
#define HALF_1 4, 5, 6, 7
INLINE u32 bits_boolvv(boolvv m) { return __builtin_ia32_movmskps256((f32vv)m); }
#else
#define HALF_0 0, 1
#define HALF_1 2, 3
INLINE u32 bits_boolvv(boolvv m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }
#endif

// V is the type of a half.
#if __has_builtin(__builtin_shufflevector)
#define half(V, k, x) ({ const V##v x_ = x; __builtin_shufflevector(x_, x_, HALF_##k); })
#define join(V, a, b) __builtin_shufflevector(a, b, HALF_0, HALF_1)
#else
#define half(V, k, x) ((union { V##v whole; V halves[2]; }){.whole = x}).halves[k]
#define join(V, a, b) ((union { V##v whole; V halves[2]; }){.halves = {a, b}}).whole
#endif

DEFINE_UNARIES(f32, u32, vv, "ps")
DEFINE_FMA(f32, vv, ps)
DEFINE_MOVES(vv)

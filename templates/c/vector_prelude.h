#define KGEN_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define KGEN_SHUFFLE(Picks, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define KGEN_SHUFFLE(Picks, a, b, ...) __builtin_shuffle(a, b, (Picks){__VA_ARGS__})
/* gcc cannot tell which lanes a mask leaves out. */
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

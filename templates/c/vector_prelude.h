#define KGEN_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define KGEN_SHUFFLE(T, a, b, ...) __builtin_shufflevector((T)(a), (T)(b), __VA_ARGS__)
#else
#define KGEN_PICKS(T) __typeof__(((T){0} < (T){0})[0]) __attribute__((vector_size(sizeof(T))))
#define KGEN_SHUFFLE(T, a, b, ...) __builtin_shuffle((T)(a), (T)(b), (KGEN_PICKS(T)){__VA_ARGS__})
/* gcc cannot tell which lanes a mask leaves out. */
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

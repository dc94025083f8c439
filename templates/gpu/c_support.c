#define KGEN_COUNT(array) (sizeof(array) / sizeof *(array))
#define KGEN_FITS(...) kgen_fits((const int64_t[]){__VA_ARGS__}, KGEN_COUNT(((const int64_t[]){__VA_ARGS__})))

static inline bool kgen_fits(const int64_t *sizes, size_t count) {
    for (size_t k = 0; k < count; k++)
        if (sizes[k] > {{largest_size}} || sizes[k] < -{{largest_size}}) return false;
    return true;
}

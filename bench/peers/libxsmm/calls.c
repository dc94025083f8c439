#include <libxsmm.h>

enum { N = 5 };

/* LIBXSMM is column-major, so the factors change places. */
void smallmm(int64_t count, const double *a, const double *b, double *c) {
    static libxsmm_dmmfunction multiply;
    const double one = 1, zero = 0;
    const int no_prefetch = LIBXSMM_PREFETCH_NONE;
    if (!multiply) multiply = libxsmm_dmmdispatch(N, N, N, NULL, NULL, NULL, &one, &zero, NULL, &no_prefetch);
    for (int64_t at = 0; at < count * N * N; at += N * N) multiply(b + at, a + at, c + at);
}

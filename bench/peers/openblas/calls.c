#include <cblas.h>
#include <stdint.h>

enum { N = 5 };

void gemm(int64_t m, int64_t n, int64_t p, const float *a, const float *b, float *c) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n, 1, c, n);
}

void smallmm(int64_t count, const double *a, const double *b, double *c) {
    for (int64_t at = 0; at < count * N * N; at += N * N)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a + at, N, b + at, N, 0, c + at, N);
}

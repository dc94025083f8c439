/* The kernels of this folder as a careful programmer writes them in C. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* It outlives the call, so that no timed run pays for page faults. */
static void *second_grid(const void *first, size_t bytes) {
    static void *grid;
    if (!(grid = realloc(grid, bytes + 1))) abort();
    return memcpy(grid, first, bytes);
}

void fdtd(int64_t nj, int64_t ni, int64_t steps, const float *restrict drive, float *restrict ex, float *restrict ey,
          float *restrict hz) {
    for (int64_t t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int64_t j = 0; j < nj; j++) {
            const float *h = hz + j * ni;
            if (j == 0)
                for (int64_t i = 0; i < ni; i++) ey[i] = drive[t];
            else
#pragma omp simd
                for (int64_t i = 0; i < ni; i++) ey[j * ni + i] -= 0.5f * (h[i] - h[i - ni]);
#pragma omp simd
            for (int64_t i = 1; i < ni; i++) ex[j * ni + i] -= 0.5f * (h[i] - h[i - 1]);
        }
#pragma omp parallel for
        for (int64_t j = 0; j < nj - 1; j++)
#pragma omp simd
            for (int64_t at = j * ni; at < j * ni + ni - 1; at++)
                hz[at] -= 0.7f * (ex[at + 1] - ex[at] + ey[at + ni] - ey[at]);
    }
}

static void leap(int64_t nj, int64_t ni, const float *restrict c, const float *restrict now, float *restrict other) {
#pragma omp parallel for
    for (int64_t j = 1; j < nj - 1; j++)
#pragma omp simd
        for (int64_t at = j * ni + 1; at < j * ni + ni - 1; at++) {
            float curve = now[at - 1] + now[at + 1] + now[at - ni] + now[at + ni] - 4 * now[at];
            other[at] = 2 * now[at] - other[at] + c[at] * curve;
        }
}

void wave(int64_t nj, int64_t ni, int64_t pairs, const float *c, float *u, float *v) {
    for (int64_t t = 0; t < pairs; t++) {
        leap(nj, ni, c, u, v);
        leap(nj, ni, c, v, u);
    }
}

void diffuse(int64_t nj, int64_t ni, int64_t steps, double c, double *u) {
    double *grids[] = {u, second_grid(u, nj * ni * sizeof *u)};
    for (int64_t t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int64_t j = 2; j < nj - 2; j++) {
            const double *restrict p = grids[t % 2] + j * ni;
            double *restrict q = grids[1 - t % 2] + j * ni;
#pragma omp simd
            for (int64_t i = 2; i < ni - 2; i++)
                q[i] = (1 - 60 * c) * p[i] + 16 * c * (p[i - 1] + p[i + 1] + p[i - ni] + p[i + ni]) -
                       c * (p[i - 2] + p[i + 2] + p[i - 2 * ni] + p[i + 2 * ni]);
        }
    }
    if (steps % 2 == 1) memcpy(u, grids[1], nj * ni * sizeof *u);
}

void life(int64_t nj, int64_t ni, int64_t steps, uint8_t *cell) {
    uint8_t *grids[] = {cell, second_grid(cell, nj * ni)};
    for (int64_t t = 0; t < steps; t++) {
#pragma omp parallel for
        for (int64_t j = 1; j < nj - 1; j++) {
            const uint8_t *restrict p = grids[t % 2] + j * ni, *above = p - ni, *below = p + ni;
            uint8_t *restrict q = grids[1 - t % 2] + j * ni;
#pragma omp simd
            for (int64_t i = 1; i < ni - 1; i++) {
                uint8_t count = above[i - 1] + above[i] + above[i + 1] + p[i - 1] + p[i] + p[i + 1] + below[i - 1] +
                                below[i] + below[i + 1];
                q[i] = (count == 3) | ((count == 4) & (p[i] == 1));
            }
        }
    }
    if (steps % 2 == 1) memcpy(cell, grids[1], nj * ni);
}

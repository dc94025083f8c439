/* The kernels of this folder as a careful C programmer writes them without intrinsics. */
#include <float.h>
#include <math.h>
#include <stdint.h>

static inline int64_t clamped(int64_t i, int64_t n) {
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

static float blur_edge(int64_t x, int64_t w, const float *restrict weight, const float *const *rows) {
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += weight[dy * 5 + dx] * rows[dy][clamped(x + dx - 2, w)];
    return sum;
}

void blur(int64_t h, int64_t w, const float *restrict weight, const float *restrict src, float *restrict dst) {
#pragma omp parallel for
    for (int64_t y = 0; y < h; y++) {
        const float *rows[5];
        for (int dy = 0; dy < 5; dy++) rows[dy] = src + clamped(y + dy - 2, h) * w;
        for (int64_t x = 0; x < w; x = x == 1 && w > 4 ? w - 2 : x + 1) dst[y * w + x] = blur_edge(x, w, weight, rows);
#pragma omp simd
        for (int64_t x = 2; x < w - 2; x++) {
            float sum = 0;
            for (int dy = 0; dy < 5; dy++)
                for (int dx = 0; dx < 5; dx++) sum += weight[dy * 5 + dx] * rows[dy][x + dx - 2];
            dst[y * w + x] = sum;
        }
    }
}

enum { D = 8 };

void nearest(int64_t n, int64_t k, const float *restrict point, const float *restrict centre, int32_t *restrict label) {
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        float best = FLT_MAX;
        int32_t which = 0;
        for (int32_t c = 0; c < k; c++) {
            float distance = 0;
            for (int d = 0; d < D; d++) {
                float gap = point[i * D + d] - centre[c * D + d];
                distance += gap * gap;
            }
            if (distance < best) best = distance, which = c;
        }
        label[i] = which;
    }
}

void paths(int64_t n, const float *restrict d, float *restrict r) {
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) r[i * n + j] = FLT_MAX;
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++) r[i * n + j] = fminf(r[i * n + j], d[i * n + k] + d[k * n + j]);
    }
}

void softmax(int64_t rows, int64_t cols, const float *restrict x, float *restrict y) {
#pragma omp parallel for
    for (int64_t r = 0; r < rows; r++) {
        float top = -FLT_MAX, total = 0;
        for (int64_t c = 0; c < cols; c++) top = fmaxf(top, x[r * cols + c]);
        for (int64_t c = 0; c < cols; c++) total += y[r * cols + c] = expf(x[r * cols + c] - top);
        float scale = 1 / total;
        for (int64_t c = 0; c < cols; c++) y[r * cols + c] *= scale;
    }
}

void gram(int64_t m, int64_t n, int64_t p, const double *restrict a, const double *restrict b, double *restrict g) {
#pragma omp parallel for
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            double sum = 0;
            for (int64_t k = 0; k < p; k++) sum += a[i * p + k] * b[j * p + k];
            g[i * n + j] = sum;
        }
}

void luma(int64_t h, int64_t w, const uint8_t *restrict rgb, uint8_t *restrict gray) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < h * w; i++)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
}

void lennard_jones(int64_t n, double cutoff, const double *restrict at, double *restrict force) {
#pragma omp parallel for
    for (int64_t i = 0; i < n; i++) {
        double fx = 0, fy = 0, fz = 0;
        for (int64_t j = 0; j < n; j++) {
            double dx = at[3 * i] - at[3 * j], dy = at[3 * i + 1] - at[3 * j + 1], dz = at[3 * i + 2] - at[3 * j + 2];
            double r2 = dx * dx + dy * dy + dz * dz;
            if (j != i && r2 < cutoff * cutoff) {
                double s2 = 1 / r2, s6 = s2 * s2 * s2, f = 48 * s6 * (s6 - 0.5) * s2;
                fx += f * dx, fy += f * dy, fz += f * dz;
            }
        }
        force[3 * i] = fx, force[3 * i + 1] = fy, force[3 * i + 2] = fz;
    }
}

enum { N = 64 };

void thomas(int64_t count, const float (*restrict low)[N], const float (*restrict middle)[N],
            const float (*restrict high)[N], const float (*restrict rhs)[N], float (*restrict x)[N]) {
#pragma omp parallel for
    for (int64_t s = 0; s < count; s++) {
        float c[N], d[N];
        c[0] = high[s][0] / middle[s][0];
        d[0] = rhs[s][0] / middle[s][0];
        for (int i = 1; i < N; i++) {
            float scale = 1 / (middle[s][i] - low[s][i] * c[i - 1]);
            c[i] = high[s][i] * scale;
            d[i] = (rhs[s][i] - low[s][i] * d[i - 1]) * scale;
        }
        float last = x[s][N - 1] = d[N - 1];
        for (int i = N - 2; i >= 0; i--) last = x[s][i] = d[i] - c[i] * last;
    }
}

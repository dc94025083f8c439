/* The kernels of this folder as a careful C programmer writes them without intrinsics. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const float WEIGHT[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

static inline __attribute__((always_inline)) void collide(const float *const *rows, int64_t left, int64_t x,
                                                          int64_t right, int is_solid, float omega, float *restrict g,
                                                          int64_t sites) {
    float arrived[9], density = 0, ux = 0, uy = 0;
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        arrived[q] = rows[q][CX[q] > 0 ? left : CX[q] < 0 ? right : x];
        density += arrived[q];
        ux += CX[q] * arrived[q];
        uy += CY[q] * arrived[q];
    }
    ux /= density;
    uy /= density;
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        float along = 3 * (CX[q] * ux + CY[q] * uy);
        float equilibrium = WEIGHT[q] * density * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        float relaxed = arrived[q] + omega * (equilibrium - arrived[q]), bounced = arrived[OPPOSITE[q]];
        g[q * sites + x] = is_solid ? bounced : relaxed;
    }
}

void lattice_boltzmann(int64_t ny, int64_t nx, float omega, const uint8_t *restrict solid, const float *restrict f,
                       float *restrict g) {
#pragma omp parallel for
    for (int64_t y = 0; y < ny; y++) {
        const float *rows[9];
        for (int q = 0; q < 9; q++) rows[q] = f + (q * ny + (y - CY[q] + ny) % ny) * nx;
        for (int64_t x = 0; x<nx; x += nx> 1 ? nx - 1 : 1)
            collide(rows, (x + nx - 1) % nx, x, (x + 1) % nx, solid[y * nx + x], omega, g + y * nx, ny * nx);
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
        for (int64_t x = 1; x < nx - 1; x++)
            collide(rows, x - 1, x, x + 1, solid[y * nx + x], omega, g + y * nx, ny * nx);
    }
}

typedef struct {
    float re, im;
} Complex;

static inline Complex plus(Complex a, Complex b) {
    return (Complex){a.re + b.re, a.im + b.im};
}

static inline Complex minus(Complex a, Complex b) {
    return (Complex){a.re - b.re, a.im - b.im};
}

static inline Complex times(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

void fft(int64_t l, int64_t m, const Complex *restrict twiddle, const Complex *restrict x, Complex *restrict y) {
#pragma omp parallel for if (l * m > 20000)
    for (int64_t j = 0; j < l; j++) {
        const Complex w1 = twiddle[j], w2 = times(w1, w1), w3 = times(w1, w2);
        const Complex *from = x + j * m;
        Complex *to = y + 4 * j * m;
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
        for (int64_t k = 0; k < m; k++) {
            Complex a = from[k], b = from[l * m + k], c = from[2 * l * m + k], d = from[3 * l * m + k];
            Complex even_sum = plus(a, c), even_gap = minus(a, c), odd_sum = plus(b, d);
            Complex odd_gap = {b.im - d.im, d.re - b.re};
            to[k] = plus(even_sum, odd_sum);
            to[m + k] = times(w1, plus(even_gap, odd_gap));
            to[2 * m + k] = times(w2, minus(even_sum, odd_sum));
            to[3 * m + k] = times(w3, minus(even_gap, odd_gap));
        }
    }
}

int64_t conjugate_gradient(int64_t n, double shift, double tolerance, int64_t most, const double *restrict b,
                           double *restrict x) {
    const int64_t row = n + 2;
    double *restrict r = malloc(sizeof *r * n * n), *restrict q = malloc(sizeof *q * n * n);
    double *framed = calloc(row * row, sizeof *framed), *restrict p = framed + row + 1;
    double residual = 0;
#pragma omp parallel for reduction(+ : residual)
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++) {
            x[j * n + i] = 0;
            r[j * n + i] = p[j * row + i] = b[j * n + i];
            residual += b[j * n + i] * b[j * n + i];
        }
    const double goal = tolerance * tolerance * residual;
    int64_t iterations = 0;
    for (; iterations < most && residual > goal; iterations++) {
        double curvature = 0;
#pragma omp parallel for reduction(+ : curvature)
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++) {
                const double *at = p + j * row + i;
                q[j * n + i] = (4 + shift) * *at - at[-row] - at[row] - at[-1] - at[1];
                curvature += *at * q[j * n + i];
            }
        const double alpha = residual / curvature, previous = residual;
        residual = 0;
#pragma omp parallel for reduction(+ : residual)
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++) {
                x[j * n + i] += alpha * p[j * row + i];
                r[j * n + i] -= alpha * q[j * n + i];
                residual += r[j * n + i] * r[j * n + i];
            }
        const double beta = residual / previous;
#pragma omp parallel for
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++) p[j * row + i] = r[j * n + i] + beta * p[j * row + i];
    }
    free(framed);
    free(q);
    free(r);
    return iterations;
}

/* The loops run down the columns, as those of the reference BLAS do. */
void cholesky(int64_t m, int64_t width, int64_t ld, const double *restrict diagonal, double *restrict panel,
              double *restrict trailing) {
    for (int64_t j = 0; j < width; j++) {
        for (int64_t k = 0; k < j; k++)
#pragma omp simd
            for (int64_t i = 0; i < m; i++) panel[j * ld + i] -= panel[k * ld + i] * diagonal[k * ld + j];
        for (int64_t i = 0; i < m; i++) panel[j * ld + i] /= diagonal[j * ld + j];
    }
#pragma omp parallel for schedule(dynamic, 8)
    for (int64_t j = 0; j < m; j++)
        for (int64_t k = 0; k < width; k++)
            for (int64_t i = j; i < m; i++) trailing[j * ld + i] -= panel[k * ld + i] * panel[k * ld + j];
}

void wavelet(int64_t n, int64_t ndat, const double *restrict low, const double *restrict high, const double *restrict x,
             double *restrict y) {
#pragma omp parallel for
    for (int64_t j = 0; j < ndat; j++) {
        const double *line = x + j * 2 * n;
        for (int64_t i = 0; i < n; i++) {
            double smooth = 0, detail = 0;
            if (2 * i >= 7 && 2 * i + 8 < 2 * n) {
                for (int l = 0; l < 16; l++) {
                    smooth += low[l] * line[2 * i + l - 7];
                    detail += high[l] * line[2 * i + l - 7];
                }
            } else {
                int64_t at = (2 * i + 8 * 2 * n - 7) % (2 * n);
                for (int l = 0; l < 16; l++, at = at + 1 < 2 * n ? at + 1 : 0) {
                    smooth += low[l] * line[at];
                    detail += high[l] * line[at];
                }
            }
            y[i * ndat + j] = smooth;
            y[(n + i) * ndat + j] = detail;
        }
    }
}

static inline void lagrange(double t, double *weight) {
    weight[0] = -t * (t - 1) * (t - 2) * (1.0 / 6);
    weight[1] = (t + 1) * (t - 1) * (t - 2) * 0.5;
    weight[2] = -(t + 1) * t * (t - 2) * 0.5;
    weight[3] = (t + 1) * t * (t - 1) * (1.0 / 6);
}

static inline int64_t wrapped(int64_t i, int64_t n) {
    return i >= 0 && i < n ? i : (i % n + n) % n;
}

void advection(int64_t planes, int64_t nr, int64_t ntheta, const double *restrict shift_r,
               const double *restrict shift_theta, const double *restrict f, double *restrict moved) {
#pragma omp parallel for collapse(2)
    for (int64_t p = 0; p < planes; p++)
        for (int64_t j = 0; j < nr; j++)
            for (int64_t i = 0; i < ntheta; i++) {
                const int64_t at = (p * nr + j) * ntheta + i;
                const double r = fmin(fmax(j - shift_r[at], 0), nr - 1), theta = i - shift_theta[at];
                const int64_t row = (int64_t)floor(r), column = (int64_t)floor(theta);
                double along_r[4], along_theta[4], sum = 0;
                int64_t columns[4];
                lagrange(r - floor(r), along_r);
                lagrange(theta - floor(theta), along_theta);
                for (int b = 0; b < 4; b++) columns[b] = wrapped(column + b - 1, ntheta);
                for (int a = 0; a < 4; a++) {
                    const int64_t near = row + a - 1 < 0 ? 0 : row + a - 1 >= nr ? nr - 1 : row + a - 1;
                    const double *line = f + (p * nr + near) * ntheta;
                    for (int b = 0; b < 4; b++) sum += along_r[a] * along_theta[b] * line[columns[b]];
                }
                moved[at] = sum;
            }
}

/* The same work in plain C, on one thread. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void gemv(int64_t m, int64_t n, const double *restrict a, const double *restrict x, double *restrict y) {
    for (int64_t i = 0; i < m; i++) {
        double s = 0;
        for (int64_t j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s;
    }
}

void gemvo(int64_t m, int64_t n, const float *restrict a, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < m; i++) {
        float s = 0;
        for (int64_t j = 0; j < n; j++) s += a[i * n + j] * x[j];
        y[i] = s;
    }
}

void fir(int64_t n, int64_t t, const float *restrict h, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        float s = 0;
        for (int64_t k = 0; k < t; k++) s += h[k] * x[i + k];
        y[i] = s;
    }
}

void conv(int64_t co, int64_t ci, int64_t h, int64_t w, const float *restrict x, const float *restrict f,
          float *restrict y) {
    for (int64_t o = 0; o < co; o++)
        for (int64_t r = 0; r < h; r++) {
            float *restrict q = y + (o * h + r) * w;
            for (int64_t c = 0; c < w; c++) q[c] = 0;
            for (int64_t i = 0; i < ci; i++)
                for (int64_t c = 0; c < w; c++) {
                    float s = q[c];
                    for (int64_t u = 0; u < 3; u++)
                        for (int64_t v = 0; v < 3; v++)
                            s += x[(i * (h + 2) + r + u) * (w + 2) + c + v] * f[((o * ci + i) * 3 + u) * 3 + v];
                    q[c] = s;
                }
            for (int64_t c = 0; c < w; c++) q[c] = fmaxf(q[c], 0);
        }
}

int32_t sad(int64_t n, const uint8_t *restrict a, const uint8_t *restrict b) {
    int s = 0;
    for (int64_t i = 0; i < n; i++) s += abs(a[i] - b[i]);
    return s;
}

void cmul(int64_t n, const float *restrict a, const float *restrict b, float *restrict c) {
    for (int64_t i = 0; i < n; i++) {
        c[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        c[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}

void sobel(int64_t h, int64_t w, const uint8_t *restrict s, uint8_t *restrict d) {
    for (int64_t y = 1; y < h - 1; y++)
        for (int64_t x = 1; x < w - 1; x++) {
            const uint8_t *p = s + y * w + x;
            int gx = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1],
                gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[1 - w], v = abs(gx) + abs(gy);
            d[y * w + x] = v > 255 ? 255 : v;
        }
}

void layernorm(int64_t m, int64_t n, const float *restrict x, const float *restrict g, float *restrict y) {
    for (int64_t r = 0; r < m; r++) {
        float s = 0, v = 0;
        for (int64_t c = 0; c < n; c++) s += x[r * n + c];
        s /= n;
        for (int64_t c = 0; c < n; c++) v += (x[r * n + c] - s) * (x[r * n + c] - s);
        v = 1 / sqrtf(v / n + 1e-5f);
        for (int64_t c = 0; c < n; c++) y[r * n + c] = (x[r * n + c] - s) * v * g[c];
    }
}

void argmax(int64_t m, int64_t n, const float *restrict x, int32_t *restrict y) {
    for (int64_t r = 0; r < m; r++) {
        float b = -1e30f;
        int w = 0;
        for (int64_t c = 0; c < n; c++)
            if (x[r * n + c] > b) b = x[r * n + c], w = c;
        y[r] = w;
    }
}

void horner(int64_t n, int64_t d, const double *restrict c, const double *restrict x, double *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        double p = 0;
        for (int64_t k = 0; k < d; k++) p = p * x[i] + c[k];
        y[i] = p;
    }
}

void cov(int64_t n, int64_t d, const float *restrict x, float *restrict c) {
    for (int64_t i = 0; i < d; i++) {
        for (int64_t j = 0; j < i + 1; j++) c[i * d + j] = 0;
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < i + 1; j++) c[i * d + j] += x[k * d + i] * x[k * d + j];
    }
}

void qgemm(int64_t m, int64_t n, int64_t p, const int8_t *restrict a, const int8_t *restrict b, int32_t *restrict c) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            int s = 0;
            for (int64_t k = 0; k < p; k++) s += a[i * p + k] * b[j * p + k];
            c[i * n + j] = s;
        }
}

void resize(int64_t h, int64_t w, int64_t oh, int64_t ow, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < oh; y++)
        for (int x = 0; x < ow; x++) {
            float fy = y * ((float)(h - 1) / oh), fx = x * ((float)(w - 1) / ow);
            int iy = fy, ix = fx;
            float a = fy - iy, b = fx - ix;
            const float *p = s + iy * w;
            d[y * ow + x] = (1 - a) * ((1 - b) * p[ix] + b * p[ix + 1]) + a * ((1 - b) * p[w + ix] + b * p[w + ix + 1]);
        }
}

void hamming(int64_t m, int64_t n, const uint64_t *restrict a, const uint64_t *restrict b, int32_t *restrict d) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            int s = 0;
            for (int64_t k = 0; k < 4; k++) s += __builtin_popcountll(a[i * 4 + k] ^ b[j * 4 + k]);
            d[i * n + j] = s;
        }
}

static uint32_t hash(uint32_t x) {
    x ^= x >> 16;
    x *= 2146121005u;
    x ^= x >> 15;
    x *= 2221713035u;
    return x ^ x >> 16;
}

int64_t monte(int64_t n) {
    int64_t c = 0;
    for (int64_t i = 0; i < n; i++) {
        float x = (hash(2 * i) >> 8) * 0.000000059604645f, y = (hash(2 * i + 1) >> 8) * 0.000000059604645f;
        c += x * x + y * y < 1;
    }
    return c;
}

void collatz(int64_t n, int32_t *restrict s) {
    for (int64_t i = 0; i < n; i++) {
        uint32_t x = i + 1;
        int c = 0;
        while (x != 1) x = x % 2 ? 3 * x + 1 : x / 2, c++;
        s[i] = c;
    }
}

void pool(int64_t h, int64_t w, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < h; y++)
        for (int64_t x = 0; x < w; x++) {
            const float *p = s + 4 * y * w + 2 * x;
            d[y * w + x] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[2 * w], p[2 * w + 1]));
        }
}

void permute(int64_t a, int64_t b, int64_t c, const double *restrict s, double *restrict d) {
    for (int64_t k = 0; k < c; k++)
        for (int64_t j = 0; j < b; j++)
            for (int64_t i = 0; i < a; i++) d[(k * b + j) * a + i] = s[(i * b + j) * c + k];
}

void coulomb(int64_t g, int64_t n, const float *restrict at, float *restrict v) {
    for (int64_t y = 0; y < g; y++)
        for (int64_t x = 0; x < g; x++) {
            float s = 0;
            for (int64_t k = 0; k < n; k++) {
                float dx = x - at[4 * k], dy = y - at[4 * k + 1];
                s += at[4 * k + 3] / sqrtf(dx * dx + dy * dy + at[4 * k + 2] * at[4 * k + 2] + 1);
            }
            v[y * g + x] = s;
        }
}

void gelu(int64_t n, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        float v = x[i];
        y[i] = 0.5f * v * (1 + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
    }
}

void search(int64_t n, int64_t m, const float *restrict t, const float *restrict q, int32_t *restrict r) {
    for (int64_t i = 0; i < n; i++) {
        int lo = 0, hi = m;
        while (lo < hi) {
            int mid = (lo + hi) / 2;
            if (t[mid] < q[i])
                lo = mid + 1;
            else
                hi = mid;
        }
        r[i] = lo;
    }
}

void dft(int64_t n, const double *restrict x, double *restrict re, double *restrict im) {
    for (int k = 0; k < n; k++) {
        double a = 0, b = 0;
        for (int t = 0; t < n; t++) a += x[t] * cos(6.283185307179586 * k * t / n);
        for (int t = 0; t < n; t++) b -= x[t] * sin(6.283185307179586 * k * t / n);
        re[k] = a;
        im[k] = b;
    }
}

void floyd(int64_t n, float *d) {
    for (int64_t k = 0; k < n; k++)
        for (int64_t i = 0; i < n; i++) {
            float a = d[i * n + k];
#pragma omp simd
            for (int64_t j = 0; j < n; j++) d[i * n + j] = fminf(d[i * n + j], a + d[k * n + j]);
        }
}

void colvar(int64_t m, int64_t n, const float *restrict x, float *restrict v) {
    float s[n], q[n];
    for (int64_t c = 0; c < n; c++) s[c] = q[c] = 0;
    for (int64_t r = 0; r < m; r++)
        for (int64_t c = 0; c < n; c++) s[c] += x[r * n + c], q[c] += x[r * n + c] * x[r * n + c];
    for (int64_t c = 0; c < n; c++) v[c] = q[c] / m - s[c] * s[c] / (m * m);
}

void affine(int64_t n, const float *restrict m, const float *restrict p, float *restrict q) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t r = 0; r < 3; r++)
            q[3 * i + r] =
                m[4 * r] * p[3 * i] + m[4 * r + 1] * p[3 * i + 1] + m[4 * r + 2] * p[3 * i + 2] + m[4 * r + 3];
}

void dist(int64_t m, int64_t n, int64_t d, const float *restrict a, const float *restrict b, float *restrict r) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            float s = 0;
            for (int64_t k = 0; k < d; k++) {
                float t = a[i * d + k] - b[j * d + k];
                s += t * t;
            }
            r[i * n + j] = sqrtf(s);
        }
}

void deposit(int64_t n, int64_t g, const float *restrict x, const float *restrict q, float *restrict rho) {
    for (int64_t i = 0; i < n; i++) {
        float p = x[i] * (g - 1);
        int c = p;
        float f = p - c;
        rho[c] += q[i] * (1 - f);
        rho[c + 1] += q[i] * f;
    }
}

void scan(int64_t m, int64_t n, const float *restrict x, float *restrict y) {
    for (int64_t r = 0; r < m; r++) {
        float s = 0;
        for (int64_t c = 0; c < n; c++) y[r * n + c] = s = 0.9f * s + x[r * n + c];
    }
}

void bmm(int64_t e, int64_t n, const float *restrict a, const float *restrict b, float *restrict c) {
    for (int64_t q = 0; q < e; q++)
        for (int64_t i = 0; i < n; i++) {
            float *restrict r = c + (q * n + i) * n;
            for (int64_t j = 0; j < n; j++) r[j] = 0;
            for (int64_t k = 0; k < n; k++)
                for (int64_t j = 0; j < n; j++) r[j] += a[(q * n + i) * n + k] * b[(q * n + k) * n + j];
        }
}

void minmax(int64_t n, const float *restrict x, float *restrict r) {
    float lo = 1e30f, hi = -1e30f;
    for (int64_t i = 0; i < n; i++) lo = fminf(lo, x[i]), hi = fmaxf(hi, x[i]);
    r[0] = lo;
    r[1] = hi;
}

void lap3(int64_t n, const float *restrict u, float *restrict v) {
    int64_t s = n * n;
    for (int64_t k = 2; k < n - 2; k++)
        for (int64_t j = 2; j < n - 2; j++)
            for (int64_t i = 2; i < n - 2; i++) {
                const float *p = u + k * s + j * n + i;
                v[k * s + j * n + i] = -7.5f * p[0] + 1.333f * (p[-1] + p[1] + p[-n] + p[n] + p[-s] + p[s]) -
                                       0.083f * (p[-2] + p[2] + p[-2 * n] + p[2 * n] + p[-2 * s] + p[2 * s]);
            }
}

void blend(int64_t n, const uint8_t *restrict a, const uint8_t *restrict b, uint8_t *restrict c) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < 4; k++) {
            int w = a[4 * i + 3];
            c[4 * i + k] = (a[4 * i + k] * w + b[4 * i + k] * (255 - w) + 127) / 255;
        }
}

void attention(int64_t n, const float *restrict q, const float *restrict k, const float *restrict v,
               float *restrict o) {
    for (int64_t i = 0; i < n; i++) {
        float acc[64] = {0}, t = 0;
        for (int64_t j = 0; j < n; j++) {
            float s = 0;
            for (int64_t d = 0; d < 64; d++) s += q[i * 64 + d] * k[j * 64 + d];
            float e = expf(s * .125f);
            t += e;
            for (int64_t d = 0; d < 64; d++) acc[d] += e * v[j * 64 + d];
        }
        for (int64_t d = 0; d < 64; d++) o[i * 64 + d] = acc[d] / t;
    }
}

void spheres(int64_t h, int64_t w, int64_t n, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < h; y++)
        for (int64_t x = 0; x < w; x++) {
            float dx = (float)x / w - .5f, dy = (float)y / h - .5f, a = dx * dx + dy * dy + 1, best = 1000;
            for (int64_t k = 0; k < n; k++) {
                const float *p = s + 4 * k;
                float b = dx * p[0] + dy * p[1] + p[2] + 3,
                      c = p[0] * p[0] + p[1] * p[1] + (p[2] + 3) * (p[2] + 3) - .1f * p[3] * p[3], e = b * b - a * c;
                if (e > 0) best = fminf(best, (b - sqrtf(e)) / a);
            }
            d[y * w + x] = best;
        }
}

void blocksad(int64_t h, int64_t w, const uint8_t *restrict c, const uint8_t *restrict r, int32_t *restrict o) {
    for (int64_t y = 0; y < h; y++)
        for (int64_t x = 0; x < w; x++) {
            int s = 0;
            for (int64_t v = 0; v < 16; v++)
                for (int64_t u = 0; u < 16; u++) s += abs(c[v * 16 + u] - r[(y + v) * (w + 15) + x + u]);
            o[y * w + x] = s;
        }
}

void erode(int64_t h, int64_t w, const uint8_t *restrict s, uint8_t *restrict d) {
    for (int64_t y = 0; y < h; y++)
        for (int64_t x = 0; x < w; x++) {
            uint8_t m = 255;
            for (int64_t v = 0; v < 5; v++)
                for (int64_t u = 0; u < 5; u++) {
                    uint8_t t = s[(y + v) * (w + 4) + x + u];
                    m = t < m ? t : m;
                }
            d[y * w + x] = m;
        }
}

void dct(int64_t n, const float *restrict c, const float *restrict x, float *restrict y) {
    for (int64_t b = 0; b < n; b++) {
        float t[8][8];
        for (int64_t i = 0; i < 8; i++)
            for (int64_t j = 0; j < 8; j++) {
                float s = 0;
                for (int64_t k = 0; k < 8; k++) s += c[i * 8 + k] * x[b * 64 + k * 8 + j];
                t[i][j] = s;
            }
        for (int64_t i = 0; i < 8; i++)
            for (int64_t j = 0; j < 8; j++) {
                float s = 0;
                for (int64_t k = 0; k < 8; k++) s += t[i][k] * c[j * 8 + k];
                y[b * 64 + i * 8 + j] = s;
            }
    }
}

void lorenz(int64_t n, int64_t steps, double *restrict p) {
    for (int64_t i = 0; i < n; i++) {
        double x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2];
        for (int64_t t = 0; t < steps; t++) {
            double a = 10 * (y - x), b = x * (28 - z) - y, c = x * y - 2.5 * z;
            x += .001 * a;
            y += .001 * b;
            z += .001 * c;
        }
        p[3 * i] = x;
        p[3 * i + 1] = y;
        p[3 * i + 2] = z;
    }
}

void kepler(int64_t n, const double *restrict m, const double *restrict e, double *restrict r) {
    for (int64_t i = 0; i < n; i++) {
        double x = m[i];
        for (int64_t k = 0; k < 20; k++) {
            double d = (x - e[i] * sin(x) - m[i]) / (1 - e[i] * cos(x));
            x -= d;
            if (fabs(d) < 1e-9) break;
        }
        r[i] = x;
    }
}

void contract(int64_t a, int64_t b, const double *restrict x, const double *restrict y, double *restrict z) {
    for (int64_t i = 0; i < a; i++)
        for (int64_t j = 0; j < a; j++)
            for (int64_t k = 0; k < a; k++) {
                double *restrict r = z + ((i * a + j) * a + k) * b;
                for (int64_t l = 0; l < b; l++) r[l] = 0;
                for (int64_t m = 0; m < b; m++)
                    for (int64_t l = 0; l < b; l++) r[l] += x[(i * b + m) * a + k] * y[(m * a + j) * b + l];
            }
}

void mttkrp(int64_t n, int64_t r, const float *restrict t, const float *restrict b, const float *restrict c,
            float *restrict a) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            for (int64_t k = 0; k < n; k++)
                for (int64_t q = 0; q < r; q++) a[i * r + q] += t[(i * n + j) * n + k] * b[j * r + q] * c[k * r + q];
}

void spmm(int64_t m, int64_t nnz, int64_t d, const int32_t *restrict s, const int32_t *restrict c,
          const float *restrict v, const float *restrict x, float *restrict y) {
    (void)nnz;
    for (int64_t r = 0; r < m; r++) {
        for (int64_t j = 0; j < d; j++) y[r * d + j] = 0;
        for (int64_t k = s[r]; k < s[r + 1]; k++)
            for (int64_t j = 0; j < d; j++) y[r * d + j] += v[k] * x[c[k] * d + j];
    }
}

void lut(int64_t n, const uint8_t *restrict t, const uint8_t *restrict x, uint8_t *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = t[x[i]];
}

void rotate(int64_t h, int64_t w, const uint8_t *restrict s, uint8_t *restrict d) {
    for (int64_t x = 0; x < w; x++)
        for (int64_t y = 0; y < h; y++) d[x * h + h - 1 - y] = s[y * w + x];
}

void pairhist(int64_t n, const float *restrict p, int32_t *restrict h) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < i; j++) {
            float dx = p[i] - p[j], dy = p[n + i] - p[n + j], dz = p[2 * n + i] - p[2 * n + j];
            int b = sqrtf(dx * dx + dy * dy + dz * dz) * 30;
            if (b < 64) h[b]++;
        }
}

void binomial(int64_t n, const float *restrict s, float *restrict v) {
    for (int64_t o = 0; o < n; o++) {
        float t[65];
        for (int64_t j = 0; j < 65; j++) t[j] = fmaxf(s[o] * (1 + .01f * (int)(j - 32)) - .5f, 0);
        for (int64_t k = 64; k > 0; k--)
            for (int64_t j = 0; j < k; j++) t[j] = .499f * t[j] + .5f * t[j + 1];
        v[o] = t[0];
    }
}

static int lesser(int a, int b) {
    return a < b ? a : b;
}

void editdist(int64_t n, const uint8_t *restrict a, const uint8_t *restrict b, int32_t *restrict d) {
    for (int64_t s = 0; s < n; s++) {
        int r[33];
        for (int64_t j = 0; j < 33; j++) r[j] = j;
        for (int64_t i = 0; i < 32; i++) {
            int g = r[0];
            r[0] = i + 1;
            for (int64_t j = 0; j < 32; j++) {
                int u = r[j + 1];
                r[j + 1] = lesser(lesser(u, r[j]) + 1, g + (a[s * 32 + i] != b[j]));
                g = u;
            }
        }
        d[s] = r[32];
    }
}

void gemvt(int64_t m, int64_t n, const double *restrict a, const double *restrict x, double *restrict y) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) y[j] += a[i * n + j] * x[i];
}

void bicg(int64_t m, int64_t n, const float *restrict a, const float *restrict p, const float *restrict r,
          float *restrict s, float *restrict q) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) {
            s[j] += r[i] * a[i * n + j];
            q[i] += a[i * n + j] * p[j];
        }
}

void trsm(int64_t n, int64_t m, const double *restrict l, double *restrict b) {
    for (int64_t i = 0; i < n; i++) {
        for (int64_t k = 0; k < i; k++)
            for (int64_t j = 0; j < m; j++) b[i * m + j] -= l[i * n + k] * b[k * m + j];
        for (int64_t j = 0; j < m; j++) b[i * m + j] /= l[i * n + i] + 300;
    }
}

void nhwc(int64_t h, int64_t w, int64_t c, int64_t o, const float *restrict x, const float *restrict f,
          float *restrict y) {
    for (int64_t r = 0; r < h; r++)
        for (int64_t q = 0; q < w; q++) {
            float *restrict p = y + (r * w + q) * o;
            for (int64_t k = 0; k < o; k++) p[k] = 0;
            for (int64_t u = 0; u < 3; u++)
                for (int64_t v = 0; v < 3; v++)
                    for (int64_t i = 0; i < c; i++)
                        for (int64_t k = 0; k < o; k++)
                            p[k] += x[((r + u) * (w + 2) + q + v) * c + i] * f[((u * 3 + v) * c + i) * o + k];
        }
}

void cgemm(int64_t n, const float *restrict a, const float *restrict b, float *restrict c) {
    for (int64_t i = 0; i < n; i++) {
        float *restrict r = c + 2 * i * n;
        for (int64_t j = 0; j < 2 * n; j++) r[j] = 0;
        for (int64_t k = 0; k < n; k++) {
            float x = a[2 * (i * n + k)], y = a[2 * (i * n + k) + 1];
            const float *p = b + 2 * k * n;
            for (int64_t j = 0; j < n; j++) {
                r[2 * j] += x * p[2 * j] - y * p[2 * j + 1];
                r[2 * j + 1] += x * p[2 * j + 1] + y * p[2 * j];
            }
        }
    }
}

void autocorr(int64_t n, int64_t lags, const float *restrict x, float *restrict r) {
    for (int64_t l = 0; l < lags; l++) {
        float s = 0;
        for (int64_t i = 0; i < n; i++) s += x[i] * x[i + l];
        r[l] = s;
    }
}

void bilateral(int64_t h, int64_t w, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < h; y++)
        for (int64_t x = 0; x < w; x++) {
            float a = 0, t = 0;
#pragma GCC unroll 5
            for (int v = 0; v < 5; v++)
#pragma GCC unroll 5
                for (int u = 0; u < 5; u++) {
                    float p = s[(y + v) * (w + 4) + x + u], g = p - s[(y + 2) * (w + 4) + x + 2],
                          k = expf(-g * g * 4 - .2f * ((u - 2) * (u - 2) + (v - 2) * (v - 2)));
                    a += k * p;
                    t += k;
                }
            d[y * w + x] = a / t;
        }
}

void gamma_curve(int64_t n, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        float p = powf((x[i] + .055f) / 1.055f, 2.4f);
        y[i] = x[i] <= .04045f ? x[i] / 12.92f : p;
    }
}

void centroid(int64_t n, int64_t k, const float *restrict x, const int32_t *restrict l, float *restrict s,
              int32_t *restrict c) {
    (void)k;
    for (int64_t i = 0; i < n; i++) {
        c[l[i]]++;
        for (int64_t d = 0; d < 16; d++) s[l[i] * 16 + d] += x[i * 16 + d];
    }
}

void norms(int64_t n, const double *restrict v, double *restrict u) {
    for (int64_t i = 0; i < n; i++) {
        double s = 1 / sqrt(v[3 * i] * v[3 * i] + v[3 * i + 1] * v[3 * i + 1] + v[3 * i + 2] * v[3 * i + 2]);
        for (int64_t d = 0; d < 3; d++) u[3 * i + d] = v[3 * i + d] * s;
    }
}

void inverse(int64_t n, const float (*restrict a)[3][3], float (*restrict b)[3][3]) {
    for (int64_t e = 0; e < n; e++) {
        float c[3][3];
        for (int64_t i = 0; i < 3; i++)
            for (int64_t j = 0; j < 3; j++)
                c[i][j] = a[e][(j + 1) % 3][(i + 1) % 3] * a[e][(j + 2) % 3][(i + 2) % 3] -
                          a[e][(j + 1) % 3][(i + 2) % 3] * a[e][(j + 2) % 3][(i + 1) % 3];
        float s = 1 / (3 + a[e][0][0] * c[0][0] + a[e][0][1] * c[1][0] + a[e][0][2] * c[2][0]);
        for (int64_t i = 0; i < 3; i++)
            for (int64_t j = 0; j < 3; j++) b[e][i][j] = c[i][j] * s;
    }
}

void viterbi(int64_t n, const float *restrict p, const float *restrict t, float *restrict q, int32_t *restrict from) {
    for (int64_t j = 0; j < n; j++) q[j] = -1e30f, from[j] = 0;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++) {
            float v = p[i] + t[i * n + j];
            int up = v > q[j];
            from[j] = up ? i : from[j];
            q[j] = up ? v : q[j];
        }
}

static uint8_t byte(int v) {
    return v < 0 ? 0 : v > 255 ? 255 : v;
}

void yuv(int64_t h, int64_t w, const uint8_t *restrict y, const uint8_t *restrict u, const uint8_t *restrict v,
         uint8_t *restrict o) {
    for (int64_t r = 0; r < 2 * h; r++)
        for (int64_t c = 0; c < w; c++)
            for (int64_t k = 0; k < 2; k++) {
                int64_t p = r * 2 * w + 2 * c + k;
                int l = 74 * (y[p] - 16), d = u[r / 2 * w + c] - 128, e = v[r / 2 * w + c] - 128;
                o[3 * p] = byte((l + 102 * e) >> 6);
                o[3 * p + 1] = byte((l - 25 * d - 52 * e) >> 6);
                o[3 * p + 2] = byte((l + 129 * d) >> 6);
            }
}

void upsample(int64_t h, int64_t w, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < 2 * h; y++)
        for (int64_t x = 0; x < w; x++) d[y * 2 * w + 2 * x] = d[y * 2 * w + 2 * x + 1] = s[y / 2 * w + x];
}

void redblack(int64_t n, const double *restrict f, double *restrict u) {
    for (int64_t c = 0; c < 2; c++)
        for (int64_t j = 1; j < n - 1; j++)
            for (int64_t i = 1 + (j + c) % 2; i < n - 1; i += 2)
                u[j * n + i] = 0.25 * (u[j * n + i - 1] + u[j * n + i + 1] + u[(j - 1) * n + i] + u[(j + 1) * n + i] -
                                       f[j * n + i]);
}

void neighbours(int64_t n, int64_t m, const float *restrict x, const int32_t *restrict l, float *restrict rho) {
    for (int64_t i = 0; i < n; i++) {
        float s = 0;
        for (int64_t k = 0; k < m; k++) {
            int64_t j = l[i * m + k];
            float dx = x[4 * i] - x[4 * j], dy = x[4 * i + 1] - x[4 * j + 1], dz = x[4 * i + 2] - x[4 * j + 2],
                  q = fmaxf(1 - (dx * dx + dy * dy + dz * dz), 0);
            s += x[4 * j + 3] * q * q * q;
        }
        rho[i] = s;
    }
}

void rbf(int64_t m, int64_t n, int64_t d, const double *restrict a, const double *restrict b, const double *restrict w,
         double *restrict y) {
    for (int64_t i = 0; i < m; i++) {
        double t = 0;
        for (int64_t j = 0; j < n; j++) {
            double s = 0;
            for (int64_t k = 0; k < d; k++) s += (a[i * d + k] - b[j * d + k]) * (a[i * d + k] - b[j * d + k]);
            t += w[j] * exp(-s);
        }
        y[i] = t;
    }
}

void logistic(int64_t m, int64_t d, const float *restrict x, const float *restrict t, const float *restrict w,
              float *restrict g) {
    for (int64_t i = 0; i < m; i++) {
        float z = 0;
        for (int64_t k = 0; k < d; k++) z += x[i * d + k] * w[k];
        float e = 1 / (1 + expf(-0.01f * z)) - t[i];
        for (int64_t k = 0; k < d; k++) g[k] += e * x[i * d + k];
    }
}

void depthwise(int64_t h, int64_t w, int64_t c, const float *restrict x, const float *restrict f, float *restrict y) {
    for (int64_t r = 0; r < h; r++)
        for (int64_t q = 0; q < w; q++)
            for (int64_t k = 0; k < c; k++) {
                float s = 0;
                for (int64_t u = 0; u < 3; u++)
                    for (int64_t v = 0; v < 3; v++)
                        s += x[((2 * r + u) * (2 * w + 1) + 2 * q + v) * c + k] * f[(u * 3 + v) * c + k];
                y[(r * w + q) * c + k] = s;
            }
}

void decimate(int64_t n, const float *restrict h, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        float s = 0;
        for (int64_t k = 0; k < 24; k++) s += h[k] * x[4 * i + k];
        y[i] = s;
    }
}

void legendre(int64_t n, int64_t l, const double *restrict x, const double *restrict w, double *restrict c) {
    for (int64_t i = 0; i < n; i++) {
        double p = 1, q = 0;
        for (int64_t k = 0; k < l; k++) {
            c[k] += w[i] * p;
            double r = ((2 * k + 1) * x[i] * p - k * q) / (k + 1);
            q = p;
            p = r;
        }
    }
}

void fnv(int64_t n, int64_t m, const uint8_t *restrict s, uint32_t *restrict h) {
    for (int64_t i = 0; i < n; i++) {
        uint32_t v = 2166136261u;
        for (int64_t k = 0; k < m; k++) v = (v ^ s[i * m + k]) * 16777619;
        h[i] = v;
    }
}

static float middle(float a, float b, float c) {
    return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}

void median(int64_t h, int64_t w, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < h; y++)
        for (int64_t x = 0; x < w; x++) {
            float lo = -1e30f, hi = 1e30f, m[3];
            for (int64_t v = 0; v < 3; v++) {
                const float *p = s + (y + v) * (w + 2) + x;
                lo = fmaxf(lo, fminf(p[0], fminf(p[1], p[2])));
                hi = fminf(hi, fmaxf(p[0], fmaxf(p[1], p[2])));
                m[v] = middle(p[0], p[1], p[2]);
            }
            d[y * w + x] = middle(lo, hi, middle(m[0], m[1], m[2]));
        }
}

void curl(int64_t n, const double *restrict v, double *restrict c) {
    int64_t s = n * n * n;
    for (int64_t k = 0; k < n; k++)
        for (int64_t j = 0; j < n; j++) {
            const double *a = v + s + (k * n + j) * n, *b = v + (k * n + (j + 1) % n) * n,
                         *d = v + (k * n + (j + n - 1) % n) * n, *e = v + 2 * s + ((k + 1) % n * n + j) * n,
                         *f = v + 2 * s + ((k + n - 1) % n * n + j) * n;
            double *restrict o = c + (k * n + j) * n;
            for (int64_t i = 1; i < n - 1; i++) o[i] = a[i + 1] - a[i - 1] - b[i] + d[i] + e[i] - f[i];
            for (int64_t i = 0; i<n; i += n> 1 ? n - 1 : 1)
                o[i] = a[(i + 1) % n] - a[(i + n - 1) % n] - b[i] + d[i] + e[i] - f[i];
        }
}

void lu(int64_t n, double *restrict a) {
    for (int64_t k = 0; k < n; k++)
        for (int64_t i = k + 1; i < n; i++) {
            double m = a[i * n + k] /= a[k * n + k];
            for (int64_t j = k + 1; j < n; j++) a[i * n + j] -= m * a[k * n + j];
        }
}

void cumsum(int64_t m, int64_t n, int32_t *restrict a) {
    for (int64_t i = 1; i < m; i++)
        for (int64_t j = 0; j < n; j++) a[i * n + j] ^= a[(i - 1) * n + j];
}

void outer(int64_t m, int64_t n, const float *restrict x, const float *restrict y, float *restrict a) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < n; j++) a[i * n + j] += x[i] * y[j];
}

void padconv(int64_t h, int64_t w, const float *restrict f, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < h; y++) {
        for (int64_t x = 0; x < w; x++) d[y * w + x] = 0;
        for (int64_t v = -3; v < 4; v++)
            if (y + v >= 0 && y + v < h)
                for (int64_t u = -3; u < 4; u++)
                    for (int64_t x = u < 0 ? -u : 0; x < (u > 0 ? w - u : w); x++)
                        d[y * w + x] += f[(v + 3) * 7 + u + 3] * s[(y + v) * w + x + u];
    }
}

void radon(int64_t n, int64_t m, const float *restrict c, const float *restrict s, const float *restrict p,
           float *restrict g) {
    for (int64_t y = 0; y < n; y++) {
        for (int64_t x = 0; x < n; x++) g[y * n + x] = 0;
        for (int64_t a = 0; a < m; a++)
            for (int x = 0; x < n; x++) {
                float r = x * c[a] + y * s[a];
                int i = r;
                float f = r - i;
                const float *q = p + a * 4 * n;
                g[y * n + x] += (1 - f) * q[i] + f * q[i + 1];
            }
    }
}

void mm3(int64_t n, const float (*restrict a)[3][3], const float (*restrict b)[3][3], float (*restrict c)[3][3]) {
    for (int64_t e = 0; e < n; e++)
        for (int64_t i = 0; i < 3; i++)
            for (int64_t j = 0; j < 3; j++) {
                float s = 0;
                for (int64_t k = 0; k < 3; k++) s += a[e][i][k] * b[e][k][j];
                c[e][i][j] = s;
            }
}

void mm4(int64_t n, const double (*restrict a)[4][4], const double (*restrict b)[4][4], double (*restrict c)[4][4]) {
    for (int64_t e = 0; e < n; e++)
        for (int64_t i = 0; i < 4; i++)
            for (int64_t j = 0; j < 4; j++) {
                double s = 0;
                for (int64_t k = 0; k < 4; k++) s += a[e][i][k] * b[e][k][j];
                c[e][i][j] = s;
            }
}

void mm8(int64_t n, const double (*restrict a)[8][8], const double (*restrict b)[8][8], double (*restrict c)[8][8]) {
    for (int64_t e = 0; e < n; e++)
        for (int64_t i = 0; i < 8; i++)
            for (int64_t j = 0; j < 8; j++) {
                double s = 0;
                for (int64_t k = 0; k < 8; k++) s += a[e][i][k] * b[e][k][j];
                c[e][i][j] = s;
            }
}

void mm12(int64_t n, const float (*restrict a)[12][12], const float (*restrict b)[12][12],
          float (*restrict c)[12][12]) {
    for (int64_t e = 0; e < n; e++)
        for (int64_t i = 0; i < 12; i++)
            for (int64_t j = 0; j < 12; j++) {
                float s = 0;
                for (int64_t k = 0; k < 12; k++) s += a[e][i][k] * b[e][k][j];
                c[e][i][j] = s;
            }
}

void ell(int64_t n, int64_t w, const int32_t *restrict c, const double *restrict v, const double *restrict x,
         double *restrict y) {
    for (int64_t r = 0; r < n; r++) {
        double s = 0;
        for (int64_t k = 0; k < w; k++) s += v[k * n + r] * x[c[k * n + r]];
        y[r] = s;
    }
}

void binned(int64_t n, const float *restrict x, const float *restrict w, float *restrict h) {
    for (int64_t i = 0; i < n; i++) {
        int b = x[i] * 100;
        h[b < 0 ? 0 : b > 99 ? 99 : b] += w[i];
    }
}

void cosine(int64_t n, int64_t d, const float *restrict x, const float *restrict q, float *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        float s = 0, t = 0;
        for (int64_t k = 0; k < d; k++) s += x[i * d + k] * q[k], t += x[i * d + k] * x[i * d + k];
        y[i] = s / sqrtf(t);
    }
}

void box27(int64_t n, const float *restrict w, const float *restrict u, float *restrict v) {
    for (int64_t k = 0; k < n; k++)
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++) {
                float s = 0;
#pragma GCC unroll 3
                for (int64_t a = 0; a < 3; a++)
#pragma GCC unroll 3
                    for (int64_t b = 0; b < 3; b++)
                        for (int64_t c = 0; c < 3; c++)
                            s += w[a * 9 + b * 3 + c] * u[((k + a) * (n + 2) + j + b) * (n + 2) + i + c];
                v[(k * n + j) * n + i] = s;
            }
}

int64_t matches(int64_t n, int64_t m, const uint8_t *restrict t, const uint8_t *restrict p) {
    int64_t c = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t k = 0;
        while (k < m && t[i + k] == p[k]) k++;
        c += k == m;
    }
    return c;
}

void packbits(int64_t n, const float *restrict x, uint8_t *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        int b = 0;
        for (int64_t k = 0; k < 8; k++) b |= (x[8 * i + k] > 0.5f) << k;
        y[i] = b;
    }
}

void rolling(int64_t n, int64_t w, const double *restrict x, double *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        double m = -1e300;
        for (int64_t k = 0; k < w; k++) m = fmax(m, x[i + k]);
        y[i] = m;
    }
}

void igemm(int64_t n, const int16_t *restrict a, const int16_t *restrict b, int32_t *restrict c) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void closure(int64_t n, const uint8_t *restrict a, uint8_t *restrict c) {
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) c[i * n + j] = 0;
        for (int64_t k = 0; k < n; k++)
            for (int64_t j = 0; j < n; j++) c[i * n + j] |= a[i * n + k] & a[k * n + j];
    }
}

void planar(int64_t h, int64_t w, const uint8_t *restrict s, float *restrict d) {
    for (int64_t c = 0; c < 3; c++)
        for (int64_t p = 0; p < h * w; p++) d[c * h * w + p] = (s[3 * p + c] - 128.f) * .02f;
}

void axis(int64_t a, int64_t b, int64_t c, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < a; i++)
        for (int64_t j = 0; j < b; j++) {
            float s = 0;
            for (int64_t k = 0; k < c; k++) s += x[(i * b + j) * c + k] * x[(i * b + j) * c + k];
            y[j] += s;
        }
}

void haar(int64_t h, int64_t w, const float *restrict s, float *restrict d) {
    for (int64_t y = 0; y < h; y++)
#pragma omp simd
        for (int64_t x = 0; x < w; x++) {
            const float *p = s + 4 * y * w + 2 * x;
            float a = p[0], b = p[1], c = p[2 * w], e = p[2 * w + 1];
            int64_t o = y * w + x, n = h * w;
            d[o] = a + b + c + e;
            d[n + o] = a - b + c - e;
            d[2 * n + o] = a + b - c - e;
            d[3 * n + o] = a - b - c + e;
        }
}

void symmetric(int64_t n, const double *restrict a, double *restrict b) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++) b[i * n + j] = .5 * (a[i * n + j] + a[j * n + i]);
}

double energy(int64_t n, const double *restrict p, const double *restrict q) {
    double e = 0;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = i + 1; j < n; j++) {
            double dx = p[i] - p[j], dy = p[n + i] - p[n + j], dz = p[2 * n + i] - p[2 * n + j];
            e += q[i] * q[j] / sqrt(dx * dx + dy * dy + dz * dz);
        }
    return e;
}

void paths_mc(int64_t n, int64_t steps, float *restrict v) {
    for (int64_t i = 0; i < n; i++) {
        uint32_t r = (uint32_t)i * 2654435761u + 1;
        float s = 100;
        for (int64_t t = 0; t < steps; t++) {
            r ^= r << 13;
            r ^= r >> 17;
            r ^= r << 5;
            s *= expf(.02f * ((r >> 8) / 16777216.f - .5f));
        }
        v[i] = fmaxf(s - 100, 0);
    }
}

void modpow(int64_t n, const uint32_t *restrict x, uint32_t *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        uint32_t r = 1, b = x[i] % 65521;
#pragma GCC unroll 16
        for (int64_t k = 0; k < 16; k++) r = r * b % 65521, b = b * b % 65521;
        y[i] = r;
    }
}

void trmv(int64_t n, const double *restrict a, const double *restrict x, double *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        double s = 0;
        for (int64_t j = 0; j < i + 1; j++) s += a[i * n + j] * x[j];
        y[i] = s;
    }
}

void mlp(int64_t n, const float *restrict x, const float *restrict w, const float *restrict v, float *restrict y) {
    for (int64_t i = 0; i < n; i++) {
        float o = 0;
        for (int64_t h = 0; h < 32; h++) {
            float s = 0;
            for (int64_t k = 0; k < 16; k++) s += w[h * 16 + k] * x[i * 16 + k];
            o += v[h] * fmaxf(s - 4, 0);
        }
        y[i] = o;
    }
}

void warp(int64_t n, const uint8_t *restrict s, uint8_t *restrict d) {
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            int u = (int)(.75f * x + .5f * y) - 100, v = (int)(.75f * y - .5f * x) + 100;
            d[y * n + x] = u >= 0 && u < n && v >= 0 && v < n ? s[v * n + u] : 0;
        }
}

void rank(int64_t n, const float *restrict x, int32_t *restrict r) {
    for (int i = 0; i < n; i++) {
        int c = 0;
        for (int j = 0; j < n; j++) c += (x[j] < x[i]) | ((x[j] == x[i]) & (j < i));
        r[i] = c;
    }
}

int64_t compact(int64_t n, const float *restrict x, float *restrict y) {
    int64_t c = 0;
    for (int64_t i = 0; i < n; i++)
        if (x[i] > 0.9f) y[c++] = x[i];
    return c;
}

int64_t argmin(int64_t n, const float *restrict x) {
    float b = 1e30f;
    int64_t at = 0;
    for (int64_t i = 0; i < n; i++)
        if (x[i] < b) b = x[i], at = i;
    return at;
}

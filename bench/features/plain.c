/* The same work in plain C, on one thread. */
#include <math.h>
#include <stdint.h>
#include <string.h>

void vectors(int64_t n, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = (x[i] * 0.25f + 0.5f) * x[i] + 1;
}

void masks(int64_t n, const float *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++)
        if (x[i] > 0.5f) y[i] = 2 * x[i];
}

typedef struct {
    float x, y, vx, vy;
} Body;

void structs(int64_t n, Body *restrict body) {
    for (int64_t i = 0; i < n; i++) {
        body[i].x += 0.01f * body[i].vx;
        body[i].y += 0.01f * body[i].vy;
    }
}

void half(int64_t n, const _Float16 *restrict x, float *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = 2 * (float)x[i] + 1;
}

static float widen(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float brain(int64_t n, const uint16_t *restrict x, const uint16_t *restrict y) {
    float sum = 0;
    for (int64_t i = 0; i < n; i++) sum += widen(x[i]) * widen(y[i]);
    return sum;
}

void strides(int64_t n, int64_t rows, int64_t ld, const double *restrict x, double *restrict y) {
    (void)n;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < 45; j++) y[i * ld + j] += 0.5 * x[i * ld + j];
}

void columns(int64_t n, int64_t rows, int64_t cols, const float *restrict x, float *restrict y) {
    (void)n;
    for (int64_t i = 0; i < rows; i++) y[i] = 0;
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) y[i] += x[j * rows + i];
}

int64_t sum(int64_t n, const int64_t *restrict x) {
    int64_t r = 0;
    for (int64_t i = 0; i < n; i++) r += x[i];
    return r;
}

double product(int64_t n, const double *restrict x) {
    double r = 1;
    for (int64_t i = 0; i < n; i++) r *= x[i];
    return r;
}

double least(int64_t n, const double *restrict x) {
    double r = 1e300;
    for (int64_t i = 0; i < n; i++) r = fmin(r, x[i]);
    return r;
}

int16_t greatest(int64_t n, const int16_t *restrict x) {
    int16_t r = 0;
    for (int64_t i = 0; i < n; i++) r = x[i] > r ? x[i] : r;
    return r;
}

uint32_t all_bits(int64_t n, const uint32_t *restrict x) {
    uint32_t r = 255;
    for (int64_t i = 0; i < n; i++) r &= x[i];
    return r;
}

uint8_t any_bits(int64_t n, const uint8_t *restrict x) {
    uint8_t r = 0;
    for (int64_t i = 0; i < n; i++) r |= x[i];
    return r;
}

uint64_t parity(int64_t n, const uint64_t *restrict x) {
    uint64_t r = 0;
    for (int64_t i = 0; i < n; i++) r ^= x[i];
    return r;
}

int64_t count(int64_t n, const float *restrict x) {
    int64_t r = 0;
    for (int64_t i = 0; i < n; i++) r += x[i] > 0.5f;
    return r;
}

void quantize(int64_t n, const float *restrict x, int16_t *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = (int16_t)fminf(fmaxf(x[i] * 40000, -32768), 32767);
}

void gather(int64_t n, const int32_t *restrict at, const double *restrict x, double *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = 2 * x[at[i]];
}

void reverse(int64_t n, const uint16_t *restrict x, uint16_t *restrict y) {
    for (int64_t i = 0; i < n; i++) y[i] = x[n - 1 - i];
}

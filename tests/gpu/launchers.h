/* What the kernels of launchers.kdl should give. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { N = 40000, STEPS = 21 };

static inline void fill(uint32_t *x, uint32_t seed) {
    for (uint32_t i = 0; i < N; i++) x[i] = (i + seed) * 2654435761U >> 7;
}

/* The result of the last of `calls` calls on what `fill` gives. */
static inline uint32_t smoothed(uint32_t seed, int calls) {
    uint32_t x[N], sum = 0;
    fill(x, seed);
    for (int step = 0; step < calls * STEPS; step++) {
        uint32_t left = x[0];
        for (int i = 1; i < N - 1; i++) {
            uint32_t old = x[i];
            x[i] = left + 2 * old + x[i + 1];
            left = old;
        }
    }
    for (int i = 0; i < N; i++) sum += x[i];
    return sum;
}

static inline void expect_folded(const uint32_t *x, const uint32_t *y, int rows) {
    for (int i = 0; i < rows; i++) {
        uint32_t sum = 0;
        for (int k = 0; k < 8; k++) sum += x[8 * i + k];
        EXPECT(y[i] == sum);
    }
}

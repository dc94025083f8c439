/* Calls the kernels of huge.kdl on more than 2^32 bytes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void ramp(int64_t n, uint8_t *y);
void row_sums(int64_t rows, int64_t cols, const uint8_t *a, uint64_t *sums);
void pick(int64_t n, int64_t m, const uint8_t *x, const int64_t *at, uint8_t *y);

enum { ROWS = 65537, COLS = 65539, PICKS = 67 };

static uint8_t expected(int64_t i) {
    return (uint8_t)((i >> 24) + i);
}

static int fail(const char *what, int64_t place) {
    printf("%s is wrong at %lld\n", what, (long long)place);
    return 1;
}

static int check(uint8_t *bytes, int64_t n) {
    static uint64_t sums[ROWS];
    int64_t at[PICKS];
    uint8_t picked[PICKS];
    for (int64_t k = 0; k < PICKS; k++) at[k] = (n - 1) / (PICKS - 1) * k;
    ramp(n, bytes);
    row_sums(ROWS, COLS, bytes, sums);
    pick(n, PICKS, bytes, at, picked);
    for (int64_t row = 0; row < ROWS; row++) {
        uint64_t sum = 0;
        for (int64_t i = row * COLS; i < (row + 1) * COLS; i++) {
            if (bytes[i] != expected(i)) return fail("ramp", i);
            sum += bytes[i];
        }
        if (sums[row] != sum) return fail("row_sums", row);
    }
    for (int k = 0; k < PICKS; k++)
        if (picked[k] != expected(at[k])) return fail("pick", k);
    return 0;
}

int main(void) {
    int64_t n = (int64_t)ROWS * COLS;
    uint8_t *bytes = malloc((size_t)n);
    int status = bytes ? check(bytes, n) : 77;
    free(bytes);
    return status;
}

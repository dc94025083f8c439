/* c_caller LANES: calls the kernels of c_target.kdl, whose failure and allocation hooks it supplies. */
#include <assert.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void names(int64_t, int32_t, int32_t, int32_t, int32_t, float, int32_t, int32_t, int32_t, int32_t, int32_t *);
void numbers(int32_t a, int32_t b, int32_t c, uint8_t small, int64_t count, int64_t *i, double *f);
int32_t promised(int64_t n, const float *x, float *y);
int64_t width(int64_t n);
void buffered(int64_t n, float *x);
int64_t threads(int64_t n, const int32_t *x, int32_t *bins, int32_t *steps);

enum { LARGE = 100003 };

static const char *failure;
static _Atomic int allocations_left = INT32_MAX, live_blocks;

void test_fail(const char *reason) {
    failure = reason;
}

void *test_allocate(size_t bytes) {
    if (allocations_left-- <= 0) return NULL;
    live_blocks++;
    return malloc(bytes);
}

void test_free(void *block) {
    live_blocks--;
    free(block);
}

static bool failed_with(const char *words) {
    bool matches = failure && strstr(failure, words);
    failure = NULL;
    return matches;
}

static void test_spelling(void) {
    int32_t sums[2];
    names(2, 1, 2, 3, 4, 25, 6, 7, 1000, 8, sums);
    assert(sums[0] == 44 && sums[1] == 54);
    int64_t i[8];
    double f[4];
    numbers(100, 10, 3, 200, 40, i, f);
    const int64_t expected[] = {93, 33, 100, 72, INT64_C(1) << 40, INT64_MIN, INT64_C(4000000000000000000), 0};
    assert(memcmp(i, expected, sizeof i) == 0);
    assert(f[0] == 0.1F && f[1] == 0.1 && f[2] == 0 && signbit(f[2]) && f[3] == -INFINITY);
}

static void test_entry_checks(int64_t lanes) {
    alignas(32) float x[16] = {1, 2};
    assert(promised(2, x, x + 2) == 7 && x[3] == 2 && !failure);
    assert(promised(0, x, x) == 7 && !failure);
    assert(promised(-2, x, x + 8) == 0 && failed_with("negative"));
    assert(promised(3, x, x + 8) == 0 && failed_with("n % 2 == 0"));
    assert(promised(2, x + 4, x + 8) == 0 && failed_with("x is not aligned to 32"));
    assert(promised(2, x, x + 1) == 0 && failed_with("x and y overlap"));
    assert(promised(2, x + 8, x + 7) == 0 && failed_with("x and y overlap"));
    assert(x[1] == 2 && x[8] == 0);
    assert(width(lanes) == lanes && !failure);
    assert(width(lanes / 2) == 0 && failed_with("lanes"));
}

static void test_work_buffers(void) {
    static float x[LARGE];
    for (int allowed = 0; allowed < 2; allowed++) {
        allocations_left = allowed;
        buffered(LARGE, x);
        assert(failed_with("no memory") && live_blocks == 0 && x[0] == 0);
    }
    allocations_left = INT32_MAX;
    buffered(LARGE, x);
    buffered(3, x);
    assert(!failure && live_blocks == 0 && x[0] == 3 && x[LARGE - 1] == 1);
}

static void test_threads(int64_t n) {
    int32_t *x = calloc(n, sizeof *x), *steps = calloc(n, sizeof *steps), bins[4] = {0};
    int64_t sum = 0;
    for (int64_t i = 0; i < n; i++) sum += x[i] = (int32_t)(i % 100);
    assert(threads(n, x, bins, steps) == sum && bins[0] == (n + 3) / 4 && bins[3] == n / 4);
    for (int64_t i = 0; i < n; i++) assert(steps[i] == (int32_t)ceil(sqrt(x[i])));
    free(x);
    free(steps);
}

int main(int argc, char **argv) {
    assert(argc == 2);
    /* Each of the caller's own threads must get the whole answer, and they race to make the first call. */
#pragma omp parallel num_threads(2)
    {
        test_threads(5);
        test_threads(LARGE);
    }
    test_threads(LARGE);
    test_spelling();
    test_entry_checks(strtol(argv[1], NULL, 10));
    test_work_buffers();
    return EXIT_SUCCESS;
}

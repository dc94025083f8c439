/* The entry points of jacobi and heat3d, around a peer's `advance`. Define RANK as 2 or 3, which chooses the kernel. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if RANK == 2
typedef float Real;
#else
typedef double Real;
#endif

/* `shape` has the contiguous extent first. `spare` has room for two grids. */
static void advance(const int64_t *shape, int64_t steps, const Real *weights, Real *grid, Real *spare, size_t bytes);

/* The spare memory outlives the call, so that no timed run pays for page faults. */
static void run(const int64_t *shape, int64_t steps, const Real *weights, Real *grid) {
    static Real *spare;
    size_t bytes = (size_t)(shape[0] * shape[1] * shape[2]) * sizeof *grid;
    if (!spare && posix_memalign((void **)&spare, 64, 2 * bytes) != 0) abort();
    advance(shape, steps, weights, grid, spare, bytes);
}

#if RANK == 2
void jacobi(int64_t nj, int64_t ni, int64_t steps, const float *w, float *a) {
    run((const int64_t[]){ni, nj, 1}, steps, w, a);
}
#else
void heat3d(int64_t nk, int64_t nj, int64_t ni, int64_t steps, double c, double *u) {
    run((const int64_t[]){ni, nj, nk}, steps, (const double[]){1 - 6 * c, c}, u);
}
#endif

#ifdef STEPS
/* For a peer that makes STEPS steps from one grid into the interior of another. */
static void sweep(const int64_t *shape, const Real *weights, Real *from, Real *to);

static void advance(const int64_t *shape, int64_t steps, const Real *weights, Real *grid, Real *spare, size_t bytes) {
    Real *grids[] = {grid, memcpy(spare, grid, bytes)};
    if (steps % STEPS) abort();
    for (int64_t pass = 0; pass < steps / STEPS; pass++) sweep(shape, weights, grids[pass % 2], grids[1 - pass % 2]);
    if (steps / STEPS % 2) memcpy(grid, spare, bytes);
}
#endif

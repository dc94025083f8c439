/* Five-point Jacobi relaxation on a grid of MPI ranks. The kernel is ../jacobi.kdl. */
#include "jacobi.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "Usage: mpirun -n RANKS stencil [-n X Y] [-i STEPS] [-d DX DY] [--validate]\n"
                            "  -n X Y      the points in a row, and the rows, of the whole grid (4096 4096)\n"
                            "  -i STEPS    the number of steps (100)\n"
                            "  -d DX DY    the ranks along X and along Y (as square a grid as possible)\n"
                            "  --validate  compare the result with a serial loop\n";
static const float weights[5] = {0.15F, 0.35F, 0.17F, 0.16F, 0.17F};

typedef struct {
    int nx, ny, steps;
    int ranks[2]; /* along Y and X, which is the order of the kernel's subscripts; 0 leaves the choice to MPI */
    bool validates;
} Options;

static void must(int status) {
    char text[MPI_MAX_ERROR_STRING];
    int length;
    if (status == MPI_SUCCESS) return;
    MPI_Error_string(status, text, &length);
    fprintf(stderr, "stencil: %s\n", text);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static bool read_number(char ***words, int least, int *number) {
    const char *text = *++*words;
    char *end;
    errno = 0;
    long value = text ? strtol(text, &end, 10) : 0;
    *number = (int)value;
    return text && !errno && end != text && !*end && value >= least && value <= INT_MAX;
}

static bool read_option(char ***words, Options *options) {
    const char *name = **words;
    if (strcmp(name, "-n") == 0) return read_number(words, 1, &options->nx) && read_number(words, 1, &options->ny);
    if (strcmp(name, "-i") == 0) return read_number(words, 0, &options->steps);
    if (strcmp(name, "-d") == 0)
        return read_number(words, 1, &options->ranks[1]) && read_number(words, 1, &options->ranks[0]);
    options->validates = true;
    return strcmp(name, "--validate") == 0;
}

/* NULL, or what is wrong. */
static const char *read_options(char **words, int rank_count, Options *options) {
    *options = (Options){.nx = 4096, .ny = 4096, .steps = 100};
    while (*++words)
        if (!read_option(&words, options)) return usage;
    if (options->ranks[0] && (int64_t)options->ranks[0] * options->ranks[1] != rank_count)
        return "stencil: DX times DY must be the number of ranks that mpirun starts\n";
    must(MPI_Dims_create(rank_count, 2, options->ranks));
    return NULL;
}

/* A part of the grid as it starts: noise that depends only on the place. */
static float *new_grid(const int64_t first[2], const int64_t extent[2]) {
    float *grid = calloc((size_t)(extent[0] * extent[1]) + 1, sizeof *grid);
    must(grid ? MPI_SUCCESS : MPI_ERR_NO_MEM);
    for (int64_t j = 0; j < extent[0]; j++)
        for (int64_t i = 0; i < extent[1]; i++) {
            uint32_t noise = (uint32_t)(first[0] + j) * 2654435761U ^ (uint32_t)(first[1] + i) * 2246822519U;
            grid[j * extent[1] + i] = (float)(noise >> 8) / (1 << 24);
        }
    return grid;
}

static void step_serially(const Options *options, const float *old, float *new) {
    const int64_t nx = options->nx;
    for (int64_t j = 1; j < options->ny - 1; j++)
        for (int64_t at = j * nx + 1; at < (j + 1) * nx - 1; at++)
            new[at] = weights[0] * old[at - 1] + weights[1] * old[at] + weights[2] * old[at + 1] +
                      weights[3] * old[at - nx] + weights[4] * old[at + nx];
}

/* Values are below 1 and the weights add up to 1, so fused multiply-adds may move a result by a few ULP in each step.
 */
static bool matches_serial_loop(const Options *options, const float *result) {
    const int64_t origin[2] = {0, 0}, size[2] = {options->ny, options->nx};
    float *grids[2] = {new_grid(origin, size), new_grid(origin, size)}, worst = 0;
    for (int step = 0; step < options->steps; step++) step_serially(options, grids[step % 2], grids[1 - step % 2]);
    for (int64_t at = 0; at < size[0] * size[1]; at++) {
        float difference = fabsf(result[at] - grids[options->steps % 2][at]);
        if (difference > worst || isnan(difference)) worst = difference;
    }
    bool matches = worst <= 4 * FLT_EPSILON * (float)options->steps;
    printf("validation %s: the largest difference is %g\n", matches ? "passed" : "FAILED", worst);
    free(grids[0]);
    free(grids[1]);
    return matches;
}

static bool validate(const Options *options, const float *block, bool is_root, MPI_Comm grid) {
    float *whole = is_root ? calloc((size_t)options->nx * (size_t)options->ny, sizeof *whole) : NULL;
    must(jacobi_mpi_gather_a(options->ny, options->nx, block, whole, 0, grid));
    bool matches = !is_root || matches_serial_loop(options, whole);
    free(whole);
    return matches;
}

static bool run(const Options *options) {
    MPI_Comm grid;
    int rank;
    int64_t first[2], extent[2];
    must(MPI_Cart_create(MPI_COMM_WORLD, 2, options->ranks, (const int[]){0, 0}, true, &grid));
    must(MPI_Comm_rank(grid, &rank));
    must(jacobi_mpi_block_a(options->ny, options->nx, first, extent, grid));
    float *block = new_grid(first, extent);

    must(MPI_Barrier(grid));
    double start = MPI_Wtime();
    must(jacobi_mpi(options->ny, options->nx, options->steps, weights, block, grid));
    must(MPI_Barrier(grid));
    double seconds = MPI_Wtime() - start;

    double flops = 9 * fmax(options->nx - 2, 0) * fmax(options->ny - 2, 0) * options->steps;
    if (rank == 0)
        printf("%d x %d points, %d steps, %d x %d ranks: %.4f s, %.2f GFLOP/s\n", options->nx, options->ny,
               options->steps, options->ranks[1], options->ranks[0], seconds, 1e-9 * flops / seconds);
    bool is_right = !options->validates || validate(options, block, rank == 0, grid);
    free(block);
    must(MPI_Comm_free(&grid));
    return is_right;
}

int main(int argc, char **argv) {
    int rank, rank_count, threading;
    Options options;
    must(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading));
    must(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    must(MPI_Comm_size(MPI_COMM_WORLD, &rank_count));
    const char *complaint = read_options(argv, rank_count, &options);
    if (complaint && rank == 0) fputs(complaint, stderr);
    int status = complaint ? 2 : run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
    MPI_Finalize();
    return status;
}

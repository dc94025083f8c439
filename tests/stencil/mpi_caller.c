/* Calls the MPI entry points of examples/jacobi.kdl on four ranks, rightly and wrongly. */
#include "jacobi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NJ = 37, NI = 50, STEPS = 20 };

#define EXPECT(condition) expect(condition, #condition)

static const float w[5] = {0.1F, 0.3F, 0.2F, 0.15F, 0.25F};
static float whole[NJ * NI], alone[NJ * NI], block[NJ * NI];
static int rank, sends_before_failure = -1;

static void expect(bool holds, const char *text) {
    if (holds) return;
    fprintf(stderr, "rank %d: %s does not hold\n", rank, text);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* MPI's profiling interface lets a program stand in for any of its functions. */
int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request *request) {
    int status = PMPI_Isend(data, count, type, peer, tag, comm, request);
    return sends_before_failure-- == 0 ? MPI_ERR_INTERN : status;
}

static MPI_Comm new_grid(int axes, const int *sizes) {
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, axes, sizes, (const int[]){1, 1, 1}, false, &grid);
    return grid;
}

/* A receive of the caller's that would match anything must not take a halo. */
static void test_result(MPI_Comm grid, int root) {
    MPI_Request own;
    int is_done, message;
    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, grid, &own);
    for (int i = 0; i < NJ * NI; i++) whole[i] = alone[i] = (float)(i * i % 101);
    jacobi(NJ, NI, STEPS, w, alone);
    EXPECT(jacobi_mpi_scatter_a(NJ, NI, rank == root ? whole : NULL, block, root, grid) == MPI_SUCCESS);
    EXPECT(jacobi_mpi(NJ, NI, STEPS, w, block, grid) == MPI_SUCCESS);
    EXPECT(jacobi_mpi_gather_a(NJ, NI, block, rank == root ? whole : NULL, root, grid) == MPI_SUCCESS);
    for (int i = 0; i < NJ * NI && rank == root; i++) EXPECT(whole[i] == alone[i]);
    MPI_Test(&own, &is_done, MPI_STATUS_IGNORE);
    EXPECT(!is_done);
    MPI_Cancel(&own);
    MPI_Wait(&own, MPI_STATUS_IGNORE);
}

static void test_errors(MPI_Comm grid) {
    EXPECT(jacobi_mpi(NJ, NI, STEPS, w, block, MPI_COMM_NULL) == MPI_ERR_COMM);
    EXPECT(jacobi_mpi(NJ, NI, STEPS, w, block, MPI_COMM_WORLD) == MPI_ERR_TOPOLOGY);
    EXPECT(jacobi_mpi(NJ, NI, STEPS, w, block, new_grid(3, (const int[]){1, 2, 2})) == MPI_ERR_DIMS);
    EXPECT(jacobi_mpi(-1, NI, STEPS, w, block, grid) == MPI_ERR_ARG);
    EXPECT(jacobi_mpi(NJ - (rank == 2), NI, STEPS, w, block, grid) == MPI_ERR_ARG);
    EXPECT(jacobi_mpi(NJ, NI, rank, w, block, grid) == MPI_ERR_ARG);
    EXPECT(jacobi_mpi(NJ, NI, STEPS, w, rank == 1 ? NULL : block, grid) == MPI_ERR_BUFFER);
    EXPECT(jacobi_mpi_scatter_a(NJ, NI, whole, block, 4, grid) == MPI_ERR_ROOT);
    EXPECT(jacobi_mpi_gather_a(NJ, NI, block, NULL, 0, grid) == MPI_ERR_BUFFER);
    sends_before_failure = 1;
    EXPECT(jacobi_mpi(NJ, NI, STEPS, w, block, grid) == MPI_ERR_INTERN);
}

int main(int argc, char **argv) {
    int64_t first[2], extent[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm square = new_grid(2, (const int[]){2, 2});
    EXPECT(jacobi_mpi_block_a(NJ, NI, first, extent, square) == MPI_SUCCESS);
    EXPECT(first[0] == (rank < 2 ? 0 : 19) && extent[0] == (rank < 2 ? 19 : 18));
    EXPECT(first[1] == rank % 2 * 25 && extent[1] == 25);
    test_errors(square);
    test_result(square, 3);
    test_result(new_grid(1, (const int[]){4}), 0);
    return MPI_Finalize();
}

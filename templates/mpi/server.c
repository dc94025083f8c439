/* Runs the calls that client.c passes to rank 0: scatters the arrays, times the MPI entry point, and gathers. */
#include "kgen.h"
{{#variants}}
#include "{{stem}}.h"
{{/variants}}

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

{{>mpi/message.h}}

enum { PAUSE_MICROSECONDS = 200, MOST_BYTES = 1 << 30 };

static int rank;

static void must(int status) {
    char text[MPI_MAX_ERROR_STRING];
    if (status == MPI_SUCCESS) return;
    MPI_Error_string(status, text, &(int){0});
    fprintf(stderr, "rank %d: %s\n", rank, text);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void *allocate(size_t bytes, size_t alignment) {
    void *memory;
    must(posix_memalign(&memory, alignment > 64 ? alignment : 64, bytes + !bytes) ? MPI_ERR_NO_MEM : MPI_SUCCESS);
    return memory;
}

static void *allocate_block(size_t bytes, const int64_t *extents, int count) {
    for (int d = 0; d < count; d++) bytes *= (size_t)extents[d];
    return allocate(bytes, 0);
}

static void broadcast(KgenArgument *array, size_t alignment) {
    char *data = array->buffer = allocate(array->bytes, alignment);
    if (rank == 0) memcpy(data, array->data, array->bytes);
    for (size_t done = 0; done < array->bytes; done += MOST_BYTES)
        MPI_Bcast(data + done, array->bytes - done < MOST_BYTES ? array->bytes - done : MOST_BYTES, MPI_BYTE, 0,
                  MPI_COMM_WORLD);
}

/* Ranks keep their numbers, so rank 0 is the root. */
static MPI_Comm grid_of(int axes) {
    static MPI_Comm grids[3];
    static bool is_made[3];
    int sizes[] = { {{#grid}}{{size}}, {{/grid}}}, periods[3] = {0};
    if (!is_made[axes - 1]) MPI_Cart_create(MPI_COMM_WORLD, axes, sizes, periods, false, &grids[axes - 1]);
    is_made[axes - 1] = true;
    return grids[axes - 1];
}
{{#variants}}
{{#entries}}

static double serve_{{name}}(KgenArgument *arguments) {
    MPI_Comm comm = grid_of({{axes}});
    int64_t extents[KGEN_MAX_RANK];
    {{#parameters}}
    {{#is_whole}}
    broadcast(&arguments[{{p}}], {{alignment}});
    {{/is_whole}}
    {{#is_divided}}
    must({{block}}({{#sizes}}arguments[{{p}}].{{value}}, {{/sizes}}NULL, extents, comm));
    arguments[{{p}}].buffer = allocate_block({{element_bytes}}, extents, {{rank}});
    must({{scatter}}({{#sizes}}arguments[{{p}}].{{value}}, {{/sizes}}arguments[{{p}}].data, arguments[{{p}}].buffer, 0, comm));
    {{/is_divided}}
    {{/parameters}}
    MPI_Barrier(comm);
    double seconds = -MPI_Wtime();
    must({{name}}_mpi({{#parameters}}arguments[{{p}}].{{value}}, {{/parameters}}comm));
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
    {{#parameters}}
    {{#is_written}}
    must({{gather}}({{#sizes}}arguments[{{p}}].{{value}}, {{/sizes}}arguments[{{p}}].buffer, arguments[{{p}}].data, 0, comm));
    {{/is_written}}
    {{/parameters}}
    return seconds;
}
{{/entries}}
{{/variants}}

static double (*const servers[][{{kernel_count}}])(KgenArgument *) = {
    {{#variants}}
    { {{#entries}}serve_{{name}}, {{/entries}}},
    {{/variants}}
};

/* NULL at the end of the input. */
static Message *map_message(size_t *bytes) {
    char path[64];
    if (scanf("%63s", path) != 1) return NULL;
    int memory = open(path, O_RDWR);
    *bytes = (size_t)lseek(memory, 0, SEEK_END);
    Message *message = mmap(NULL, *bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (message == MAP_FAILED) perror("rank 0 must run on the machine that kgenc runs on, and cannot reach its memory");
    must(message == MAP_FAILED ? MPI_ERR_OTHER : MPI_SUCCESS);
    close(memory);
    return message;
}

/* A blocking broadcast would spin for as long as kgenc is busy. */
static void await(Message *head) {
    MPI_Request request;
    MPI_Ibcast(head, sizeof *head, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    for (int is_done; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), !is_done;) usleep(PAUSE_MICROSECONDS);
}

static void serve(Message head, Message *message) {
    size_t bytes = (size_t)head.count * sizeof(KgenArgument);
    KgenArgument *arguments = allocate(bytes, 0);
    if (message) memcpy(arguments, message->arguments, bytes);
    MPI_Bcast(arguments, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    for (int p = 0; p < head.count; p++) {
        arguments[p].data = message ? (char *)message + (size_t)arguments[p].data : NULL;
        arguments[p].buffer = NULL;
    }
#ifdef _OPENMP
    omp_set_num_threads(head.threads);
#endif
    double seconds = servers[head.variant][head.kernel](arguments);
    if (message) message->seconds = seconds;
    for (int p = 0; p < head.count; p++) free(arguments[p].buffer);
    free(arguments);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (;;) {
        size_t bytes;
        Message *message = rank == 0 ? map_message(&bytes) : NULL, head = message ? *message : (Message){.kernel = -1};
        await(&head);
        if (head.kernel < 0) return MPI_Finalize();
        serve(head, message);
        if (!message) continue;
        munmap(message, bytes);
        fputs(ANSWER, stdout);
        fflush(stdout);
    }
}

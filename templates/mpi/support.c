/* ---- Stencils on a Cartesian grid of MPI ranks ----
 *
 * A pass makes several steps. It sends what the neighbours need of the block, copies the block's rim into strips that
 * lie across its faces, and advances the block while the messages travel. That leaves the rim wrong. The strips then
 * take in the halos, make the same steps, and give the rim its right values. */

#include <limits.h>

#ifndef KGEN_MPI_DEPTH
#define KGEN_MPI_DEPTH 0 /* steps between two exchanges, the same on every rank; 0 chooses from the size of a block */
#endif

enum { KGEN_MPI_AXES = 3, KGEN_MPI_LINE = 64 };
enum { KGEN_MPI_ARRAYS = {{most_arrays}}, KGEN_MPI_DIMENSIONS = {{most_dimensions}} };

/* `high` is excluded. An axis that the stencil lacks is 0..1. */
typedef struct {
    int64_t low[KGEN_MPI_AXES], high[KGEN_MPI_AXES];
} kg_mpi_box;

/* An array, or its part within a box. Dimensions are in the order of memory, so the last is contiguous. */
typedef struct {
    size_t element_bytes;
    bool is_written, is_column_major;
    int rank;
    struct {
        int64_t low, extent;
        int axis; /* or -1 if it is not divided */
    } dimensions[KGEN_MPI_DIMENSIONS];
} kg_mpi_array;

typedef struct {
    int axes;
    kg_mpi_box grid;
    int below[KGEN_MPI_AXES], above[KGEN_MPI_AXES]; /* the halo that one step uses up */
    bool reads_corners;
    int depth, count;
    kg_mpi_array arrays[KGEN_MPI_ARRAYS]; /* the written ones first */
} kg_mpi_stencil;

typedef struct {
    MPI_Comm comm; /* a duplicate, which keeps our messages from the caller's and returns its errors */
    int size[KGEN_MPI_AXES], place[KGEN_MPI_AXES];
} kg_mpi_ranks;

/* The parts of all the arrays within a box. */
typedef struct {
    kg_mpi_box box;
    kg_mpi_box rim;              /* of a strip: what it computes for the block */
    int peer;                    /* of a message */
    size_t bytes, written_bytes; /* of all the arrays, and of the written ones */
    char *data[KGEN_MPI_ARRAYS];
    void *memory;
} kg_mpi_piece;

typedef struct {
    const kg_mpi_stencil *stencil;
    kg_mpi_ranks ranks;
    int64_t depth;
    kg_mpi_piece block, strips[2 * KGEN_MPI_AXES], *inbox, *outbox;
    MPI_Request *receiving, *sending;
    int strip_count, inbox_count, outbox_count;
    int moving; /* how many of the arrays travel: all in the first pass, and then only the written ones */
    int status; /* the first error */
} kg_mpi_run;

static int64_t kg_mpi_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t kg_mpi_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static kg_mpi_box kg_mpi_meet(kg_mpi_box a, kg_mpi_box b) {
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) {
        a.low[axis] = kg_mpi_max(a.low[axis], b.low[axis]);
        a.high[axis] = kg_mpi_min(a.high[axis], b.high[axis]);
    }
    return a;
}

static bool kg_mpi_is_empty(kg_mpi_box box) {
    return box.low[0] >= box.high[0] || box.low[1] >= box.high[1] || box.low[2] >= box.high[2];
}

static kg_mpi_array kg_mpi_part(kg_mpi_array array, kg_mpi_box box) {
    for (int d = 0; d < array.rank; d++) {
        const int axis = array.dimensions[d].axis;
        if (axis < 0) continue;
        const int64_t high = kg_mpi_min(array.dimensions[d].low + array.dimensions[d].extent, box.high[axis]);
        array.dimensions[d].low = kg_mpi_max(array.dimensions[d].low, box.low[axis]);
        array.dimensions[d].extent = kg_mpi_max(high - array.dimensions[d].low, 0);
    }
    return array;
}

/* Of the dimensions from `first` on. */
static size_t kg_mpi_bytes(const kg_mpi_array *array, int first) {
    size_t bytes = array->element_bytes;
    for (int d = first; d < array->rank; d++) bytes *= (size_t)array->dimensions[d].extent;
    return bytes;
}

/* Copies `part`, from dimension `d` on, between two arrays that both hold it. */
static void kg_mpi_copy_part(char *to, const kg_mpi_array *target, const char *from, const kg_mpi_array *source,
                             const kg_mpi_array *part, int d) {
    const size_t to_step = kg_mpi_bytes(target, d + 1), from_step = kg_mpi_bytes(source, d + 1);
    const size_t step = kg_mpi_bytes(part, d + 1), count = (size_t)part->dimensions[d].extent;
    to += (size_t)(part->dimensions[d].low - target->dimensions[d].low) * to_step;
    from += (size_t)(part->dimensions[d].low - source->dimensions[d].low) * from_step;
    if (d + 1 == KGEN_MPI_DIMENSIONS || (to_step == step && from_step == step))
        memcpy(to, from, count * step);
    else
        for (size_t i = 0; i < count; i++)
            kg_mpi_copy_part(to + i * to_step, target, from + i * from_step, source, part, d + 1);
}

/* Copies what two pieces share within `box`, of the first `count` arrays. */
static void kg_mpi_copy(const kg_mpi_run *run, kg_mpi_piece *to, const kg_mpi_piece *from, kg_mpi_box box, int count) {
    box = kg_mpi_meet(box, kg_mpi_meet(to->box, from->box));
    for (int k = 0; k < count; k++) {
        const kg_mpi_array whole = run->stencil->arrays[k], part = kg_mpi_part(whole, box);
        const kg_mpi_array target = kg_mpi_part(whole, to->box), source = kg_mpi_part(whole, from->box);
        if (kg_mpi_bytes(&part, 0)) kg_mpi_copy_part(to->data[k], &target, from->data[k], &source, &part, 0);
    }
}

/* Where the points do not divide evenly, the first ranks have one more. */
static kg_mpi_box kg_mpi_block_at(const kg_mpi_stencil *stencil, const int *size, const int *place) {
    kg_mpi_box box;
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) {
        const int64_t points = stencil->grid.high[axis] - stencil->grid.low[axis];
        const int64_t each = points / size[axis], spare = points % size[axis];
        box.low[axis] = stencil->grid.low[axis] + place[axis] * each + kg_mpi_min(place[axis], spare);
        box.high[axis] = box.low[axis] + each + (place[axis] < spare);
    }
    return box;
}

/* Reads the shape of the grid of ranks. This is not collective. */
static int kg_mpi_survey(const kg_mpi_stencil *stencil, MPI_Comm comm, kg_mpi_ranks *ranks) {
    const kg_mpi_ranks alone = {MPI_COMM_NULL, {1, 1, 1}, {0, 0, 0}};
    int kind = MPI_UNDEFINED, axes = 0, periods[KGEN_MPI_AXES];
    *ranks = alone;
    int status = comm == MPI_COMM_NULL ? MPI_ERR_COMM : MPI_Topo_test(comm, &kind);
    if (status == MPI_SUCCESS) status = kind == MPI_CART ? MPI_Cartdim_get(comm, &axes) : MPI_ERR_TOPOLOGY;
    if (status != MPI_SUCCESS) return status;
    return axes > stencil->axes ? MPI_ERR_DIMS : MPI_Cart_get(comm, axes, ranks->size, periods, ranks->place);
}

static int kg_mpi_join(const kg_mpi_stencil *stencil, MPI_Comm comm, kg_mpi_ranks *ranks) {
    int status = kg_mpi_survey(stencil, comm, ranks);
    if (status == MPI_SUCCESS) status = MPI_Comm_dup(comm, &ranks->comm);
    return status == MPI_SUCCESS ? MPI_Comm_set_errhandler(ranks->comm, MPI_ERRORS_RETURN) : status;
}

static int kg_mpi_check_extents(const kg_mpi_stencil *stencil) {
    for (int k = 0; k < stencil->count; k++)
        for (int d = 0; d < stencil->arrays[k].rank; d++)
            if (stencil->arrays[k].dimensions[d].extent < 0) return MPI_ERR_ARG;
    return MPI_SUCCESS;
}

/* Gives every rank an error if any has one, so that none is left waiting; MPI_ERR_ARG if they differ in the sizes or in
 * `value`. */
static int kg_mpi_agree(const kg_mpi_stencil *stencil, MPI_Comm comm, int64_t value, int status) {
    uint64_t hash = (uint64_t)value;
    for (int k = 0; k < stencil->count; k++)
        for (int d = 0; d < stencil->arrays[k].rank; d++) {
            hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15u + (uint64_t)stencil->arrays[k].dimensions[d].low;
            hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15u + (uint64_t)stencil->arrays[k].dimensions[d].extent;
        }
    int64_t most[3] = {status, (int64_t)hash, (int64_t)~hash};
    status = MPI_Allreduce(MPI_IN_PLACE, most, 3, MPI_INT64_T, MPI_MAX, comm);
    return status != MPI_SUCCESS ? status : most[1] != ~most[2] ? MPI_ERR_ARG : (int)most[0];
}

static void kg_mpi_note(kg_mpi_run *run, int status) {
    if (run->status == MPI_SUCCESS) run->status = status;
}

/* A pass costs a few steps for its trip through memory. Strips cost about four times the share of the halos. */
static int64_t kg_mpi_depth(const kg_mpi_run *run, int64_t steps) {
    const kg_mpi_stencil *stencil = run->stencil;
    double share = 0; /* of a block, that the halo of one step amounts to */
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) {
        const int64_t points = stencil->grid.high[axis] - stencil->grid.low[axis];
        const int size = run->ranks.size[axis], reach = stencil->below[axis] + stencil->above[axis];
        if (size > 1) share += (double)reach * (size > 2 ? size : 1) / (double)kg_mpi_max(points, 1);
    }
    if (share == 0 || steps < 1) return steps;
    int64_t most = KGEN_MPI_DEPTH > 0 ? KGEN_MPI_DEPTH : stencil->depth;
    const double trip = stencil->axes < 3 ? 4 : 1.5;
    while (KGEN_MPI_DEPTH <= 0 && most > 2 && 4 * (double)(most * (most - 1)) * share > trip) most--;
    return (steps - 1) / ((steps - 1) / most + 1) + 1;
}

/* The points that a pass needs in order to compute the box. */
static kg_mpi_box kg_mpi_widen(const kg_mpi_run *run, kg_mpi_box box) {
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) {
        if (run->ranks.size[axis] == 1) continue;
        box.low[axis] -= run->depth * run->stencil->below[axis];
        box.high[axis] += run->depth * run->stencil->above[axis];
    }
    return kg_mpi_meet(box, run->stencil->grid);
}

/* Gives memory to each array of the piece that has none. */
static void kg_mpi_allocate(kg_mpi_run *run, kg_mpi_piece *piece) {
    size_t offsets[KGEN_MPI_ARRAYS];
    for (int k = 0; k < run->stencil->count; k++) {
        const kg_mpi_array part = kg_mpi_part(run->stencil->arrays[k], piece->box);
        offsets[k] = piece->bytes;
        if (!piece->data[k])
            piece->bytes += (kg_mpi_bytes(&part, 0) + KGEN_MPI_LINE - 1) / KGEN_MPI_LINE * KGEN_MPI_LINE;
        if (part.is_written) piece->written_bytes = piece->bytes;
    }
    if (!(piece->memory = calloc(piece->bytes + 1, 1))) kg_mpi_note(run, MPI_ERR_NO_MEM);
    for (int k = 0; k < run->stencil->count && piece->memory; k++)
        if (!piece->data[k]) piece->data[k] = (char *)piece->memory + offsets[k];
}

static void kg_mpi_add_strip(kg_mpi_run *run, kg_mpi_box rim) {
    if (kg_mpi_is_empty(rim)) return;
    kg_mpi_piece *strip = &run->strips[run->strip_count++];
    strip->rim = rim;
    strip->box = kg_mpi_widen(run, rim);
    kg_mpi_allocate(run, strip);
}

/* Peels the rim off the block, face by face. */
static void kg_mpi_add_strips(kg_mpi_run *run) {
    const kg_mpi_stencil *stencil = run->stencil;
    kg_mpi_box core = run->block.box;
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) {
        kg_mpi_box rim = core;
        if (run->block.box.low[axis] > stencil->grid.low[axis]) {
            rim.high[axis] = kg_mpi_min(core.low[axis] + run->depth * stencil->below[axis], core.high[axis]);
            core.low[axis] = rim.high[axis];
            kg_mpi_add_strip(run, rim);
        }
        rim = core;
        if (run->block.box.high[axis] < stencil->grid.high[axis]) {
            rim.low[axis] = kg_mpi_max(core.high[axis] - run->depth * stencil->above[axis], core.low[axis]);
            core.high[axis] = rim.low[axis];
            kg_mpi_add_strip(run, rim);
        }
    }
}

static void kg_mpi_add_message(kg_mpi_run *run, kg_mpi_piece *list, int *count, kg_mpi_box box, const int *place) {
    if (kg_mpi_is_empty(box)) return;
    kg_mpi_piece *message = &list[(*count)++];
    message->box = box;
    kg_mpi_note(run, MPI_Cart_rank(run->ranks.comm, place, &message->peer));
    kg_mpi_allocate(run, message);
    if (message->bytes > INT_MAX) kg_mpi_note(run, MPI_ERR_COUNT);
}

static void kg_mpi_add_peer(kg_mpi_run *run, const int *place) {
    const kg_mpi_box ours = run->block.box, theirs = kg_mpi_block_at(run->stencil, run->ranks.size, place);
    int apart = 0;
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) apart += place[axis] != run->ranks.place[axis];
    if (!apart || kg_mpi_is_empty(theirs) || (apart > 1 && run->depth == 1 && !run->stencil->reads_corners)) return;
    kg_mpi_add_message(run, run->inbox, &run->inbox_count, kg_mpi_meet(kg_mpi_widen(run, ours), theirs), place);
    kg_mpi_add_message(run, run->outbox, &run->outbox_count, kg_mpi_meet(kg_mpi_widen(run, theirs), ours), place);
}

/* Where blocks are thinner than the halo, it comes from beyond the nearest neighbours too. */
static void kg_mpi_add_peers(kg_mpi_run *run) {
    const kg_mpi_stencil *stencil = run->stencil;
    int first[KGEN_MPI_AXES], last[KGEN_MPI_AXES], place[KGEN_MPI_AXES];
    size_t most = 1;
    for (int axis = 0; axis < KGEN_MPI_AXES; axis++) {
        const int size = run->ranks.size[axis];
        const int64_t thinnest = kg_mpi_max((stencil->grid.high[axis] - stencil->grid.low[axis]) / size, 1);
        const int64_t halo = size > 1 ? run->depth * kg_mpi_max(stencil->below[axis], stencil->above[axis]) : 0;
        first[axis] = (int)kg_mpi_max(run->ranks.place[axis] - (halo + thinnest - 1) / thinnest, 0);
        last[axis] = (int)kg_mpi_min(run->ranks.place[axis] + (halo + thinnest - 1) / thinnest, size - 1);
        most *= (size_t)(last[axis] - first[axis] + 1);
    }
    run->inbox = (kg_mpi_piece *)calloc(2 * most, sizeof(kg_mpi_piece));
    run->receiving = (MPI_Request *)calloc(2 * most, sizeof(MPI_Request));
    if (!run->inbox || !run->receiving) {
        kg_mpi_note(run, MPI_ERR_NO_MEM);
        return;
    }
    run->outbox = run->inbox + most;
    run->sending = run->receiving + most;
    for (size_t k = 0; k < 2 * most; k++) run->receiving[k] = MPI_REQUEST_NULL;
    for (place[0] = first[0]; place[0] <= last[0]; place[0]++)
        for (place[1] = first[1]; place[1] <= last[1]; place[1]++)
            for (place[2] = first[2]; place[2] <= last[2]; place[2]++) kg_mpi_add_peer(run, place);
}

/* `blocks` are the caller's, or `run` itself for a local array of the kernel. */
static void kg_mpi_take_blocks(kg_mpi_run *run, const void *const *blocks) {
    uintptr_t ends[KGEN_MPI_ARRAYS];
    run->block.box = kg_mpi_block_at(run->stencil, run->ranks.size, run->ranks.place);
    for (int k = 0; k < run->stencil->count; k++) {
        const kg_mpi_array part = kg_mpi_part(run->stencil->arrays[k], run->block.box);
        const size_t bytes = blocks[k] == run ? 0 : kg_mpi_bytes(&part, 0);
        ends[k] = bytes ? (uintptr_t)blocks[k] + bytes : 0;
        if (bytes) run->block.data[k] = (char *)(uintptr_t)blocks[k];
        if (bytes && !blocks[k]) kg_mpi_note(run, MPI_ERR_BUFFER);
        for (int other = 0; other < k && run->stencil->arrays[other].is_written; other++)
            if ((uintptr_t)blocks[k] < ends[other] && (uintptr_t)blocks[other] < ends[k])
                kg_mpi_note(run, MPI_ERR_BUFFER);
    }
    kg_mpi_allocate(run, &run->block);
}

static void kg_mpi_begin(kg_mpi_run *run, const kg_mpi_stencil *stencil, const void *const *blocks, int64_t steps,
                         bool is_sound, MPI_Comm comm) {
    memset(run, 0, sizeof *run);
    run->stencil = stencil;
    run->moving = stencil->count;
    if ((run->status = kg_mpi_join(stencil, comm, &run->ranks)) != MPI_SUCCESS) return;
    kg_mpi_note(run, is_sound ? kg_mpi_check_extents(stencil) : MPI_ERR_ARG);
    if (run->status == MPI_SUCCESS) kg_mpi_take_blocks(run, blocks);
    run->depth = kg_mpi_depth(run, steps);
    if (run->status == MPI_SUCCESS && steps > 0 && !kg_mpi_is_empty(run->block.box)) {
        kg_mpi_add_strips(run);
        kg_mpi_add_peers(run);
    }
    const uint64_t timing = (uint64_t)steps ^ (uint64_t)run->depth << 40;
    run->status = kg_mpi_agree(stencil, run->ranks.comm, (int64_t)timing, run->status);
}

static int kg_mpi_message_bytes(const kg_mpi_run *run, const kg_mpi_piece *message) {
    return (int)(run->moving == run->stencil->count ? message->bytes : message->written_bytes);
}

static void kg_mpi_start_pass(kg_mpi_run *run) {
    for (int k = 0; k < run->inbox_count; k++)
        kg_mpi_note(run, MPI_Irecv(run->inbox[k].memory, kg_mpi_message_bytes(run, &run->inbox[k]), MPI_BYTE,
                                   run->inbox[k].peer, 0, run->ranks.comm, &run->receiving[k]));
    for (int k = 0; k < run->outbox_count; k++) {
        kg_mpi_piece *message = &run->outbox[k];
        kg_mpi_note(run, MPI_Wait(&run->sending[k], MPI_STATUS_IGNORE));
        kg_mpi_copy(run, message, &run->block, message->box, run->moving);
        kg_mpi_note(run, MPI_Isend(message->memory, kg_mpi_message_bytes(run, message), MPI_BYTE, message->peer, 0,
                                   run->ranks.comm, &run->sending[k]));
    }
    for (int s = 0; s < run->strip_count; s++)
        kg_mpi_copy(run, &run->strips[s], &run->block, run->block.box, run->moving);
}

static void kg_mpi_receive(kg_mpi_run *run) {
    for (int k = 0; k < run->inbox_count; k++) {
        kg_mpi_note(run, MPI_Wait(&run->receiving[k], MPI_STATUS_IGNORE));
        for (int s = 0; s < run->strip_count && run->status == MPI_SUCCESS; s++)
            kg_mpi_copy(run, &run->strips[s], &run->inbox[k], run->inbox[k].box, run->moving);
    }
}

static void kg_mpi_finish_pass(kg_mpi_run *run) {
    while (!run->stencil->arrays[run->moving - 1].is_written) run->moving--;
    for (int s = 0; s < run->strip_count; s++)
        kg_mpi_copy(run, &run->block, &run->strips[s], run->strips[s].rim, run->moving);
}

/* Gives the block and then each strip, for the caller to advance; then NULL, once the pass is complete. */
static const kg_mpi_piece *kg_mpi_piece_of_pass(kg_mpi_run *run, int number) {
    if (number == 0) kg_mpi_start_pass(run);
    if (number == 1 || run->status != MPI_SUCCESS) kg_mpi_receive(run);
    if (run->status != MPI_SUCCESS) return NULL;
    if (number <= run->strip_count) return number ? &run->strips[number - 1] : &run->block;
    kg_mpi_finish_pass(run);
    return NULL;
}

static int kg_mpi_end(kg_mpi_run *run) {
    for (int k = 0; k < run->outbox_count; k++) {
        kg_mpi_note(run, MPI_Wait(&run->sending[k], MPI_STATUS_IGNORE));
        free(run->outbox[k].memory);
    }
    for (int k = 0; k < run->inbox_count; k++) free(run->inbox[k].memory);
    for (int s = 0; s < run->strip_count; s++) free(run->strips[s].memory);
    free(run->block.memory);
    free(run->inbox);
    free(run->receiving);
    if (run->ranks.comm != MPI_COMM_NULL) kg_mpi_note(run, MPI_Comm_free(&run->ranks.comm));
    return run->status;
}
{{#has_blocks}}

{{>mpi/blocks.c}}
{{/has_blocks}}

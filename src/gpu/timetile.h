/* Several steps of a stencil in one launch.
 *
 * A block streams along the outermost axis of its tile, one plane at a time, and each of its threads has a patch of
 * that plane. Every step lags a little behind the one before, so it needs only the last few planes of that one, which
 * stay in registers. The edges of neighbouring patches pass through shared memory. Tiles overlap, since each step loses
 * a rim. A grid with one axis is cut into overlapping pieces, which stand for the planes.
 *
 *   for t in 0..n { sweeps }      for t in 0..n, rounded up to an even number of passes, by depth {
 *                                     time_pass(..);  swap(a, a_next);
 *                                 }
 *
 * A step past the end changes nothing. The other passes see only the effect OP_TIME_PASS, whose operands are the
 * tiling's number and then its `inputs`. */
#pragma once

#include "gpu/gpu.h"
#include "stencil/stencil.h"

#define TIMETILE_USAGE "timetile LOOP by NUMBER [threads NUMBER...] [work NUMBER...] [tiles NUMBER] [resident NUMBER]"

/* The two axes within a plane. With fewer than three in the grid, there is one row. */
enum { ROWS, COLUMNS, PLANE_AXES };

/* A field as one sweep leaves it. Level 0 holds what is read from memory, and level s + 1 what step s makes. */
typedef struct {
    const Field *field;
    int sweep;
    int delay; /* planes that it is behind the start of its step */
    int ages;  /* planes that are kept */
    bool is_final;
    int reach[PLANE_AXES];         /* of its readers */
    int first_shared, last_shared; /* the levels whose edges are needed */
} Version;

typedef struct {
    const Stencil *stencil;
    int depth;
    int threads[PLANE_AXES], patch[PLANE_AXES];
    int before[PLANE_AXES], inner[PLANE_AXES]; /* the rim at the start of a tile, and the points that it finishes */
    int lag;                                   /* planes between one step and the next */
    int tiles, resident;                       /* that a launch should have; and as in a GpuFunction */
    int *delays;                               /* of each sweep */
    LIST(Version) versions;
    Var *first_time, *end_time; /* of the pass, and of the whole loop */
    Map seconds;                /* the other buffer of each field's array */
    VarList inputs;
    const char *label;
    Location location;
} TimeTiling;

typedef LIST(const TimeTiling *) TimeTilingList;

/* Applies the `timetile` directives with which the kernel's schedule starts; or, if it has none, tiles what pays.
 * False after a user's error. */
bool gpu_tile_time(Context *context, Kernel *kernel, const Machine *machine, TimeTilingList *tilings);
int timetile_directive_count(const Schedule *schedule);

/* The version that a sweep reads. `is_earlier` is set if that is the previous step's. */
Version *timetile_source(const TimeTiling *tiling, const Field *field, int sweep, bool *is_earlier);
/* How many planes older than its newest the plane of that version is which a tap reads. */
int timetile_age(const TimeTiling *tiling, int sweep, const Tap *tap);
/* How many of a patch's positions along an axis hold points that a neighbour reads. */
int timetile_edge_positions(const TimeTiling *tiling, const Version *version, int plane_axis);
/* The stencil's axis, or -1. */
int timetile_axis(const Stencil *stencil, int plane_axis);
/* A tap's offset along such an axis, and along the stream. */
int timetile_offset(const Stencil *stencil, const Tap *tap, int plane_axis);
int timetile_plane_offset(const Stencil *stencil, const Tap *tap);

/* Adds the function for one OP_TIME_PASS to the program, and its launch to `out`. */
void time_pass_lower(Context *context, Kernel *kernel, const TimeTiling *tiling, const Expr *effect,
                     GpuProgram *program, Block *out);

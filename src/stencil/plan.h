/* The constants of a time-tiled stencil.
 *
 * A pass takes the grid through several steps, one tile at a time. Within a tile each sweep trails the one before by
 * its lag, so all that it reads has been computed and nothing that it overwrites is still needed. The fields live in a
 * window of a few rows or planes. A `next` needs no second copy there: it stores each point `shift` places behind the
 * old value, where the last reader has just been. */
#pragma once

#include "ir/machine.h"
#include "stencil/stencil.h"

typedef struct {
    int depth;          /* the most steps in a pass */
    int tile[MAX_AXES]; /* points along each axis, or 0 where a tile spans the grid */
    int jam;            /* rows or planes that one vector loop computes together */
    int small;          /* a grid of up to this many points is not tiled; 0 if all are */
} TileShape;

typedef struct {
    int lag[MAX_AXES]; /* behind the start of its step */
    int below, above;  /* how far along the first axis this sweep and those before it in the step have reached */
} SweepPlan;

typedef enum {
    /* Each thread has a chunk of the first axis and a window of its own, and computes again what it needs of its
     * neighbours' chunks. */
    METHOD_CHUNKS,
    /* Threads follow each other through one window, since planes are too large for each to have its own. */
    METHOD_PIPELINE,
    /* For a small grid: one pass, one tile and one thread. A `next` goes back and forth between two windows. */
    METHOD_WHOLE
} Method;

typedef struct {
    const Stencil *stencil;
    TileShape shape;
    int lanes; /* of the vector loops */
    bool has_vectors, has_masks;
    int step_lag[MAX_AXES]; /* between one step and the next */
    int most_lag[MAX_AXES]; /* of any sweep */
    int shift[MAX_AXES];
    int most_shifts; /* of any field in one step */
    SweepPlan *sweeps;
    Method method;
    bool is_copied; /* every field is copied to a window; otherwise those without `next` stay in their arrays */
} Plan;

/* How many axes of `TileShape.tile` count. */
int plan_tiled_axes(const Stencil *stencil);
TileShape plan_default_shape(const Stencil *stencil, const Machine *machine);
/* NULL if the stencil can be tiled on a CPU, or else why not. */
const char *plan_obstacle(Context *context, const Stencil *stencil);
Plan *plan_new(Context *context, const Stencil *stencil, const Machine *machine, TileShape shape);

/* The plan for grids that are too small for `tiled`. */
Plan *plan_for_small_grids(Context *context, const Plan *tiled);

/* How many of the first `sweeps` sweeps of a step move the field with `next`. */
int plan_shifts(const Plan *plan, const Field *field, int sweeps);
/* Rounds a distance up. Along rows it is whole vectors, so that the loops stay aligned. */
int plan_rounded(const Plan *plan, int axis, int points);
bool plan_has_window(const Plan *plan, const Field *field);

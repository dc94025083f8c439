/* The launch for one pass of a time tile, while it is being written. */
#pragma once

#include "gpu/launch.h"
#include "gpu/timetile.h"

typedef struct {
    Var *planes;  /* [level, age, row, column], with room for the neighbours' edges */
    Var *edges;   /* [level, row, column, thread's row, thread's column], or NULL */
    Var *fetched; /* [row, column]: the next plane, of a final version */
} VersionArrays;

typedef struct {
    Context *context;
    const TimeTiling *tiling;
    const Stencil *stencil;
    Launch launch;
    VersionArrays *arrays;                                          /* of each version */
    Expr *low[MAX_AXES], *high[MAX_AXES];                           /* of all fields together */
    Expr *slot[PLANE_AXES], *below[PLANE_AXES], *above[PLANE_AXES]; /* the thread's place, and its neighbours' */
    Expr *corner[PLANE_AXES];                                       /* the patch's first point */
    Expr *first_plane, *end_plane;                                  /* that the tile finishes */
    ExprList hoisted;                                               /* in pairs: a load, and the let that holds it */
} TimePass;

extern const char *const time_axis_names[PLANE_AXES];

const VersionArrays *time_arrays(const TimePass *pass, const Version *version);
/* The register for a point of the patch, or of the edges around it. */
Expr *time_cell(const TimePass *pass, const Version *version, Expr *level, Expr *age, Expr *const *at);
/* Gives the indices in the grid of that point on a plane. */
void time_grid_point(const TimePass *pass, Expr *plane, Expr *const *at, Expr **point);
/* Opens loops over the patch and `margin`, if that is not NULL, around it. Gives their indices in `at`. */
void time_loop_over_patch(const TimePass *pass, Block **inside, const int *margin, Expr **at);
void time_take_edges(const TimePass *pass, Expr *step, Block *out);

void time_place_tiles(TimePass *pass);
void time_add_steps(TimePass *pass, Expr *front, Block *out);

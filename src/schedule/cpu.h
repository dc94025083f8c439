/* The directives for a CPU, besides those of loops.h, and its default scheduler. */
#pragma once

#include "schedule/loops.h"

#define DIRECTIVE_VECTORIZE                                                                                            \
    { "vectorize LOOP [by NUMBER]", directive_vectorize }
#define DIRECTIVE_PARALLEL                                                                                             \
    { "parallel LOOP [dynamic]", directive_parallel }
#define DIRECTIVE_DISTRIBUTE                                                                                           \
    { "distribute LOOP", directive_distribute }
#define DIRECTIVE_PEEL                                                                                                 \
    { "peel LOOP", directive_peel }
#define DIRECTIVE_ROLL                                                                                                 \
    { "roll LOOP into NAME", directive_roll }
#define DIRECTIVE_SQUARE                                                                                               \
    { "square LOOP in LOOP", directive_square }
#define DIRECTIVE_SIFT                                                                                                 \
    { "sift LOOP by NUMBER", directive_sift }
#define DIRECTIVE_STAGE                                                                                                \
    { "stage ARRAY at LOOP", directive_stage }
#define DIRECTIVE_SPREAD                                                                                               \
    { "spread ARRAY at LOOP by NUMBER", directive_spread }
#define DIRECTIVE_PREFETCH                                                                                             \
    { "prefetch ARRAY at LOOP by NUMBER [along LOOP]", directive_prefetch }
#define DIRECTIVE_STREAM                                                                                               \
    { "stream ARRAY [above NUMBER]", directive_stream }

bool directive_vectorize(Scheduler *scheduler, const Arguments *arguments);
bool directive_parallel(Scheduler *scheduler, const Arguments *arguments);
bool directive_distribute(Scheduler *scheduler, const Arguments *arguments);
bool directive_peel(Scheduler *scheduler, const Arguments *arguments);
bool directive_roll(Scheduler *scheduler, const Arguments *arguments);
bool directive_square(Scheduler *scheduler, const Arguments *arguments);
bool directive_sift(Scheduler *scheduler, const Arguments *arguments);
bool directive_stage(Scheduler *scheduler, const Arguments *arguments);
bool directive_spread(Scheduler *scheduler, const Arguments *arguments);
bool directive_prefetch(Scheduler *scheduler, const Arguments *arguments);
bool directive_stream(Scheduler *scheduler, const Arguments *arguments);

/* NULL if the body of the loop can be written in lanes, or else why not. Dependences are another matter. */
const char *loop_why_not_lanes(Context *context, Stmt *loop);
/* Whether it is a vector loop, or inside one. */
bool loop_is_in_lanes(const Scheduler *scheduler, const Stmt *loop);
/* Refuses a number of lanes that no vector has. */
bool loop_accepts_lanes(Scheduler *scheduler, int64_t lanes);
/* The lanes that fill a register with the loop's narrowest data. */
int loop_natural_lanes(const Scheduler *scheduler, Stmt *loop);
/* Splits the boundary iterations off a loop, as `peel` does. False, with nothing changed, if it has none. */
bool loop_peel(Scheduler *scheduler, Stmt *loop);

void schedule_for_cpu_by_default(Scheduler *scheduler);

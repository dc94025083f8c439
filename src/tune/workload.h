/* The data of one bench block, with what the default makes of it. On a GPU it stays there between candidates. */
#pragma once

#include "check/arrays.h"
#include "check/compare.h"

typedef struct {
    Arena *arena;
    KgenDevice *device;
    Arrays inputs, expected, actual;
    Tolerance *tolerances;
    void **buffers, **pristine; /* on a GPU, by parameter: what a kernel is given, and an output before any call */
} Workload;

/* Fills the inputs of `call`, which is the default's, and runs it. */
bool workload_open(Workload *workload, KgenCall *call, const KgenVariant *variant, KgenError *error);
/* Whether a candidate's call has the same scalars and shapes. */
bool workload_fits(const Workload *workload, const KgenCall *call);
/* Gives `call` fresh inputs and poisoned outputs, for timing. */
void workload_lend(Workload *workload, KgenCall *call);
/* Calls it once on such data, which on a CPU ends at unmapped pages. Gives the seconds, or NaN after a failure. */
double workload_call(Workload *workload, KgenCall *call, const KgenVariant *variant, KgenError *error);
/* How that call differs from the default's, or NULL. */
const char *workload_find_wrong(const Workload *workload);

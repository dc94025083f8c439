/* One job at one set of sizes, in the child process. */
#pragma once

#include "base/map.h"
#include "check/arrays.h"
#include "check/compare.h"
#include "check/plan.h"
#include "check/sizes.h"
#include "reference/reference.h"

/* A candidate, once the child has loaded it. */
typedef struct {
    const KgenModule *module;
    KgenDevice *device;
} Loaded;

/* What the longest run of the interpreter says of those that are too long for it. */
typedef struct {
    int64_t steps;
    double *sizes;           /* by axis; NULL until there has been a run */
    OutputSummary *outputs;  /* by parameter */
    bool decides_on_rounded; /* in any run */
    bool depends_on_lanes;   /* so scalar C says nothing of other candidates */
} Experience;

typedef struct {
    const Plan *plan;
    FILE *heartbeat;
    const KgenModule *host;
    Loaded *loaded; /* by candidate */

    const Job *job;
    const KgenKernel *kernel; /* the host's */
    SizePlan sizes;
    Experience experience;
} Worker;

/* The outputs that are right, and how near to them is right too. */
typedef struct {
    Arrays outputs;
    Tolerance *tolerances; /* by parameter */
    ReferenceRun run;
} Expectation;

typedef struct {
    Worker *worker;
    Arena *arena;
    KgenCall *call;
    const char *sizes; /* ", with n = 3", or "" */
    Arrays inputs, actual;
    Expectation expected;
    bool may_widen; /* its tolerances are estimates, which expectation_widen has yet to see to */
} Trial;

/* worker.c: also restarts the time limit. */
void trial_announce(const Trial *trial, Phase phase, int candidate, const char *conditions);

/* expectation.c. Each fills `expected`, whose arrays must exist. */
void expect_from_interpreter(Trial *trial, const Kernel *kernel, int64_t max_steps, Expectation *expected);
bool expect_from_baseline(Trial *trial, KgenError *error);
/* Errors can grow faster with size than was estimated, as in a chaotic system. So before a mismatch with scalar C
 * counts, this measures how far scalar C itself moves when its inputs move by one ULP. False if it did nothing. */
bool expectation_widen(Trial *trial);
void experience_gain(Trial *trial);
/* The product of the trial's sizes over that of the experience's. */
double experience_growth(const Trial *trial);
/* NULL, or the first thing that is wrong. `deviations` may be NULL. */
const char *expectation_judge(const Trial *trial, const Expectation *expected, const Arrays *actual,
                              Deviation *deviations);

/* candidate_run.c: runs one candidate on the trial's inputs, and adds to its verdict. */
void trial_run_candidate(Trial *trial, int index, const Expectation *expected, bool is_thorough);
/* Runs a variant of a module of this process, from and into `arrays`. */
bool trial_call(const Trial *trial, const KgenVariant *variant, KgenDevice *device, const Arrays *arrays,
                KgenError *error);

/* launcher.c: the same through the request's launcher. */
bool trial_launch(const Trial *trial, const Candidate *candidate, const Arrays *arrays, KgenError *error);

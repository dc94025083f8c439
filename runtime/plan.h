/* The rows that a job asks of a module: kernels, then cases, then the points of a sweep, then variants. */
#pragma once

#include "job.h"

typedef struct {
    const KgenKernel *kernel;
    const KgenCase *bench;
    const KgenVariant *variant;
    KgenWords settings;          /* one NAME=VALUE for each name */
    KgenWords swept;             /* the names that take several values */
    char sweep[KGEN_NAME_BYTES]; /* their part of the settings */
} KgenStep;

typedef struct {
    KgenStep *steps;
    int count;
} KgenPlan;

/* The job's operands from `first_operand` on name kernels. Free the plan even if this fails. */
bool kgen_plan(const KgenModule *module, const KgenJob *job, int first_operand, KgenPlan *plan, KgenError *error);
void kgen_plan_free(KgenPlan *plan);

#include "check/trial.h"
#include "ir/evaluate.h"
#include "ir/walk.h"
#include "value.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Of the decisions on rounded values that were never close at a small size, this share may be at a large one. */
#define CLOSE_CALL_SHARE 1e-4
/* Worst-case bounds grow without limit in some recurrences. Past this share of an output, they check next to nothing.
 */
#define TOO_LOOSE_SHARE 0.25
/* Roundings enter at every step, where a nudge enters once. */
#define NUDGE_FACTOR 64

static bool has_opencl(const Plan *plan) {
    EACH (candidate, plan->candidates)
        if (strcmp(candidate->target, "opencl") == 0 && candidate->module) return true;
    return false;
}

/* A bench block's own tolerance is relative to the largest element of each output. */
static void finish_tolerance(const Trial *trial, Tolerance *tolerance, KgenType type, double largest) {
    double stated = trial->worker->job->bench->tolerance;
    bool is_float = kgen_type_kind(type) == 'f';
    tolerance->tells_zeros_apart = stated < 0 && trial->worker->plan->context->float_mode == FLOAT_STRICT;
    tolerance->too_loose = is_float && stated < 0 ? fmax(TOO_LOOSE_SHARE * largest, FLT_MIN / FLT_EPSILON) : DBL_MAX;
    if (is_float && stated >= 0) tolerance->uniform = stated * largest;
}

static OutputSummary summary_of(const Expectation *expected, int k) {
    const Arrays *outputs = &expected->outputs;
    return compare_summarize(&outputs->parameters[k], &outputs->arguments[k], expected->tolerances[k].each);
}

void expect_from_interpreter(Trial *trial, const Kernel *kernel, int64_t max_steps, Expectation *expected) {
    const Plan *plan = trial->worker->plan;
    Arrays *outputs = &expected->outputs;
    arrays_reset(outputs, &trial->inputs, false, false);
    ReferenceArgument *arguments = NEW_ARRAY(trial->arena, ReferenceArgument, outputs->count);
    for (int k = 0; k < outputs->count; k++) {
        const KgenArgument *argument = &outputs->arguments[k];
        arguments[k] = (ReferenceArgument){{.u = argument->value.u}, argument->data, NULL};
        if (parameter_is_output(&outputs->parameters[k]))
            arguments[k].tolerances =
                NEW_ARRAY(trial->arena, double, argument->bytes / kgen_type_bytes(outputs->parameters[k].type) + 1);
        expected->tolerances[k] = (Tolerance){.each = arguments[k].tolerances, .scale = 1, .uniform = -1};
    }
    trial_announce(trial, PHASE_REFERENCE, 0, "");
    expected->run = reference_run(plan->context, &(ReferenceCall){kernel, arguments, max_steps, has_opencl(plan)});
    if (expected->run.status != REFERENCE_DONE) return;
    const ReferenceArgument *result = &arguments[outputs->count - 1];
    if (kernel->result && result->tolerances) {
        value_store(kernel->result->type.scalar, result->data, expected->run.result);
        *result->tolerances = expected->run.result_tolerance;
    }
    for (int k = 0; k < outputs->count; k++)
        if (parameter_is_output(&outputs->parameters[k]))
            finish_tolerance(trial, &expected->tolerances[k], outputs->parameters[k].type,
                             summary_of(expected, k).largest);
}

static double size_on(const Trial *trial, int axis) {
    return fmax(1, (double)trial->call->arguments[trial->worker->sizes.axes.items[axis].parameter].value.i);
}

void experience_gain(Trial *trial) {
    Worker *worker = trial->worker;
    Experience *experience = &worker->experience;
    const Expectation *expected = &trial->expected;
    const Arrays *outputs = &expected->outputs;
    experience->decides_on_rounded |= expected->run.decides_on_rounded;
    if (expected->run.steps <= experience->steps) return;
    Arena *arena = worker->plan->context->arena;
    experience->steps = expected->run.steps;
    experience->sizes = NEW_ARRAY(arena, double, worker->sizes.axes.count + 1);
    experience->outputs = NEW_ARRAY(arena, OutputSummary, outputs->count);
    for (int k = 0; k < worker->sizes.axes.count; k++) experience->sizes[k] = size_on(trial, k);
    for (int k = 0; k < outputs->count; k++)
        if (parameter_is_output(&outputs->parameters[k])) experience->outputs[k] = summary_of(expected, k);
}

double experience_growth(const Trial *trial) {
    const Worker *worker = trial->worker;
    double growth = 1;
    for (int k = 0; worker->experience.sizes && k < worker->sizes.axes.count; k++)
        growth *= size_on(trial, k) / worker->experience.sizes[k];
    return growth;
}

/* Rounding errors grow with the work that goes into each element. */
static double error_growth(const Trial *trial, double element_growth) {
    const Worker *worker = trial->worker;
    double growth = fmax(1, experience_growth(trial) / element_growth);
    for (int k = 0; k < worker->sizes.axes.count; k++)
        growth = fmax(growth, size_on(trial, k) / worker->experience.sizes[k]);
    return growth;
}

/* Scalar C is just another implementation, so two right answers may be twice the bound apart. */
static Tolerance estimated_tolerance(const Trial *trial, int k, OutputSummary now) {
    const Experience *experience = &trial->worker->experience;
    const KgenParameter *parameter = &trial->expected.outputs.parameters[k];
    Tolerance tolerance = {.skips_poison = parameter->role == KGEN_OUT};
    bool is_float = kgen_type_kind(parameter->type) == 'f';
    const OutputSummary *then = experience->outputs ? &experience->outputs[k] : NULL;
    if (!then || !then->count) {
        if (is_float) tolerance.uniform = sqrt(parameter->type == KGEN_F32 ? FLT_EPSILON : DBL_EPSILON) * now.largest;
        return tolerance;
    }
    double growth = error_growth(trial, (double)now.count / (double)then->count);
    tolerance.uniform = 2 * then->largest_tolerance;
    if (is_float && then->largest > 0) tolerance.uniform *= growth * now.largest / then->largest;
    if (then->undetermined && !experience->decides_on_rounded) tolerance.uniform = TOLERANCE_UNDETERMINED;
    if (!experience->decides_on_rounded) return tolerance;
    double share = 2 * (double)then->undetermined / (double)then->count + CLOSE_CALL_SHARE;
    tolerance.outliers = (int64_t)(share * (double)now.count);
    tolerance.uniform = fmax(tolerance.uniform, CLOSE_CALL_SHARE * now.largest);
    return tolerance;
}

static bool run_baseline(const Trial *trial, const Arrays *arrays, KgenError *error) {
    trial_announce(trial, PHASE_BASELINE, 0, "");
    trial->worker->host->threads(1, NULL, NULL);
    return trial_call(trial, kgen_kernel_variant(trial->worker->kernel, BASELINE_VARIANT), NULL, arrays, error);
}

bool expect_from_baseline(Trial *trial, KgenError *error) {
    Expectation *expected = &trial->expected;
    const Worker *worker = trial->worker;
    arrays_reset(&expected->outputs, &trial->inputs, true, false);
    if (!run_baseline(trial, &expected->outputs, error)) return false;
    for (int k = 0; k < expected->outputs.count; k++) {
        if (!parameter_is_output(&expected->outputs.parameters[k])) continue;
        expected->tolerances[k].each = NULL;
        OutputSummary now = summary_of(expected, k);
        expected->tolerances[k] = estimated_tolerance(trial, k, now);
        finish_tolerance(trial, &expected->tolerances[k], expected->outputs.parameters[k].type, now.largest);
        trial->may_widen |= expected->tolerances[k].uniform > 0;
    }
    trial->may_widen &= worker->job->bench->tolerance < 0 && !worker->job->folder;
    return true;
}

/* Moves about half of the floats that are not whole numbers, which may be counts or flags, one step towards 0. */
static void nudge(const KgenParameter *parameter, const KgenArgument *array) {
    if (parameter->role == KGEN_BY_VALUE || parameter->role == KGEN_OUT || kgen_type_kind(parameter->type) != 'f')
        return;
    for (size_t at = 0; at < array->bytes; at += kgen_type_bytes(parameter->type)) {
        char *element = (char *)array->data + at;
        double number = kgen_value_load(parameter->type, element).f;
        if (!isfinite(number) || number == trunc(number) || __builtin_parityll(at)) continue;
        number = parameter->type == KGEN_F32 ? nextafterf((float)number, 0) : nextafter(number, 0);
        kgen_value_store(parameter->type, element, (KgenValue){.f = number});
    }
}

bool expectation_widen(Trial *trial) {
    Expectation *expected = &trial->expected;
    Arrays nudged = {0};
    bool is_run = trial->may_widen && arrays_new(trial->arena, trial->call, &nudged);
    trial->may_widen = false;
    if (is_run) arrays_reset(&nudged, &trial->inputs, true, false);
    for (int k = 0; is_run && k < nudged.count; k++) nudge(&nudged.parameters[k], &nudged.arguments[k]);
    is_run = is_run && run_baseline(trial, &nudged, &(KgenError){0});
    Deviation *moved = NEW_ARRAY(trial->arena, Deviation, nudged.count);
    if (is_run) expectation_judge(trial, expected, &nudged, moved);
    for (int k = 0; is_run && k < nudged.count; k++)
        if (expected->tolerances[k].uniform > 0)
            expected->tolerances[k].uniform = fmax(expected->tolerances[k].uniform, NUDGE_FACTOR * moved[k].absolute);
    arrays_free(&nudged);
    return is_run;
}

static Expr *with_value(Context *context, Expr *expr, void *data) {
    const Trial *trial = data;
    const VarList *parameters = &trial->worker->job->kernel->parameters;
    for (int k = 0; k < parameters->count && expr->op == OP_VAR; k++)
        if (parameters->items[k] == expr->var)
            return expr_constant(context, expr->type, (Value){.u = trial->call->arguments[k].value.u});
    return expr;
}

static const int64_t *lower_bounds(const Trial *trial, int parameter) {
    const Worker *worker = trial->worker;
    const VarList *parameters = &worker->job->kernel->parameters;
    int64_t *lower = NEW_ARRAY(trial->arena, int64_t, MAX_RANK);
    for (int k = 0; parameter < parameters->count && k < parameters->items[parameter]->rank; k++) {
        Expr *first = parameters->items[parameter]->dimensions[k].lower;
        expr_is_integer(expr_rewrite(worker->plan->context, first, with_value, (void *)trial), &lower[k]);
    }
    return lower;
}

const char *expectation_judge(const Trial *trial, const Expectation *expected, const Arrays *actual,
                              Deviation *deviations) {
    const char *first = NULL;
    for (int k = 0; k < actual->count; k++) {
        if (!parameter_is_output(&actual->parameters[k])) continue;
        Comparison comparison = {&actual->parameters[k], &expected->outputs.arguments[k], &actual->arguments[k],
                                 lower_bounds(trial, k), expected->tolerances[k]};
        const char *wrong = compare_output(trial->arena, &comparison, deviations ? &deviations[k] : &(Deviation){0});
        if (!first) first = wrong;
    }
    return first;
}

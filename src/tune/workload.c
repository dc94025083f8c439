#include "tune/workload.h"

#include "device.h"
#include "value.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Right answers differ by rounding errors, which add up like a random walk over the work that goes into an element. */
static Tolerance tolerance_for(const Workload *workload, const KgenCall *call, int k) {
    const KgenParameter *parameter = &workload->expected.parameters[k];
    Tolerance tolerance = {.skips_poison = parameter->role == KGEN_OUT};
    if (kgen_type_kind(parameter->type) != 'f') return tolerance;
    OutputSummary summary = compare_summarize(parameter, &workload->expected.arguments[k], NULL);
    double flops, bytes, epsilon = parameter->type == KGEN_F32 ? FLT_EPSILON : DBL_EPSILON;
    kgen_call_work(call, &flops, &bytes);
    double work = fmax(flops, bytes) / fmax(1, (double)summary.count), stated = call->bench->tolerance;
    tolerance.uniform = summary.largest * (stated >= 0 ? stated : epsilon * (32 + sqrt(work)));
    return tolerance;
}

static bool is_on_cpu(const Workload *workload) {
    return workload->device->info.kind == KGEN_CPU;
}

static bool move_to_device(Workload *workload, KgenError *error) {
    KgenDevice *device = workload->device;
    Arrays *arrays = &workload->actual;
    arrays_reset(arrays, &workload->inputs, false, false);
    arrays_reset(&workload->expected, &workload->inputs, false, false);
    workload->buffers = NEW_ARRAY(workload->arena, void *, arrays->count);
    workload->pristine = NEW_ARRAY(workload->arena, void *, arrays->count);
    device->backend->enter(device);
    for (int k = 0; k < arrays->count - 1 && !device->has_failed; k++) {
        const KgenArgument *array = &arrays->arguments[k];
        if (!array->bytes) continue;
        void *filled = workload->buffers[k] = device->backend->allocate(device, array->bytes);
        if (parameter_is_output(&arrays->parameters[k]))
            filled = workload->pristine[k] = device->backend->allocate(device, array->bytes);
        if (!device->has_failed) device->backend->upload(device, filled, array->data, array->bytes);
    }
    return kgen_device_check(device, error);
}

static void lend(const Workload *workload, Arrays *arrays, KgenCall *call, bool ends_at_fence) {
    KgenDevice *device = workload->device;
    if (is_on_cpu(workload)) arrays_reset(arrays, &workload->inputs, ends_at_fence, false);
    arrays_lend(arrays, call);
    for (int k = 0; k < arrays->count - 1 && !is_on_cpu(workload); k++) {
        call->arguments[k].buffer = workload->buffers[k];
        if (workload->pristine[k])
            device->backend->copy(device, workload->buffers[k], workload->pristine[k], arrays->arguments[k].bytes);
    }
}

void workload_lend(Workload *workload, KgenCall *call) {
    lend(workload, &workload->actual, call, false);
}

static double call_into(const Workload *workload, Arrays *arrays, KgenCall *call, const KgenVariant *variant,
                        KgenError *error) {
    KgenDevice *device = workload->device;
    lend(workload, arrays, call, true);
    double start = kgen_now();
    if (!kgen_call_once(call, variant, device, error)) return NAN;
    double seconds = kgen_now() - start;
    if (call->kernel->result != KGEN_VOID)
        kgen_value_store(call->kernel->result, arrays->arguments[arrays->count - 1].data, call->result);
    for (int k = 0; k < arrays->count - 1 && !is_on_cpu(workload); k++)
        if (workload->pristine[k])
            device->backend->download(device, arrays->arguments[k].data, workload->buffers[k],
                                      arrays->arguments[k].bytes);
    return kgen_device_check(device, error) ? seconds : NAN;
}

double workload_call(Workload *workload, KgenCall *call, const KgenVariant *variant, KgenError *error) {
    return call_into(workload, &workload->actual, call, variant, error);
}

bool workload_open(Workload *workload, KgenCall *call, const KgenVariant *variant, KgenError *error) {
    Arena *arena = workload->arena;
    if (!arrays_new(arena, call, &workload->inputs) || !arrays_new(arena, call, &workload->expected) ||
        !arrays_new(arena, call, &workload->actual))
        return kgen_fail(error, "there is not enough memory");
    arrays_reset(&workload->inputs, NULL, false, false);
    arrays_lend(&workload->inputs, call);
    if (!kgen_call_fill(call, 0, error) || (!is_on_cpu(workload) && !move_to_device(workload, error)) ||
        isnan(call_into(workload, &workload->expected, call, variant, error)))
        return false;
    workload->tolerances = NEW_ARRAY(arena, Tolerance, workload->expected.count);
    for (int k = 0; k < workload->expected.count; k++)
        if (parameter_is_output(&workload->expected.parameters[k]))
            workload->tolerances[k] = tolerance_for(workload, call, k);
    return true;
}

bool workload_fits(const Workload *workload, const KgenCall *call) {
    const Arrays *arrays = &workload->inputs;
    bool is_same = call->kernel->parameter_count == arrays->count - 1 &&
                   call->kernel->result == arrays->parameters[arrays->count - 1].type;
    for (int k = 0; is_same && k < arrays->count - 1; k++) {
        const KgenArgument *own = &call->arguments[k], *usual = &arrays->arguments[k];
        const KgenParameter *parameter = &call->kernel->parameters[k];
        is_same = parameter->type == arrays->parameters[k].type &&
                  parameter->alignment == arrays->parameters[k].alignment && own->value.u == usual->value.u &&
                  memcmp(own->extent, usual->extent, sizeof own->extent) == 0 &&
                  memcmp(own->stride, usual->stride, sizeof own->stride) == 0;
    }
    return is_same;
}

const char *workload_find_wrong(const Workload *workload) {
    static const int64_t from_zero[KGEN_MAX_RANK];
    const Arrays *actual = &workload->actual;
    Arena *arena = workload->arena;
    const char *wrong = is_on_cpu(workload) ? arrays_find_damage(arena, actual, &workload->inputs, false) : NULL;
    for (int k = 0; k < actual->count && !wrong; k++) {
        if (!parameter_is_output(&actual->parameters[k])) continue;
        Comparison comparison = {&actual->parameters[k], &workload->expected.arguments[k], &actual->arguments[k],
                                 from_zero, workload->tolerances[k]};
        wrong = compare_output(arena, &comparison, &(Deviation){0});
    }
    return wrong;
}

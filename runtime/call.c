/* The arguments of a call: its scalars, the shapes of its arrays, and their contents. */
#include "value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    KgenCall call;
    void **arrays; /* those allocated here, by parameter */
    KgenWords paths;
} OwnedCall;

static int find_parameter(const KgenKernel *kernel, const char *name, size_t length) {
    for (int i = 0; i < kernel->parameter_count; i++) {
        const char *own = kernel->parameters[i].name;
        if (strlen(own) == length && strncmp(own, name, length) == 0) return i;
    }
    return -1;
}

static bool apply_setting(OwnedCall *owned, const char *setting, KgenError *error) {
    const KgenKernel *kernel = owned->call.kernel;
    size_t length = strcspn(setting, "=");
    if (!setting[length]) return kgen_fail(error, "'%s' is not NAME=VALUE", setting);
    int index = find_parameter(kernel, setting, length);
    if (index < 0) return kgen_fail(error, "%s has no parameter '%.*s'", kernel->name, (int)length, setting);
    const KgenParameter *parameter = &kernel->parameters[index];
    KgenArgument *argument = &owned->call.arguments[index];
    const char *text = setting + length + 1, *ending = strrchr(text, '.');
    if (parameter->role == KGEN_OUT) return kgen_fail(error, "%s is an output, and cannot be set", parameter->name);
    bool is_array = parameter->role != KGEN_BY_VALUE, is_file = is_array && ending && strcmp(ending, ".npy") == 0;
    if (is_file) kgen_words_add(&owned->paths, text);
    argument->path = is_file ? owned->paths.items[owned->paths.count - 1] : NULL;
    argument->is_set = true;
    if (is_file || kgen_value_parse(parameter->type, text, &argument->value)) return true;
    return kgen_fail(error, "%s needs a number of type %s%s, not '%s'", parameter->name,
                     kgen_type_name(parameter->type), is_array ? " or a .npy file" : "", text);
}

static bool set_scalars(KgenCall *call, KgenError *error) {
    const KgenKernel *kernel = call->kernel;
    const char *missing = call->bench ? call->bench->set_scalars(call->arguments) : NULL;
    for (int i = 0; !call->bench && !missing && i < kernel->parameter_count; i++)
        if (kernel->parameters[i].role == KGEN_BY_VALUE && !call->arguments[i].is_set)
            missing = kernel->parameters[i].name;
    if (!missing) return true;
    return kgen_fail(error, "%s has no value; give it one in a bench block, or with --set %s=VALUE", missing, missing);
}

static bool size_array(const KgenParameter *parameter, KgenArgument *array, KgenError *error) {
    double count = 1, reach = 1;
    for (int d = 0; d < parameter->rank; d++) {
        if (array->extent[d] < 0) return kgen_fail(error, "%s has a negative extent", parameter->name);
        count *= (double)array->extent[d];
        reach += (double)(array->extent[d] - 1) * fabs((double)array->stride[d]);
    }
    if (count == 0) return true;
    /* Below this limit the sums above are exact. */
    double element = (double)kgen_type_bytes(parameter->type), limit = fmin(0x1p53, (double)PTRDIFF_MAX);
    if (fmax(count, reach) * element >= limit) return kgen_fail(error, "%s is too large for memory", parameter->name);
    array->bytes = (size_t)(reach * element);
    return true;
}

static bool set_shapes(KgenCall *call, KgenError *error) {
    const KgenKernel *kernel = call->kernel;
    const char *broken = kernel->shape(call->arguments);
    if (broken) return kgen_fail(error, "%s", broken);
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].role != KGEN_BY_VALUE &&
            !size_array(&kernel->parameters[i], &call->arguments[i], error))
            return false;
    return true;
}

KgenCall *kgen_call_new(const KgenKernel *kernel, const KgenCase *bench, const char *const *settings, int setting_count,
                        KgenError *error) {
    size_t count = (size_t)kernel->parameter_count;
    OwnedCall *owned = kgen_allocate(1, sizeof *owned);
    owned->call = (KgenCall){.kernel = kernel, .bench = bench, .arguments = kgen_allocate(count, sizeof(KgenArgument))};
    owned->arrays = kgen_allocate(count, sizeof(void *));
    bool is_sound = true;
    for (int i = 0; is_sound && i < setting_count; i++) is_sound = apply_setting(owned, settings[i], error);
    if (is_sound && set_scalars(&owned->call, error) && set_shapes(&owned->call, error)) return &owned->call;
    kgen_call_free(&owned->call);
    return NULL;
}

void kgen_call_free(KgenCall *call) {
    if (!call) return;
    OwnedCall *owned = (OwnedCall *)call;
    for (int i = 0; i < call->kernel->parameter_count; i++) free(owned->arrays[i]);
    free(owned->arrays);
    free(call->arguments);
    kgen_words_free(&owned->paths);
    free(owned);
}

static bool allocate_array(OwnedCall *owned, int index, KgenError *error) {
    const KgenParameter *parameter = &owned->call.kernel->parameters[index];
    KgenArgument *array = &owned->call.arguments[index];
    if (parameter->role == KGEN_BY_VALUE || array->data) return true;
    size_t alignment = parameter->alignment > 64 ? (size_t)parameter->alignment : 64;
    void *memory;
    if (posix_memalign(&memory, alignment, array->bytes + !array->bytes) != 0)
        return kgen_fail(error, "no memory for the %zu bytes of %s", array->bytes, parameter->name);
    free(owned->arrays[index]);
    owned->arrays[index] = array->data = memset(memory, 0, array->bytes);
    return true;
}

/* Where the elements of an array come from. */
typedef struct {
    KgenInputKind kind;
    const KgenValue *values; /* the list, or the ends of the range */
    bool is_constant;        /* the list's first value stands for all */
    uint64_t seed;
} Supply;

static KgenValue random_value(KgenType type, const Supply *supply, uint64_t place) {
    uint64_t bits = kgen_scramble(supply->seed + place * 0x9e3779b97f4a7c15);
    KgenValue low = supply->values[0], high = supply->values[1];
    if (type != KGEN_F32 && type != KGEN_F64) return (KgenValue){.u = low.u + bits % (high.u - low.u)};
    double share = (double)(int64_t)(bits >> 11) * 0x1p-53, number = low.f * (1 - share) + high.f * share;
    if (type == KGEN_F32) number = (float)number;
    return (KgenValue){.f = number >= low.f && number < high.f ? number : low.f};
}

static void supply_array(const KgenParameter *parameter, const KgenArgument *array, const Supply *supply) {
    KgenRows rows = kgen_rows_of(parameter, array);
    uint64_t place = 0;
    for (int64_t row = 0; row < rows.count; row++) {
        char *start = kgen_row_start(&rows, row);
        for (size_t i = 0; i < (size_t)rows.length; i++, place++) {
            KgenValue value = supply->kind == KGEN_INPUT_RANDOM ? random_value(parameter->type, supply, place)
                                                                : supply->values[supply->is_constant ? 0 : place];
            kgen_value_store(parameter->type, start + i * rows.step_bytes, value);
        }
    }
}

static int64_t element_count(const KgenParameter *parameter, const KgenArgument *array) {
    KgenRows rows = kgen_rows_of(parameter, array);
    return rows.count * rows.length;
}

static bool supply_fits(const KgenParameter *parameter, const KgenArgument *array, const KgenInput *input,
                        const KgenValue *values, KgenError *error) {
    int64_t count = element_count(parameter, array);
    if (input->kind == KGEN_INPUT_LIST)
        return count == input->count || kgen_fail(error, "%s has %" PRId64 " elements, but its list has %" PRId64,
                                                  parameter->name, count, input->count);
    bool has_room = kgen_type_kind(parameter->type) == 'f' ? values[0].f < values[1].f : values[0].i < values[1].i;
    return has_room || !count || kgen_fail(error, "the random range of %s is empty", parameter->name);
}

static bool apply_input(KgenCall *call, const KgenInput *input, uint64_t seed, KgenError *error) {
    const KgenParameter *parameter = &call->kernel->parameters[input->parameter];
    const KgenArgument *array = &call->arguments[input->parameter];
    if (array->is_set) return true;
    if (input->kind == KGEN_INPUT_FILE) return kgen_npy_read(input->path, parameter, array, error);
    KgenValue *values = kgen_allocate((size_t)input->count, sizeof *values);
    input->compute(call->arguments, values);
    bool is_done = input->kind == KGEN_INPUT_EXPRESSION;
    if (!is_done && (is_done = supply_fits(parameter, array, input, values, error)))
        supply_array(parameter, array, &(Supply){.kind = input->kind, .values = values, .seed = seed});
    free(values);
    return is_done;
}

static bool bench_gives(const KgenCase *bench, int parameter) {
    for (int i = 0; bench && i < bench->input_count; i++)
        if (bench->inputs[i].parameter == parameter) return true;
    return false;
}

/* An array that is set by the user, or by nobody. */
static bool fill_unlisted(KgenCall *call, int index, uint64_t seed, KgenError *error) {
    const KgenParameter *parameter = &call->kernel->parameters[index];
    const KgenArgument *array = &call->arguments[index];
    if (parameter->role != KGEN_IN && parameter->role != KGEN_INOUT) return true;
    if (array->path) return kgen_npy_read(array->path, parameter, array, error);
    KgenValue range[2] = {{0}, {.i = parameter->type == KGEN_BOOL ? 2 : parameter->type == KGEN_I8 ? 128 : 256}};
    if (kgen_type_kind(parameter->type) == 'f') range[1].f = 1;
    if (array->is_set)
        supply_array(parameter, array,
                     &(Supply){.kind = KGEN_INPUT_LIST, .values = &array->value, .is_constant = true});
    else if (!bench_gives(call->bench, index))
        supply_array(parameter, array, &(Supply){.kind = KGEN_INPUT_RANDOM, .values = range, .seed = seed});
    return true;
}

static uint64_t seed_of(uint64_t seed, int parameter) {
    return kgen_scramble(kgen_scramble(seed) + (uint64_t)parameter + 1);
}

bool kgen_call_fill(KgenCall *call, uint64_t seed, KgenError *error) {
    for (int i = 0; i < call->kernel->parameter_count; i++)
        if (!allocate_array((OwnedCall *)call, i, error) || !fill_unlisted(call, i, seed_of(seed, i), error))
            return false;
    for (int i = 0; call->bench && i < call->bench->input_count; i++) {
        const KgenInput *input = &call->bench->inputs[i];
        if (!apply_input(call, input, seed_of(seed, input->parameter), error)) return false;
    }
    return true;
}

void kgen_call_work(const KgenCall *call, double *flops, double *bytes) {
    *flops = call->kernel->count_flops(call->arguments);
    *bytes = 0;
    for (int i = 0; i < call->kernel->parameter_count; i++) {
        const KgenParameter *parameter = &call->kernel->parameters[i];
        double once = (double)element_count(parameter, &call->arguments[i]) * (double)kgen_type_bytes(parameter->type);
        *bytes += parameter->role == KGEN_INOUT ? 2 * once : once;
    }
    if (call->bench) call->bench->state_work(call->arguments, flops, bytes);
}

/* A module whose "CUDA" kernel runs on the memory of mock_nvidia.c: y += 1, returning y[0]. A negative `n` faults. */
#include "kgen.h"

extern int mock_has_faulted;

static const char *shape(KgenArgument *arguments) {
    arguments[1].extent[0] = arguments[0].value.i < 0 ? 0 : arguments[0].value.i;
    arguments[1].stride[0] = 1;
    return NULL;
}

static int call(const KgenArgument *arguments, void *result, void *stream) {
    float *y = arguments[1].buffer;
    mock_has_faulted |= arguments[0].value.i < 0;
    for (int64_t i = 0; i < arguments[0].value.i; i++) y[i] += 1;
    *(float *)result = arguments[0].value.i > 0 ? y[0] : 0;
    return !stream || y == arguments[1].data;
}

static double count_flops(const KgenArgument *arguments) {
    return (double)arguments[0].value.i;
}

static const char *set_scalars(KgenArgument *arguments) {
    return arguments[0].is_set ? NULL : "n";
}

static void state_work(const KgenArgument *arguments, double *flops, double *bytes) {
    (void)arguments, (void)flops, (void)bytes;
}

static int threads(int count, void (*visit)(int thread, void *data), void *data) {
    (void)count, (void)visit, (void)data;
    return 1;
}

static const KgenParameter parameters[] = {{"n", KGEN_BY_VALUE, KGEN_I64, 0, 0, false},
                                           {"y", KGEN_INOUT, KGEN_F32, 1, 0, false}};
static const KgenCase bench = {.label = "", .repeat = 3, .set_scalars = set_scalars, .state_work = state_work};
static const KgenVariant variant = {.name = "cuda", .target = "cuda", .flags = "", .device = KGEN_CUDA, .call = call};
static const KgenKernel kernel = {"bump", 2, parameters, KGEN_F32, shape, count_flops, 1, &bench, 1, &variant};
const KgenModule kgen_module = {KGEN_ABI_VERSION, "mock", "a test", "", 1, &kernel, threads};

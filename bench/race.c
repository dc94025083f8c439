/* Races implementations of one kernel on the data of its bench block, in turns.
 *
 *     race MODULE.so CASE SECONDS [NAME=VALUE]... -- LIBRARY.so...
 *
 * Each library exports `race_call`. The first only gives the right results. For each of the others, a line gives the
 * median seconds of a call and the distance of its results from those, as a share of their norm. */
#include "kgen.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_RUNNERS = 16, FEWEST_TURNS = 3, MOST_TURNS = 201, MOST_PARAMETERS = 64 };

typedef struct {
    void (*call)(const KgenArgument *arguments, void *result);
    long batch;
    double error, seconds[MOST_TURNS];
} Runner;

/* The arrays of a call, and after them its result. */
typedef struct {
    void *data[MOST_PARAMETERS + 1];
} Copy;

static _Noreturn void fail(const char *message) {
    fprintf(stderr, "race: %s\n", message);
    exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool is_written(const KgenCall *call, int i) {
    return call->kernel->parameters[i].role >= KGEN_OUT;
}

static void *duplicate(const void *data, size_t bytes) {
    void *copy = malloc(bytes + 1);
    if (!copy) fail("out of memory");
    return memcpy(copy, data, bytes);
}

static Copy copy_outputs(const KgenCall *call) {
    Copy copy = {0};
    for (int i = 0; i < call->kernel->parameter_count; i++)
        if (is_written(call, i)) copy.data[i] = duplicate(call->arguments[i].data, call->arguments[i].bytes);
    copy.data[MOST_PARAMETERS] = duplicate(&call->result, sizeof call->result);
    return copy;
}

static void restore(KgenCall *call, const Copy *inputs, KgenRole least) {
    for (int i = 0; i < call->kernel->parameter_count; i++)
        if (call->kernel->parameters[i].role >= least)
            memcpy(call->arguments[i].data, inputs->data[i], call->arguments[i].bytes);
}

static double number_at(KgenType type, const char *element) {
    KgenValue value = kgen_value_load(type, element);
    return type >= KGEN_F32 ? value.f : (double)value.i;
}

static double distance(KgenType type, const char *actual, const char *expected, size_t bytes) {
    double gap = 0, norm = 0;
    for (size_t at = 0; at < bytes; at += kgen_type_bytes(type)) {
        double a = number_at(type, actual + at), e = number_at(type, expected + at);
        gap += a == e ? 0 : (a - e) * (a - e);
        norm += isfinite(e) ? e * e : 0;
    }
    return gap == 0 ? 0 : isnan(gap) ? INFINITY : sqrt(gap / norm);
}

static double worst_distance(const KgenCall *call, const Copy *expected) {
    KgenType result = call->kernel->result;
    double worst =
        result ? distance(result, (const char *)&call->result, expected->data[MOST_PARAMETERS], kgen_type_bytes(result))
               : 0;
    for (int i = 0; i < call->kernel->parameter_count; i++)
        if (is_written(call, i))
            worst = fmax(worst, distance(call->kernel->parameters[i].type, call->arguments[i].data, expected->data[i],
                                         call->arguments[i].bytes));
    return worst;
}

static double time_batch(KgenCall *call, const Runner *runner) {
    double start = now();
    for (long i = 0; i < runner->batch; i++) runner->call(call->arguments, &call->result);
    return (now() - start) / (double)runner->batch;
}

/* Checks the result, and sizes a batch to a few milliseconds. */
static void prepare(KgenCall *call, Runner *runner, const Copy *inputs, Copy *expected) {
    restore(call, inputs, KGEN_OUT);
    runner->batch = 1;
    double seconds = time_batch(call, runner);
    if (!expected->data[MOST_PARAMETERS]) *expected = copy_outputs(call);
    runner->error = worst_distance(call, expected);
    while (seconds * (double)runner->batch < 2e-3) {
        runner->batch *= 2;
        seconds = time_batch(call, runner);
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static KgenCall *load_call(char **argv, int setting_count) {
    KgenError error;
    const KgenModule *module = kgen_module_load(argv[1], &error);
    if (!module) fail(error.message);
    const KgenKernel *kernel = &module->kernels[0];
    const KgenCase *bench = *argv[2] ? kgen_kernel_case(kernel, argv[2]) : &kernel->cases[0];
    KgenCall *call = kgen_call_new(kernel, bench, (const char *const *)argv + 4, setting_count, &error);
    if (!call || !kgen_call_fill(call, 1, &error)) fail(error.message);
    for (int i = 0; i < kernel->parameter_count; i++)
        if (kernel->parameters[i].role == KGEN_OUT) memset(call->arguments[i].data, 0, call->arguments[i].bytes);
    return call;
}

int main(int argc, char **argv) {
    static Runner runners[MOST_RUNNERS];
    static Copy inputs, expected;
    int first = 4;
    while (first < argc && strcmp(argv[first], "--") != 0) first++;
    int count = argc - ++first, turns = 0;
    if (count < 1 || count > MOST_RUNNERS) fail("usage: race MODULE.so CASE SECONDS [NAME=VALUE]... -- LIBRARY.so...");
    KgenCall *call = load_call(argv, first - 5);
    inputs = copy_outputs(call);
    for (int i = 0; i < count; i++) {
        void *library = dlopen(argv[first + i], RTLD_NOW);
        if (!library) fail(dlerror());
        *(void **)&runners[i].call = dlsym(library, "race_call");
        prepare(call, &runners[i], &inputs, &expected);
    }
    for (double end = now() + strtod(argv[3], NULL); turns < FEWEST_TURNS || (turns < MOST_TURNS && now() < end);
         turns++)
        for (int i = 1; i < count; i++) {
            restore(call, &inputs, KGEN_INOUT);
            runners[i].seconds[turns] = time_batch(call, &runners[i]);
        }
    for (int i = 1; i < count; i++) {
        qsort(runners[i].seconds, (size_t)turns, sizeof(double), ascending);
        printf("%g %g\n", runners[i].seconds[turns / 2], runners[i].error);
    }
    kgen_call_free(call);
    return 0;
}

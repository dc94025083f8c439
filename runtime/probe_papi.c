/* One named PAPI event, summed over a module's threads. Each thread counts for itself, since attaching to another
 * thread is refused where there are no hardware counters, as on most virtual machines. */
#include "probe.h"

#include <stdlib.h>

#if !defined(KGEN_WITHOUT_PAPI) && __has_include(<papi.h>)
#include <papi.h>
#include <pthread.h>

#define PAPI_FUNCTIONS(X)                                                                                              \
    X(PAPI_library_init, int, (int))                                                                                   \
    X(PAPI_thread_init, int, (unsigned long (*)(void)))                                                                \
    X(PAPI_strerror, char *, (int))                                                                                    \
    X(PAPI_create_eventset, int, (int *))                                                                              \
    X(PAPI_add_named_event, int, (int, const char *))                                                                  \
    X(PAPI_start, int, (int))                                                                                          \
    X(PAPI_read, int, (int, long long *))                                                                              \
    X(PAPI_stop, int, (int, long long *))                                                                              \
    X(PAPI_cleanup_eventset, int, (int))                                                                               \
    X(PAPI_destroy_eventset, int, (int *))

typedef struct {
    PAPI_FUNCTIONS(KGEN_MEMBER)
} Api;

typedef struct {
    int set, status;
    long long sum;
} ThreadCount;

typedef struct {
    char *event;
    const KgenModule *module;
    Api api;
    bool has_failed;
    KgenError failure;
    ThreadCount *threads; /* from the first start to the report */
    int thread_count;
} Papi;

static bool check(Papi *papi, int status) {
    if (status == PAPI_OK || papi->has_failed) return !papi->has_failed;
    papi->has_failed = true;
    const char *text = papi->api.PAPI_strerror(status);
    return kgen_fail(&papi->failure, "PAPI: %s", text ? text : "an unknown error");
}

static unsigned long thread_id(void) {
    return (unsigned long)pthread_self();
}

static bool load(Papi *papi) {
    static const KgenSymbol symbols[] = {PAPI_FUNCTIONS(KGEN_SYMBOL)};
    Api *api = &papi->api;
    char name[32];
    KGEN_SET_TEXT(name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
    papi->has_failed = !kgen_library_load(name, symbols, KGEN_COUNT_OF(symbols), api, &papi->failure) &&
                       !kgen_library_load("libpapi.so", symbols, KGEN_COUNT_OF(symbols), api, NULL);
    if (papi->has_failed) return false;
    int version = api->PAPI_library_init(PAPI_VER_CURRENT);
    if (version != PAPI_VER_CURRENT) return check(papi, version < 0 ? version : PAPI_EINVAL);
    return check(papi, api->PAPI_thread_init(thread_id));
}

static void on_each_thread(Papi *papi, void (*visit)(int thread, void *data)) {
    if (papi->module)
        papi->module->threads(0, visit, papi);
    else
        visit(0, papi);
}

static void begin_counting(int thread, void *data) {
    Papi *papi = data;
    ThreadCount *count = &papi->threads[thread];
    count->status = papi->api.PAPI_create_eventset(&count->set);
    if (count->status == PAPI_OK) count->status = papi->api.PAPI_add_named_event(count->set, papi->event);
    if (count->status == PAPI_OK) count->status = papi->api.PAPI_start(count->set);
}

static void add_count(Papi *papi, int thread, int sign) {
    ThreadCount *count = &papi->threads[thread];
    long long value = 0;
    if (count->status == PAPI_OK && count->set != PAPI_NULL) count->status = papi->api.PAPI_read(count->set, &value);
    count->sum += sign * value;
}

static void note_start(int thread, void *papi) {
    add_count(papi, thread, -1);
}

static void note_stop(int thread, void *papi) {
    add_count(papi, thread, 1);
}

static void end_counting(int thread, void *data) {
    Papi *papi = data;
    int *set = &papi->threads[thread].set;
    if (*set == PAPI_NULL) return;
    papi->api.PAPI_stop(*set, NULL);
    papi->api.PAPI_cleanup_eventset(*set);
    papi->api.PAPI_destroy_eventset(set);
}

static void papi_start(void *state) {
    Papi *papi = state;
    if (!papi->threads && !papi->has_failed && load(papi)) {
        papi->thread_count = papi->module ? papi->module->threads(0, NULL, NULL) : 1;
        papi->threads = kgen_allocate((size_t)papi->thread_count, sizeof(ThreadCount));
        for (int i = 0; i < papi->thread_count; i++) papi->threads[i].set = PAPI_NULL;
        on_each_thread(papi, begin_counting);
    }
    if (papi->threads) on_each_thread(papi, note_start);
}

static void papi_stop(void *state) {
    if (((Papi *)state)->threads) on_each_thread(state, note_stop);
}

static long long take_total(Papi *papi) {
    long long total = 0;
    if (!papi->threads) return 0;
    on_each_thread(papi, end_counting);
    for (int i = 0; i < papi->thread_count; i++)
        if (check(papi, papi->threads[i].status)) total += papi->threads[i].sum;
    free(papi->threads);
    papi->threads = NULL;
    return total;
}

static void papi_report(void *state, int64_t calls, KgenMeasurement *measurement) {
    Papi *papi = state;
    char name[KGEN_NAME_BYTES];
    long long total = take_total(papi);
    KGEN_SET_TEXT(name, "papi:%s", papi->event);
    if (papi->has_failed)
        kgen_reading_add_missing(measurement, name, papi->failure.message);
    else
        kgen_reading_add(measurement, name, (double)total / (double)calls);
}

static void papi_close(void *state) {
    take_total(state);
    free(((Papi *)state)->event);
    free(state);
}

KgenProbe kgen_probe_papi(const char *event, const KgenModule *module) {
    Papi *papi = kgen_allocate(1, sizeof *papi);
    papi->event = kgen_format("%s", event);
    papi->module = module;
    return (KgenProbe){papi, 0, papi_start, papi_stop, papi_report, papi_close};
}
#else
static void report_absence(void *name, int64_t calls, KgenMeasurement *measurement) {
    (void)calls;
    kgen_reading_add_missing(measurement, name, "the runtime was built without PAPI (libpapi-dev)");
}

KgenProbe kgen_probe_papi(const char *event, const KgenModule *module) {
    (void)module;
    return (KgenProbe){.state = kgen_format("papi:%s", event), .report = report_absence, .close = free};
}
#endif

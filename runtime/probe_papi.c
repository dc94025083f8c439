/* One named PAPI event, summed over the threads of the process. An event set counts one thread, and OpenMP's are
 * already running by now, so each gets a set attached to it. */
#include "affinity.h"
#include "probe.h"

#include <stdlib.h>

typedef struct {
    char *event;
    bool has_failed;
    KgenError failure;
    struct Counting *counting;
    long long sum;
} Papi;

#if !defined(KGEN_WITHOUT_PAPI) && __has_include(<papi.h>)
#include <papi.h>

#define PAPI_FUNCTIONS(X)                                                                                              \
    X(PAPI_library_init, int, (int))                                                                                   \
    X(PAPI_strerror, char *, (int))                                                                                    \
    X(PAPI_create_eventset, int, (int *))                                                                              \
    X(PAPI_add_named_event, int, (int, const char *))                                                                  \
    X(PAPI_attach, int, (int, unsigned long))                                                                          \
    X(PAPI_start, int, (int))                                                                                          \
    X(PAPI_read, int, (int, long long *))                                                                              \
    X(PAPI_stop, int, (int, long long *))                                                                              \
    X(PAPI_cleanup_eventset, int, (int))                                                                               \
    X(PAPI_destroy_eventset, int, (int *))

typedef struct {
    PAPI_FUNCTIONS(KGEN_MEMBER)
} Api;

typedef struct Counting {
    Api api;
    int *sets;
    int count;
} Counting;

static bool check(Papi *papi, int status) {
    if (status == PAPI_OK || papi->has_failed) return !papi->has_failed;
    papi->has_failed = true;
    const char *text = papi->counting->api.PAPI_strerror(status);
    return kgen_fail(&papi->failure, "PAPI: %s", text ? text : "an unknown error");
}

static bool load(Papi *papi) {
    static const KgenSymbol symbols[] = {PAPI_FUNCTIONS(KGEN_SYMBOL)};
    Api *api = &papi->counting->api;
    char name[32];
    KGEN_SET_TEXT(name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
    papi->has_failed = !kgen_library_load(name, symbols, KGEN_COUNT_OF(symbols), api, &papi->failure) &&
                       !kgen_library_load("libpapi.so", symbols, KGEN_COUNT_OF(symbols), api, NULL);
    if (papi->has_failed) return false;
    int version = api->PAPI_library_init(PAPI_VER_CURRENT);
    return version == PAPI_VER_CURRENT || check(papi, version < 0 ? version : PAPI_EINVAL);
}

static bool count_thread(Papi *papi, pid_t thread) {
    Counting *counting = papi->counting;
    int set = PAPI_NULL;
    if (!check(papi, counting->api.PAPI_create_eventset(&set))) return false;
    counting->sets[counting->count++] = set;
    return check(papi, counting->api.PAPI_add_named_event(set, papi->event)) &&
           check(papi, counting->api.PAPI_attach(set, (unsigned long)thread)) &&
           check(papi, counting->api.PAPI_start(set));
}

static void begin_counting(Papi *papi) {
    papi->counting = kgen_allocate(1, sizeof(Counting));
    if (!load(papi)) return;
    int count;
    pid_t *threads = kgen_thread_ids(&count);
    papi->counting->sets = kgen_allocate((size_t)count, sizeof(int));
    if (count == 0) papi->has_failed = !kgen_fail(&papi->failure, "/proc does not list this process's threads");
    for (int i = 0; i < count && count_thread(papi, threads[i]);) i++;
    free(threads);
}

static long long read_total(Papi *papi) {
    long long total = 0, value = 0;
    for (int i = 0; i < papi->counting->count && !papi->has_failed; i++)
        if (check(papi, papi->counting->api.PAPI_read(papi->counting->sets[i], &value))) total += value;
    return total;
}

static void end_counting(Papi *papi) {
    Counting *counting = papi->counting;
    if (!counting) return;
    for (int i = 0; i < counting->count; i++) {
        counting->api.PAPI_stop(counting->sets[i], NULL);
        counting->api.PAPI_cleanup_eventset(counting->sets[i]);
        counting->api.PAPI_destroy_eventset(&counting->sets[i]);
    }
    free(counting->sets);
    free(counting);
    papi->counting = NULL;
}
#else
static void begin_counting(Papi *papi) {
    papi->has_failed = !kgen_fail(&papi->failure, "the runtime was built without PAPI (libpapi-dev)");
}

static long long read_total(Papi *papi) {
    (void)papi;
    return 0;
}

static void end_counting(Papi *papi) {
    (void)papi;
}
#endif

static void papi_start(void *state) {
    Papi *papi = state;
    if (!papi->counting && !papi->has_failed) begin_counting(papi);
    if (!papi->has_failed) papi->sum -= read_total(papi);
}

static void papi_stop(void *state) {
    Papi *papi = state;
    if (!papi->has_failed) papi->sum += read_total(papi);
}

static void papi_report(void *state, int64_t calls, KgenMeasurement *measurement) {
    Papi *papi = state;
    char name[KGEN_NAME_BYTES];
    KGEN_SET_TEXT(name, "papi:%s", papi->event);
    if (papi->has_failed)
        kgen_reading_add_missing(measurement, name, papi->failure.message);
    else
        kgen_reading_add(measurement, name, (double)papi->sum / (double)calls);
    papi->sum = 0;
    end_counting(papi);
}

static void papi_close(void *state) {
    Papi *papi = state;
    end_counting(papi);
    free(papi->event);
    free(papi);
}

KgenProbe kgen_probe_papi(const char *event) {
    Papi *papi = kgen_allocate(1, sizeof *papi);
    papi->event = kgen_format("%s", event);
    return (KgenProbe){papi, 0, papi_start, papi_stop, papi_report, papi_close};
}

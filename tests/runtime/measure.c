/* libkgen as a user's program sees it. The monotonic clock is replaced, so every time here is exact. */
#include "kgen.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

enum { CLOCK_COST = 30, MICROSECOND = 1000, MILLISECOND = 1000000 };

static int64_t nanoseconds;

/* The linker sends libkgen's calls here. */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    assert_int_equal(clock, CLOCK_MONOTONIC);
    nanoseconds += CLOCK_COST;
    *time = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

typedef struct {
    int64_t cost, first_cost, step; /* call k takes cost + step * (k % 5) */
    int64_t calls, restores, watched;
    bool is_dirty, is_watched;
} Function;

static void run(void *data) {
    Function *function = data;
    nanoseconds +=
        function->cost + function->step * (function->calls % 5) + (function->calls ? 0 : function->first_cost);
    function->calls++;
    function->watched += function->is_watched;
    assert_false(function->is_dirty && function->restores);
    function->is_dirty = true;
}

static void restore(void *data) {
    Function *function = data;
    nanoseconds += 3 * MICROSECOND;
    assert_false(function->is_watched);
    function->restores++;
    function->is_dirty = false;
}

static KgenMeasurement measure(Function *function, bool is_restored, KgenOptions options) {
    KgenMeasurement measurement;
    KgenWork work = {.run = run, .restore = is_restored ? restore : NULL, .data = function};
    assert_true(kgen_measure(&work, &options, &measurement, NULL));
    return measurement;
}

#define ASSERT_NANOSECONDS(seconds, expected) assert_true(fabs(1e9 * (seconds) - (expected)) < 0.01)

static void test_statistics_leave_out_the_warm_up(void **state) {
    (void)state;
    Function function = {.cost = MILLISECOND, .step = MILLISECOND, .first_cost = 500 * MILLISECOND};
    KgenMeasurement measurement = measure(&function, false, (KgenOptions){.repeat = 5});
    assert_int_equal(measurement.samples, 5);
    ASSERT_NANOSECONDS(measurement.seconds.min, 1e6);
    ASSERT_NANOSECONDS(measurement.seconds.median, 3e6);
    ASSERT_NANOSECONDS(measurement.seconds.mean, 3e6);
    ASSERT_NANOSECONDS(measurement.seconds.max, 5e6);
    ASSERT_NANOSECONDS(measurement.seconds.stddev, sqrt(2.5) * 1e6);
    assert_true(measurement.is_noisy);
}

static void test_warm_work_is_called_only_for_its_samples(void **state) {
    (void)state;
    Function function = {.cost = MILLISECOND};
    assert_int_equal(measure(&function, false, (KgenOptions){.repeat = 2, .is_warm = true}).samples, 2);
    assert_int_equal(function.calls, 2);
}

static void test_short_calls_are_batched(void **state) {
    (void)state;
    KgenMeasurement measurement = measure(&(Function){.cost = 2}, false, (KgenOptions){.repeat = 3});
    assert_true(measurement.calls_per_sample > 10000);
    ASSERT_NANOSECONDS(measurement.seconds.median, 2);
    assert_false(measurement.is_noisy);
}

static void test_every_call_is_restored_outside_the_time(void **state) {
    (void)state;
    Function function = {.cost = 7};
    ASSERT_NANOSECONDS(measure(&function, true, (KgenOptions){.repeat = 3}).seconds.median, 7);
    assert_int_equal(function.restores, function.calls);
}

static void test_sampling_ends_when_steady_or_out_of_time(void **state) {
    (void)state;
    assert_in_range(measure(&(Function){.cost = MILLISECOND}, false, (KgenOptions){0}).samples, 10, 300);
    Function unsteady = {.cost = 10 * MILLISECOND, .step = 5 * MILLISECOND};
    assert_in_range(measure(&unsteady, false, (KgenOptions){.max_seconds = 1}).samples, 48, 52);
    assert_int_equal(measure(&(Function){.cost = 9000LL * MILLISECOND}, false, (KgenOptions){0}).samples, 3);
}

static void test_a_negative_count_is_refused(void **state) {
    (void)state;
    KgenMeasurement measurement;
    KgenError error;
    assert_false(kgen_measure(&(KgenWork){.run = run}, &(KgenOptions){.repeat = -1}, &measurement, &error));
    assert_non_null(strstr(error.message, "number of samples"));
}

static void toggle_watching(void *state) {
    ((Function *)state)->is_watched ^= true;
    nanoseconds += MILLISECOND;
}

static void report_watched(void *state, int64_t calls, KgenMeasurement *measurement) {
    kgen_reading_add(measurement, "seen", (double)((Function *)state)->watched / (double)calls);
    kgen_reading_add_missing(measurement, "unseen", "it is too dark");
}

static void test_a_users_probe_sees_calls_alone_and_costs_no_time(void **state) {
    (void)state;
    Function function = {.cost = 100};
    KgenProbe probe = {.state = &function, .start = toggle_watching, .stop = toggle_watching, .report = report_watched};
    KgenMeasurement measurement =
        measure(&function, true, (KgenOptions){.repeat = 3, .probes = &probe, .probe_count = 1});
    ASSERT_NANOSECONDS(measurement.seconds.max, 100);
    assert_int_equal(measurement.reading_count, 2);
    assert_true(measurement.readings[0].value == 1 && isnan(measurement.readings[1].value));
    assert_string_equal(measurement.readings[1].reason, "it is too dark");
}

static void *wait_at(void *barrier) {
    pthread_barrier_wait(barrier);
    return NULL;
}

static void test_pinning_reaches_other_threads_and_can_be_undone(void **state) {
    (void)state;
    cpu_set_t allowed, now;
    pthread_barrier_t barrier;
    pthread_t thread;
    char cpu[16];
    sched_getaffinity(0, sizeof allowed, &allowed);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, wait_at, &barrier);
    int present = sched_getcpu();
    snprintf(cpu, sizeof cpu, "%d", present);
    assert_int_equal(kgen_pin(cpu, NULL), 1);
    pthread_getaffinity_np(thread, sizeof now, &now);
    assert_true(CPU_COUNT(&now) == 1 && CPU_ISSET(present, &now));
    assert_int_equal(kgen_pin(NULL, NULL), CPU_COUNT(&allowed));
    pthread_getaffinity_np(thread, sizeof now, &now);
    assert_true(CPU_EQUAL(&now, &allowed));
    wait_at(&barrier);
    pthread_join(thread, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_statistics_leave_out_the_warm_up),
        cmocka_unit_test(test_warm_work_is_called_only_for_its_samples),
        cmocka_unit_test(test_short_calls_are_batched),
        cmocka_unit_test(test_every_call_is_restored_outside_the_time),
        cmocka_unit_test(test_sampling_ends_when_steady_or_out_of_time),
        cmocka_unit_test(test_a_negative_count_is_refused),
        cmocka_unit_test(test_a_users_probe_sees_calls_alone_and_costs_no_time),
        cmocka_unit_test(test_pinning_reaches_other_threads_and_can_be_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

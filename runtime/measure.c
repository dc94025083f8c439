/* The repeat loop. A sample is the mean time of enough calls to dwarf the clock's resolution. Calls run back to back
 * between two readings of the clock, unless something must happen before each: then each is timed alone. */
#include "device.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static const double WARM_UP_SECONDS = 0.05, LEAST_SAMPLING_SECONDS = 0.2, DEFAULT_MAX_SECONDS = 2, PROBE_SECONDS = 0.05;
static const double STEADY_SHARE = 0.01, NOISY_SHARE = 0.05;
enum { FEWEST_SAMPLES = 3, FEWEST_STEADY_SAMPLES = 10, MOST_SAMPLES = 100000000 };

typedef struct {
    const KgenWork *work;
    KgenDevice *device;
    double clock_cost; /* what timing nothing gives */
    void *evicting[2]; /* for a cold run: two buffers, each larger than the caches */
    size_t evicting_bytes;
    int64_t calls; /* in a sample */
    double *samples;
    int64_t count, capacity;
} Sampler;

static bool needs_preparing(const Sampler *sampler) {
    return sampler->work->restore || sampler->evicting_bytes;
}

static void prepare(const Sampler *sampler) {
    if (sampler->work->restore) sampler->work->restore(sampler->work->data);
    if (sampler->evicting_bytes)
        sampler->device->backend->copy(sampler->device, sampler->evicting[0], sampler->evicting[1],
                                       sampler->evicting_bytes);
}

static void run_calls(const KgenWork *work, int64_t calls) {
    for (int64_t i = 0; i < calls; i++) work->run(work->data);
}

static double time_calls(const Sampler *sampler, int64_t calls) {
    KgenDevice *device = sampler->device;
    device->backend->start(device);
    run_calls(sampler->work, calls);
    return device->backend->stop(device) - sampler->clock_cost;
}

static double take_sample(const Sampler *sampler) {
    int64_t together = needs_preparing(sampler) ? 1 : sampler->calls;
    double seconds = 0;
    for (int64_t done = 0; done < sampler->calls; done += together) {
        prepare(sampler);
        seconds += time_calls(sampler, together);
    }
    return fmax(seconds, 0) / (double)sampler->calls;
}

/* The mean, because a clock with coarse ticks mostly gives 0; the least of several, because of interruptions. */
static double measure_clock_cost(const Sampler *sampler) {
    enum { TRIES = 8, READINGS = 64 };
    double least = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        double sum = 0;
        for (int i = 0; i < READINGS; i++) sum += time_calls(sampler, 0);
        least = fmin(least, sum / READINGS);
    }
    return least;
}

static void make_evicting_buffers(Sampler *sampler) {
    KgenDevice *device = sampler->device;
    size_t bytes = (size_t)fmax(2 * (double)device->info.cache_bytes, 64 << 20);
    for (int i = 0; i < 2; i++) sampler->evicting[i] = device->backend->allocate(device, bytes);
    if (device->has_failed) return;
    /* Until it is written, all of the source is one shared page of zeros. */
    device->backend->copy(device, sampler->evicting[1], sampler->evicting[0], bytes);
    sampler->evicting_bytes = bytes;
}

static double shortest_sample_seconds(const KgenDevice *device) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return fmax(device->info.kind == KGEN_CPU ? 50e-6 : 500e-6, 100e-9 * (double)tick.tv_nsec);
}

/* Gives a sample of enough calls. */
static double settle_calls(Sampler *sampler) {
    for (double shortest = shortest_sample_seconds(sampler->device);; sampler->calls *= 2) {
        double start = kgen_now(), sample = take_sample(sampler);
        if (kgen_now() - start >= shortest || sampler->device->has_failed) return sample;
    }
}

/* A short fixed run gets a warm-up no longer than itself. */
static void warm_up(Sampler *sampler, int64_t repeat) {
    take_sample(sampler); /* may compile code or touch fresh pages, so says nothing about the others */
    double start = kgen_now();
    for (int64_t settled = 1; !sampler->device->has_failed; settled++) {
        settle_calls(sampler);
        if (settled == repeat || kgen_now() - start >= WARM_UP_SECONDS) return;
    }
}

static void add_sample(Sampler *sampler, double seconds) {
    if (sampler->count == sampler->capacity) {
        sampler->capacity = 2 * sampler->capacity + 64;
        sampler->samples = kgen_resize(sampler->samples, (size_t)sampler->capacity, sizeof(double));
    }
    sampler->samples[sampler->count++] = seconds;
}

static int compare_seconds(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void sort_samples(Sampler *sampler) {
    qsort(sampler->samples, (size_t)sampler->count, sizeof(double), compare_seconds);
}

static double quantile(const Sampler *sampler, double share) {
    double place = fmin(fmax(share, 0), 1) * (double)(sampler->count - 1), part = place - floor(place);
    return sampler->samples[(size_t)floor(place)] * (1 - part) + sampler->samples[(size_t)ceil(place)] * part;
}

/* Whether the median's 95% confidence interval, which order statistics give for any distribution, is narrow. */
static bool is_steady(Sampler *sampler) {
    sort_samples(sampler);
    double reach = 0.98 / sqrt((double)sampler->count);
    return quantile(sampler, 0.5 + reach) - quantile(sampler, 0.5 - reach) <= STEADY_SHARE * quantile(sampler, 0.5);
}

static void sample_until_steady(Sampler *sampler, double max_seconds) {
    double start = kgen_now();
    for (int64_t next_look = FEWEST_STEADY_SAMPLES; !sampler->device->has_failed;) {
        add_sample(sampler, take_sample(sampler));
        double spent = kgen_now() - start;
        if (sampler->count >= FEWEST_SAMPLES && spent >= max_seconds) return;
        if (sampler->count < next_look || spent < LEAST_SAMPLING_SECONDS) continue;
        if (is_steady(sampler)) return;
        next_look = sampler->count + sampler->count / 4;
    }
}

static void summarize(Sampler *sampler, KgenMeasurement *measurement) {
    sort_samples(sampler);
    double count = (double)sampler->count, sum = 0, squares = 0;
    for (int64_t i = 0; i < sampler->count; i++) sum += sampler->samples[i];
    double least = quantile(sampler, 0), most = quantile(sampler, 1), mean = fmin(fmax(sum / count, least), most);
    for (int64_t i = 0; i < sampler->count; i++) squares += (sampler->samples[i] - mean) * (sampler->samples[i] - mean);
    double median = quantile(sampler, 0.5), spread = quantile(sampler, 0.75) - quantile(sampler, 0.25);
    *measurement = (KgenMeasurement){
        .samples = sampler->count,
        .calls_per_sample = sampler->calls,
        .seconds = {least, median, mean, most, count > 1 ? sqrt(squares / (count - 1)) : 0},
        .spread = spread,
        .is_noisy = spread > NOISY_SHARE * median,
    };
}

static void start_probe(const KgenProbe *probe, KgenDevice *device) {
    device->backend->wait(device);
    if (probe->start) probe->start(probe->state);
}

static void stop_probe(const KgenProbe *probe, KgenDevice *device) {
    device->backend->wait(device);
    if (probe->stop) probe->stop(probe->state);
}

/* These two give the number of calls that the probe saw. */
static int64_t watch_calls(const Sampler *sampler, const KgenProbe *probe) {
    /* Reading a counter costs far more than reading the clock. */
    int64_t together = needs_preparing(sampler) ? 1 : sampler->calls * (sampler->calls > 1 ? 16 : 1), calls = 0;
    double start = kgen_now();
    do {
        prepare(sampler);
        start_probe(probe, sampler->device);
        run_calls(sampler->work, together);
        stop_probe(probe, sampler->device);
        calls += together;
    } while (kgen_now() - start < PROBE_SECONDS && !sampler->device->has_failed);
    return calls;
}

static int64_t watch_window(const Sampler *sampler, const KgenProbe *probe) {
    int64_t calls = 0;
    start_probe(probe, sampler->device);
    double start = kgen_now();
    do {
        for (int64_t i = 0; i < sampler->calls; i++, calls++) {
            prepare(sampler);
            run_calls(sampler->work, 1);
        }
        sampler->device->backend->wait(sampler->device);
    } while (kgen_now() - start < probe->window_seconds && !sampler->device->has_failed);
    stop_probe(probe, sampler->device);
    return calls;
}

static void apply_probe(const Sampler *sampler, const KgenProbe *probe, KgenMeasurement *measurement) {
    int64_t calls = 0;
    if (probe->start || probe->stop) calls = (probe->window_seconds > 0 ? watch_window : watch_calls)(sampler, probe);
    if (probe->report) probe->report(probe->state, calls, measurement);
}

static void measure(Sampler *sampler, const KgenOptions *options, KgenMeasurement *measurement) {
    KgenDevice *device = sampler->device;
    if (device->info.kind == KGEN_CPU) sampler->clock_cost = measure_clock_cost(sampler);
    if (options->is_cold) make_evicting_buffers(sampler);
    if (device->has_failed) return;
    if (options->is_warm)
        add_sample(sampler, settle_calls(sampler));
    else
        warm_up(sampler, options->repeat);
    if (options->repeat == 0)
        sample_until_steady(sampler, options->max_seconds > 0 ? options->max_seconds : DEFAULT_MAX_SECONDS);
    while (sampler->count < options->repeat && !device->has_failed) add_sample(sampler, take_sample(sampler));
    if (device->has_failed) return;
    summarize(sampler, measurement);
    for (int i = 0; i < options->probe_count; i++) apply_probe(sampler, &options->probes[i], measurement);
}

bool kgen_measure(const KgenWork *work, const KgenOptions *options, KgenMeasurement *measurement, KgenError *error) {
    static const KgenOptions defaults;
    if (!options) options = &defaults;
    if (options->repeat < 0 || options->repeat > MOST_SAMPLES)
        return kgen_fail(error, "the number of samples must be from 1 to %d", MOST_SAMPLES);
    KgenDevice host = kgen_device_host(), *device = work->device ? work->device : &host;
    Sampler sampler = {.work = work, .device = device, .calls = 1};
    device->backend->enter(device);
    measure(&sampler, options, measurement);
    for (int i = 0; i < 2; i++) device->backend->release(device, sampler.evicting[i]);
    free(sampler.samples);
    return kgen_device_check(device, error);
}

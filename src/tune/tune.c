/* The search for one kernel: resume from the journal, evaluate batches until the budget is spent, race, and save. */
#include "affinity.h"
#include "config.h"
#include "drive/toolchain.h"
#include "emit/isa.h"
#include "emit/layout.h"
#include "support.h"
#include "tune/journal.h"
#include "tune/lab.h"
#include "tune/tuned.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A step may take LIMIT_FACTOR times what all of the default's took, and a little more; on a device, that covers the
 * driver's compiler too. */
enum { LIMIT_FACTOR = 10, CPU_GRACE_SECONDS = 3, DEVICE_GRACE_SECONDS = 60, BAR_WIDTH = 20 };
/* CPUs that are left to a GPU's measurement, and how long another rank may take to appear. */
enum { SPARED_CPUS = 2, RANK_SECONDS = 60 };

typedef struct {
    Lab lab;
    const TuneRequest *request;
    TuneReport *tuned;
    Search *search;
    Journal journal;
    Map by_point, by_code; /* results that need not be measured again */
    int quota, own_count;
    double spent, last_time; /* the seconds that the own results account for, and when the last came */
    double race_seconds;     /* of --time, kept back for the race */
    double usual_cost;
    bool has_failed;
} Tuner;

static void show_status(const Tuner *tuner, const char *format, const char *text) {
    if (!isatty(STDERR_FILENO) || (tuner->request->launch && tuner->request->shard > 0)) return;
    fputs("\r\033[K", stderr);
    fprintf(stderr, format, tuner->tuned->kernel, text);
}

static void show_progress(const Tuner *tuner) {
    const SearchSpace *space = tuner->search->space;
    double total = fmin(tuner->quota, space->is_complete ? space->pool.count : space_size(space));
    double seconds = tuner->request->seconds - tuner->race_seconds;
    double share = fmin(fmax(tuner->own_count / total, seconds > 0 ? tuner->spent / seconds : 0), 1);
    int filled = (int)(share * BAR_WIDTH);
    double left = tuner->spent * (1 - share) / share;
    char text[256];
    KGEN_SET_TEXT(text, "[%.*s%*s] %d tried, best %s (%.2fx), %.0f:%02.0f left", filled, "####################",
                  BAR_WIDTH - filled, "", tuner->own_count, tune_cost_text(tuner->tuned, tuner->lab.best_cost),
                  tuner->usual_cost / tuner->lab.best_cost, floor(left / 60), floor(fmod(left, 60)));
    show_status(tuner, "%s %s ", text);
}

static void remember(Tuner *tuner, const Result *result) {
    const SearchSpace *space = tuner->search->space;
    const Result *kept = arena_copy(space->arena, result, sizeof *result);
    map_put_string(space->arena, &tuner->by_point, point_key(space, space->arena, result->point), kept);
    if (*result->code) map_put_string(space->arena, &tuner->by_code, result->code, kept);
}

static void learn_own(Tuner *tuner, const Result *result) {
    remember(tuner, result);
    search_learn(tuner->search, *result);
    tuner->own_count++;
    tuner->spent += result->spent;
    tuner->lab.best_cost = fmin(tuner->lab.best_cost, result->cost);
    if (point_equal(tuner->search->space, result->point, tuner->search->space->usual)) tuner->usual_cost = result->cost;
}

static void record(Tuner *tuner, Result result) {
    double now = kgen_now();
    result.spent = now - tuner->last_time;
    tuner->last_time = now;
    tuner->has_failed = tuner->has_failed || !journal_add(&tuner->journal, &result);
    learn_own(tuner, &result);
    show_progress(tuner);
}

static void record_specimen(void *tuner, Specimen *specimen) {
    record(tuner, specimen->result);
}

/* Records it, if the same point or the same code has been measured. */
static bool recall(Tuner *tuner, const Map *memory, const char *key, Point point) {
    const Result *known = map_get_string(memory, key);
    if (!known) return false;
    Result result = *known;
    result.point = point;
    record(tuner, result);
    return true;
}

static KgenDeviceKind device_kind(const Tuner *tuner) {
    return toolchain_of(tuner->lab.options.target)->device;
}

static double search_seconds_left(const Tuner *tuner) {
    return tuner->request->seconds - tuner->race_seconds - tuner->spent;
}

/* Some proposals on their way. */
typedef struct {
    Batch *batch; /* NULL if there were none */
    SpecimenList specimens;
} Round;

static void measure_round(Tuner *tuner, Round round) {
    Batch *batch = round.batch;
    SpecimenList fresh = {0}, twins = {0};
    Map codes = {0};
    if (tuner->request->seconds) batch->deadline = tuner->last_time + search_seconds_left(tuner);
    EACH (specimen, round.specimens) {
        const Result *result = &(*specimen)->result;
        if (result->outcome != OUTCOME_OK) record(tuner, *result);
        if (result->outcome != OUTCOME_OK || recall(tuner, &tuner->by_code, result->code, result->point)) continue;
        PUSH(batch->arena, *(map_get_string(&codes, result->code) ? &twins : &fresh), *specimen);
        map_put_string(batch->arena, &codes, result->code, result);
    }
    tuner->has_failed |= !batch_measure(batch, fresh, false, record_specimen, tuner);
    EACH (twin, twins) recall(tuner, &tuner->by_code, (*twin)->result.code, (*twin)->result.point);
}

typedef struct {
    double times[4]; /* when building began, when it ended, and when each of two measurements did */
    int count;
} Stopwatch;

static void note_time(void *data, Specimen *specimen) {
    (void)specimen;
    Stopwatch *watch = data;
    watch->times[watch->count++] = kgen_now();
}

static void set_limits(Tuner *tuner, const double *times) {
    int grace = device_kind(tuner) == KGEN_CPU ? CPU_GRACE_SECONDS : DEVICE_GRACE_SECONDS;
    if (!tuner->lab.limit_seconds) tuner->lab.limit_seconds = grace + LIMIT_FACTOR * (times[2] - times[1]);
    double race = lab_race_seconds(times[1] - times[0], times[2] - times[1], times[3] - times[2]);
    bool races = tuner->request->shard_count == 1 || tuner->request->launch;
    tuner->race_seconds = races ? fmin(race, tuner->request->seconds / 2) : 0;
}

/* Even when resuming: it shows that the kernel runs, and how long things take. Its module lasts as long as `batch`. */
static bool evaluate_usual(Tuner *tuner, Batch *batch) {
    Lab *lab = &tuner->lab;
    Stopwatch watch = {{kgen_now()}, 1};
    Specimen usual = {.result = {.point = lab->space->usual, .code = lab->usual_code, .message = ""}};
    lab->limit_seconds = tuner->request->timeout;
    if (!(usual.module = lab->usual_module = batch_build_usual(batch))) return false;
    note_time(&watch, &usual);
    if (!batch_measure(batch, (SpecimenList){(Specimen *[]){&usual, &usual}, 2, 2}, true, note_time, &watch))
        return false;
    if (usual.result.outcome != OUTCOME_OK) {
        report_error(lab->driver->context, NOWHERE, "cannot measure the default of %s: %s", tuner->tuned->kernel,
                     usual.result.message);
        return false;
    }
    set_limits(tuner, watch.times);
    if (isnan(tuner->usual_cost)) record(tuner, usual.result);
    return true;
}

/* Gives how many other shards of this launch have ended. */
static int learn_from_shards(Tuner *tuner) {
    Arena arena = {0};
    SearchSpace *space = tuner->search->space;
    int finished;
    ResultList results = journal_read_shards(&tuner->journal, &arena, tuner->usual_cost, &finished);
    EACH (result, results) {
        if (map_get_string(&tuner->search->taken, point_key(space, &arena, result->point))) continue;
        result->point = point_copy(space, space->arena, result->point);
        result->code = arena_printf(space->arena, "%s", result->code);
        result->message = arena_printf(space->arena, "%s", result->message);
        search_learn(tuner->search, *result);
    }
    arena_free(&arena);
    return finished;
}

static bool learns(const Tuner *tuner) {
    return tuner->request->strategy == STRATEGY_MODEL || tuner->request->strategy == STRATEGY_GENETIC;
}

/* Compilers beside a CUDA kernel do not disturb it. But proposals are then a round behind the results, which costs a
 * strategy that learns some evaluations. */
static bool builds_while_measuring(const Tuner *tuner) {
    return device_kind(tuner) == KGEN_CUDA && kgen_cpu_count() > 2 * SPARED_CPUS &&
           (!learns(tuner) || !tuner->request->budget);
}

/* Larger rounds share the compiler's start-up among more candidates; smaller ones learn sooner. */
static int round_size(const Tuner *tuner, int pending) {
    double size = fmin(fmax(24 * kgen_cpu_count(), 32), 128);
    if (learns(tuner)) size = fmin(size, fmax(fmin(fmax(4 * kgen_cpu_count(), 8), 16), tuner->own_count / 4.0));
    if (tuner->request->seconds)
        size = fmin(size, ceil(search_seconds_left(tuner) * tuner->own_count / tuner->spent) - pending);
    return (int)fmin(size, tuner->quota - tuner->own_count - pending);
}

/* `pending` proposals have no result yet. */
static Round begin_round(Tuner *tuner, int pending) {
    int size = round_size(tuner, pending);
    if (size <= 0 || tuner->has_failed) return (Round){0};
    if (tuner->request->shard_count > 1) learn_from_shards(tuner);
    PointList points = search_propose(tuner->search, size), unknown = {0};
    if (points.count == 0) return (Round){0};
    Batch *batch = batch_new(&tuner->lab);
    EACH (point, points)
        if (!recall(tuner, &tuner->by_point, point_key(tuner->search->space, batch->arena, *point), *point))
            PUSH(batch->arena, unknown, *point);
    Round round = {batch, batch_specimens(batch, unknown)};
    int builders = kgen_cpu_count() - (pending ? SPARED_CPUS : 0);
    tuner->has_failed |= !batch_start_building(batch, round.specimens, &tuner->by_code, builders);
    return round;
}

static void search_space(Tuner *tuner) {
    for (Round round = begin_round(tuner, 0), next; round.batch; round = next) {
        int before = tuner->own_count;
        batch_finish_building(round.batch);
        next = builds_while_measuring(tuner) ? begin_round(tuner, round.specimens.count) : (Round){0};
        if (!tuner->has_failed) measure_round(tuner, round);
        bool is_late = round.specimens.count && tuner->own_count == before;
        batch_free(round.batch);
        if (!next.batch && !is_late) next = begin_round(tuner, 0);
    }
}

static void add_conditions(Tuner *tuner) {
    const TuneRequest *request = tuner->request;
    Lab *lab = &tuner->lab;
    Context *context = lab->driver->context;
    Arena *arena = context->arena;
    const Setting *settings = lab->driver->settings.items;
    const char *threads = getenv("OMP_NUM_THREADS");
    const Condition conditions[] = {
        {"source", lab->source_hash, false},
        {"options", tuning_options(context, (DefinitionList){0}), false},
        {"ISA", tuner->tuned->isa, false},
        {"generated code", lab->usual_code, false},
        {"objective", request->objective, false},
        {"choice of bench blocks", layout_join(arena, request->labels, "\n"), false},
        {"--set", layout_join(arena, request->settings, "\n"), false},
        {"compiler", module_compiler_key(lab->driver, lab->options.target), true},
        {"compiler flags",
         arena_printf(arena, "%s; %s; OpenMP %s", settings[lab_flags_setting(lab)].value,
                      settings[SETTING_LDFLAGS].value, settings[SETTING_OPENMP].value),
         false},
        {"device", tuner->tuned->device, true},
        {"threads",
         arena_printf(arena, "%d %s of %d on %s", request->threads, threads ? threads : "", kgen_cpu_count(),
                      request->pin ? request->pin : "any"),
         true},
    };
    for (int i = 0; i < COUNT_OF(conditions); i++) PUSH(arena, tuner->journal.conditions, conditions[i]);
}

static bool resume(Tuner *tuner) {
    const TuneRequest *request = tuner->request;
    Context *context = tuner->lab.driver->context;
    const char *ending = strrchr(request->output, '.');
    int length = (int)(ending && !strchr(ending, '/') ? (size_t)(ending - request->output) : strlen(request->output));
    tuner->journal = (Journal){
        .context = context,
        .space = tuner->search->space,
        .stem = arena_printf(context->arena, "%.*s.journal/%s-%s", length, request->output, tuner->tuned->kernel,
                             tuner->tuned->target),
        .search_name = arena_printf(context->arena, "%s %llu", strategy_names[request->strategy],
                                    (unsigned long long)request->seed),
        .launch = request->launch,
    };
    add_conditions(tuner);
    if (!journal_open(&tuner->journal, request->shard, request->shard_count, request->restarts)) return false;
    EACH (result, tuner->journal.other) remember(tuner, result);
    EACH (result, tuner->journal.own) learn_own(tuner, result);
    tuner->tuned->resumed_count = tuner->own_count;
    tuner->search->random.state += (uint64_t)tuner->own_count;
    return true;
}

static bool await_ranks(Tuner *tuner) {
    int count = tuner->request->shard_count;
    show_status(tuner, "%s: %s ", "waiting for the other ranks");
    for (double start = kgen_now(); learn_from_shards(tuner) < count - 1; usleep(200000)) {
        const char *missing = kgen_now() - start > RANK_SECONDS ? journal_find_missing(&tuner->journal, count) : NULL;
        if (!missing) continue;
        report_error(tuner->lab.driver->context, NOWHERE, "%s has not appeared; the ranks must share that folder",
                     missing);
        tuner->has_failed = true;
        return false;
    }
    return true;
}

/* Gives whether this process is the one to race the finalists. */
static bool gather(Tuner *tuner) {
    const TuneRequest *request = tuner->request;
    journal_finish(&tuner->journal);
    if (request->shard_count > 1 && (!request->launch || request->shard > 0)) return false;
    if (!request->is_merge) return !request->launch || await_ranks(tuner);
    int before = tuner->search->results.count;
    learn_from_shards(tuner);
    if (tuner->search->results.count > before) return true;
    report_error(tuner->lab.driver->context, NOWHERE, "there are no results of shards to merge beside %s",
                 tuner->journal.path);
    tuner->has_failed = true;
    return false;
}

static bool save(Tuner *tuner) {
    const TuneReport *tuned = tuner->tuned;
    Context *context = tuner->lab.driver->context;
    Tuning tuning = {.kernel = tuned->kernel,
                     .target = tuned->target,
                     .isa = tuned->isa,
                     .device = tuned->device,
                     .source_hash = tuner->lab.source_hash,
                     .generator = PACKAGE_STRING,
                     .options = tuning_options(context, (DefinitionList){0}),
                     .flags = lab_flags(&tuner->lab, tuned->best),
                     .gain = arena_printf(context->arena, "%.2f", tune_gain(tuned)),
                     .values = lab_all_values(&tuner->lab, tuned->best)};
    return tuned_add(context, tuner->request->output, &tuning);
}

static bool finish(Tuner *tuner) {
    TuneReport *tuned = tuner->tuned;
    if (gather(tuner)) {
        show_status(tuner, "%s: %s ", "racing and checking the finalists");
        return lab_race(&tuner->lab, tuned) && save(tuner);
    }
    Result best = search_ranking(tuner->search, tuned->space.arena).items[0];
    tuned->best = best.point;
    tuned->best_cost = best.cost;
    tuned->usual_cost = tuner->usual_cost;
    return !tuner->has_failed;
}

static int quota_of(const TuneRequest *request) {
    if (request->is_merge) return 0;
    if (!request->budget) return INT_MAX;
    /* Every shard measures the default, which counts once. */
    int others = request->budget - 1;
    return 1 + others / request->shard_count + (request->shard < others % request->shard_count);
}

static bool tune_kernel(Driver *driver, const TuneRequest *request, GenerateOptions options, TuneReport *tuned) {
    Tuner *tuner = NEW(driver->context->arena, Tuner);
    *tuner = (Tuner){.lab = {.driver = driver, .request = request, .options = options, .space = &tuned->space},
                     .request = request,
                     .tuned = tuned,
                     .search = &tuned->search,
                     .quota = quota_of(request),
                     .last_time = kgen_now(),
                     .usual_cost = NAN};
    if (!lab_open(&tuner->lab)) return false;
    search_start(tuner->search, &tuned->space, request->strategy, request->seed, request->shard, request->shard_count);
    Batch *usual = batch_new(&tuner->lab);
    bool is_done = resume(tuner) && evaluate_usual(tuner, usual);
    if (is_done) search_space(tuner);
    is_done = is_done && !tuner->has_failed && finish(tuner);
    show_status(tuner, "%.0s%s", "");
    journal_close(&tuner->journal);
    batch_free(usual);
    return is_done;
}

static bool has_parameter(const Kernel *kernel, const char *setting) {
    EACH (parameter, kernel->parameters) {
        size_t length = strlen((*parameter)->name);
        if (strncmp(setting, (*parameter)->name, length) == 0 && setting[length] == '=') return true;
    }
    return false;
}

static bool has_label(const Kernel *kernel, const char *label) {
    EACH (bench, kernel->benches)
        if (strcmp(bench->label, label) == 0) return true;
    return false;
}

typedef bool KernelTest(const Kernel *kernel, const char *word);

static StringList those_for(Arena *arena, const Kernel *kernel, StringList words, KernelTest *fits) {
    StringList fitting = {0};
    EACH (word, words)
        if (fits(kernel, *word)) PUSH(arena, fitting, *word);
    return fitting;
}

static bool all_fit(const Generation *generation, StringList words, KernelTest *fits, const char *option) {
    EACH (word, words) {
        bool is_used = false;
        EACH (entry, generation->entries) is_used |= fits(entry->kernel, *word);
        if (is_used) continue;
        report_error(generation->context, NOWHERE, "%s %s fits none of the kernels", option, *word);
        return false;
    }
    return true;
}

static bool is_possible(Driver *driver, const TuneRequest *request, const Generation *generation) {
    Context *context = driver->context;
    const char *missing = driver_missing(driver, request->generate.target),
               *isa = generation->entries.items[0].variants.items[0].machine->isa;
    if (!missing && isa && !isa_runs_here(generation->templates, isa)) missing = "this CPU lacks that ISA";
    if (missing) report_error(context, NOWHERE, "cannot tune for %s: %s", request->generate.target, missing);
    return !missing && generate_check_definitions(context) && tuned_is_writable(context, request->output) &&
           all_fit(generation, request->labels, has_label, "--case") &&
           all_fit(generation, request->settings, has_parameter, "--set");
}

bool tune_run(Driver *driver, const TuneRequest *request, TuneReportList *reports) {
    Arena *arena = driver->context->arena;
    GenerateOptions options = request->generate;
    if (strcmp(options.target, "c") != 0)
        options.isas = (StringList){0};
    else if (options.isas.count == 0)
        PUSH(arena, options.isas, "native");
    const Generation *generation = generate(driver->context, &options);
    if (!generation || !is_possible(driver, request, generation)) return false;
    EACH (entry, generation->entries) {
        TuneRequest *own = arena_copy(arena, request, sizeof *request);
        own->labels = those_for(arena, entry->kernel, request->labels, has_label);
        own->settings = those_for(arena, entry->kernel, request->settings, has_parameter);
        if (request->labels.count && !own->labels.count) continue;
        TuneReport *tuned = NEW(arena, TuneReport);
        const char *isa = entry->variants.items[0].machine->isa;
        *tuned = (TuneReport){entry->kernel->name,
                              options.target,
                              isa ? isa : "",
                              driver_device(driver, options.target)->name,
                              request->objective,
                              strcmp(request->objective, "time") == 0     ? "s"
                              : strcmp(request->objective, "energy") == 0 ? "J"
                                                                          : "",
                              .best = NULL};
        options.kernels = (StringList){&tuned->kernel, 1, 1};
        if (isa) options.isas = (StringList){&tuned->isa, 1, 1};
        if (!tune_kernel(driver, own, options, tuned)) return false;
        PUSH(arena, *reports, tuned);
    }
    return true;
}

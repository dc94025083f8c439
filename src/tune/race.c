/* The best of many noisy timings is mostly the luckiest. So the finalists and the default are timed again, in turns, so
 * that they share the machine's moods: first a heat among many, then a final that alone decides. A winner must beat the
 * default in nearly every round, and then pass `kgenc check`. */
#include "affinity.h"
#include "check/check.h"
#include "tune/lab.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Ten wins of eleven come by chance once in 170 races. */
enum { HEAT_SIZE = 8, HEAT_ROUNDS = 3, FINAL_SIZE = 3, FINAL_ROUNDS = 11, FINAL_WINS = 10, CHECK_SECONDS = 600 };
static const double LEAST_GAIN = 1.02, HOPELESS_FACTOR = 1.3;

typedef struct {
    Specimen *specimen;
    LIST(double) costs;
    Finalist standing;
} Runner;

typedef struct {
    Batch *batch;
    Runner *runners; /* the default is first */
    int count;
} Race;

static void note_cost(void *data, Specimen *specimen) {
    Race *race = data;
    for (Runner *runner = race->runners; runner != race->runners + race->count; runner++)
        if (runner->specimen == specimen) PUSH(race->batch->arena, runner->costs, specimen->result.cost);
}

static int compare_numbers(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double *numbers, int count) {
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    return numbers[count / 2];
}

static void judge(const Race *race, Runner *runner, int rounds) {
    const Result *result = &runner->specimen->result;
    Finalist *standing = &runner->standing;
    *standing = (Finalist){.point = result->point, .cost = INFINITY, .rounds = rounds};
    if (result->outcome > OUTCOME_SLOW) {
        standing->fault = result->message;
        return;
    }
    double gains[FINAL_ROUNDS], costs[FINAL_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        costs[round] = runner->costs.items[round];
        double usual = race->runners->costs.items[round];
        gains[round] = usual == costs[round] ? 1 : usual / costs[round];
        standing->wins += gains[round] > 1;
    }
    standing->gain = median(gains, rounds);
    standing->cost = median(costs, rounds);
}

static int greatest_gain_first(const void *a, const void *b) {
    return compare_numbers(&((const Runner *)b)->standing.gain, &((const Runner *)a)->standing.gain);
}

/* Each round starts one runner later, so that none always follows the same one. */
static bool run_rounds(Race *race, int rounds) {
    SpecimenList order = {0};
    for (int i = 0; i < race->count; i++) race->runners[i].costs.count = 0;
    for (int i = 0; i < rounds * race->count; i++)
        PUSH(race->batch->arena, order, race->runners[(i + i / race->count) % race->count].specimen);
    if (!batch_measure(race->batch, order, true, note_cost, race)) return false;
    const Result *usual = &race->runners->specimen->result;
    if (usual->outcome != OUTCOME_OK) {
        report_error(race->batch->lab->driver->context, NOWHERE, "the default failed in the race: %s", usual->message);
        return false;
    }
    for (int i = 0; i < race->count; i++) judge(race, &race->runners[i], rounds);
    qsort(race->runners + 1, (size_t)race->count - 1, sizeof(Runner), greatest_gain_first);
    return true;
}

/* The default, and the best of those whose code differs. */
static PointList choose_field(const Lab *lab, const Search *search, Arena *arena) {
    ResultList ranking = search_ranking(search, arena);
    PointList points = {0};
    Map codes = {0};
    PUSH(arena, points, lab->space->usual);
    map_put_string(arena, &codes, lab->usual_code, lab);
    EACH (result, ranking) {
        bool has_hope = result->cost <= HOPELESS_FACTOR * ranking.items[0].cost || points.count <= FINAL_SIZE;
        if (result->outcome != OUTCOME_OK || !has_hope || points.count > HEAT_SIZE ||
            map_get_string(&codes, result->code))
            continue;
        if (point_equal(lab->space, result->point, lab->space->usual)) continue;
        map_put_string(arena, &codes, result->code, lab);
        PUSH(arena, points, result->point);
    }
    return points;
}

static const char *first_failure(Arena *arena, const Context *context, VerdictList verdicts) {
    EACH (message, context->diagnostics.messages)
        if (message->severity == SEVERITY_ERROR) return arena_printf(arena, "%s", message->message);
    EACH (verdict, verdicts)
        if (verdict->status != CHECK_PASSED) return arena_printf(arena, "kgenc check fails: %s", verdict->message.text);
    return NULL;
}

/* The search compared it with the default, at the bench blocks' sizes. This compares it at many others with what
 * the interpreter makes of the default, so a param that drops a tail is caught too. Gives what is wrong, or NULL. */
static const char *find_fault(Lab *lab, Point point) {
    Batch *batch = batch_new(lab);
    Context *context = batch->driver.context;
    const TuneRequest *asked = lab->request;
    CheckRequest request = {.generate = lab->options, .settings = asked->settings, .limit_seconds = CHECK_SECONDS};
    request.label = asked->labels.count == 1 ? asked->labels.items[0] : NULL;
    PUSH(batch->arena, request.targets, lab->options.target);
    request.may_skip_own_sizes = true;
    request.compiled_definitions = lab_values(lab, batch->arena, point);
    EACH (definition, context->definitions) definition->is_used = true;
    Setting *flags = &batch->driver.settings.items[lab_flags_setting(lab)];
    flags->value = arena_printf(batch->arena, "%s %s", flags->value, lab_flags(lab, point));
    VerdictList verdicts = {0};
    if (batch_use_folder(batch)) check_run(&batch->driver, &request, &verdicts);
    const char *fault = first_failure(lab->space->arena, context, verdicts);
    batch_free(batch);
    return fault;
}

static int best_first(const void *a, const void *b) {
    return compare_numbers(&((const Finalist *)b)->gain, &((const Finalist *)a)->gain);
}

static bool race_finalists(Batch *batch, TuneReport *tuned) {
    SpecimenList specimens = batch_specimens(batch, choose_field(batch->lab, &tuned->search, batch->arena));
    Race race = {batch, NEW_ARRAY(batch->arena, Runner, specimens.count), specimens.count};
    for (int i = 0; i < race.count; i++) race.runners[i].specimen = specimens.items[i];
    specimens.items[0]->module = batch->lab->usual_module;
    if (!batch_start_building(batch, (SpecimenList){specimens.items + 1, race.count - 1, 0}, NULL, kgen_cpu_count()))
        return false;
    batch_finish_building(batch);
    if (race.count > FINAL_SIZE + 1 && !run_rounds(&race, HEAT_ROUNDS)) return false;
    if (race.count > FINAL_SIZE + 1) race.count = FINAL_SIZE + 1;
    if (!run_rounds(&race, race.count > 1 ? FINAL_ROUNDS : 1)) return false;
    for (int i = 0; i < race.count; i++) PUSH(tuned->space.arena, tuned->finalists, race.runners[i].standing);
    tuned->best_cost = tuned->usual_cost = race.runners->standing.cost;
    qsort(tuned->finalists.items, (size_t)race.count, sizeof(Finalist), best_first);
    return true;
}

double lab_race_seconds(double building, double first_lap, double lap) {
    /* The check compiles twice, and runs the interpreter. */
    double checking = 4 + 2 * building;
    int laps = HEAT_ROUNDS * (HEAT_SIZE + 1) + FINAL_ROUNDS * (FINAL_SIZE + 1);
    return building * ceil((double)HEAT_SIZE / kgen_cpu_count()) + 2 * first_lap +
           (HEAT_SIZE + FINAL_SIZE) * fmin(first_lap, 2 * lap) + laps * lap + checking;
}

bool lab_race(Lab *lab, TuneReport *tuned) {
    Batch *batch = batch_new(lab);
    bool is_raced = race_finalists(batch, tuned);
    batch_free(batch);
    tuned->best = lab->space->usual;
    EACH (finalist, tuned->finalists) {
        finalist->values = lab_all_values(lab, finalist->point);
        finalist->flags = lab_flags(lab, finalist->point);
    }
    EACH (finalist, tuned->finalists) {
        if (finalist->wins < FINAL_WINS || finalist->gain < LEAST_GAIN) continue;
        if ((finalist->fault = find_fault(lab, finalist->point))) continue;
        tuned->best = finalist->point;
        tuned->best_cost = finalist->cost;
        break;
    }
    return is_raced;
}

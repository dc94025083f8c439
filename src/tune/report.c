/* What a search found: as a table, as JSON, in the T4 format of the auto-tuning community, and as a picture. */
#include "chart.h"
#include "tune/journal.h"
#include "tune/tune.h"
#include "value.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

/* NaN for an objective that is no time. */
static double seconds_in_unit(const TuneReport *tuned) {
    return strcmp(tuned->unit, "s") == 0 ? 1 : strcmp(tuned->unit, "ms") == 0 ? 1e-3 : NAN;
}

const char *tune_cost_text(const TuneReport *tuned, double cost) {
    char text[KGEN_VALUE_TEXT_BYTES];
    if (isnan(seconds_in_unit(tuned)))
        KGEN_SET_TEXT(text, "%.4g%s%s", cost, *tuned->unit ? " " : "", tuned->unit);
    else
        kgen_seconds_text(cost * seconds_in_unit(tuned), text);
    return arena_printf(tuned->space.arena, "%s", isfinite(cost) ? text : "-");
}

static const Finalist *finalist_at(const TuneReport *tuned, Point point) {
    EACH (finalist, tuned->finalists)
        if (point_equal(&tuned->space, finalist->point, point)) return finalist;
    return NULL;
}

double tune_gain(const TuneReport *tuned) {
    const Finalist *winner = finalist_at(tuned, tuned->best);
    return winner ? winner->gain : tuned->usual_cost / tuned->best_cost;
}

static json_t *values_json(const TuneReport *tuned, Point point) {
    const Finalist *finalist = finalist_at(tuned, point);
    if (!finalist) return point_json(&tuned->space, point);
    json_t *values = json_object();
    EACH (value, finalist->values)
        json_object_set_new(values, value->name, json_loads(value->value, JSON_DECODE_ANY, NULL));
    if (*finalist->flags) json_object_set_new(values, FLAGS_PARAMETER, json_string(finalist->flags));
    return values;
}

static int count_outcome(const TuneReport *tuned, Outcome outcome, const Result **first) {
    int count = 0;
    EACH (result, tuned->search.results)
        if (result->outcome == outcome && count++ == 0) *first = result;
    return count;
}

static void print_failures(FILE *stream, const TuneReport *tuned) {
    static const char *const verbs[OUTCOME_COUNT] = {[OUTCOME_REFUSED] = "refused",
                                                     [OUTCOME_COMPILE_ERROR] = "not compiled",
                                                     [OUTCOME_CRASH] = "crashed",
                                                     [OUTCOME_TIMEOUT] = "timed out",
                                                     [OUTCOME_WRONG] = "wrong"};
    for (Outcome outcome = OUTCOME_REFUSED; outcome < OUTCOME_COUNT; outcome++) {
        const Result *first = NULL;
        int count = count_outcome(tuned, outcome, &first);
        if (count)
            fprintf(stream, "  %d %s, such as %s: %.*s\n", count, verbs[outcome],
                    point_text(&tuned->space, first->point), (int)strcspn(first->message, "\n"), first->message);
    }
}

static void print_finalists(FILE *stream, const TuneReport *tuned) {
    const SearchSpace *space = &tuned->space;
    int width = (int)fmax(10, (double)strlen(tuned->objective));
    fprintf(stream, "\n  %-8s %*s %7s %6s  values\n", "", width, tuned->objective, "gain", "won");
    EACH (finalist, tuned->finalists) {
        bool is_usual = point_equal(space, finalist->point, space->usual);
        const char *role = is_usual ? "default" : point_equal(space, finalist->point, tuned->best) ? "winner" : "";
        fprintf(stream, "  %-8s %*s %6.2fx %6s  %s%s%s\n", role, width, tune_cost_text(tuned, finalist->cost),
                finalist->gain, is_usual ? "" : arena_printf(space->arena, "%d/%d", finalist->wins, finalist->rounds),
                tuning_values_text(space->arena, finalist->values), *finalist->flags ? " " : "", finalist->flags);
        if (finalist->fault) fprintf(stream, "  %-8s rejected: %s\n", "", finalist->fault);
    }
    if (point_equal(space, tuned->best, space->usual))
        fputs("\n  The default stays: nothing beat it beyond the noise.\n", stream);
}

void tune_print_table(FILE *stream, const TuneReport *tuned) {
    const SearchSpace *space = &tuned->space;
    fprintf(stream, "%s, %s%s%s%s%s: tried %d of %s%.10g", tuned->kernel, tuned->target, *tuned->isa ? ":" : "",
            tuned->isa, *tuned->target ? " on " : "", tuned->device, tuned->search.results.count,
            space->is_complete ? "" : "up to ", space->is_complete ? space->pool.count : space_size(space));
    if (tuned->resumed_count) fprintf(stream, ", %d of them in an earlier run", tuned->resumed_count);
    fputc('\n', stream);
    print_failures(stream, tuned);
    if (tuned->finalists.count)
        print_finalists(stream, tuned);
    else
        fprintf(stream, "  best: %s with %s\n", tune_cost_text(tuned, tuned->best_cost),
                point_text(space, tuned->best));
}

static json_t *summary_json(const TuneReport *tuned) {
    const SearchSpace *space = &tuned->space;
    json_t *outcomes = json_object(), *finalists = json_array();
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        json_object_set_new(outcomes, outcome_names[outcome],
                            json_integer(count_outcome(tuned, outcome, &(const Result *){NULL})));
    EACH (finalist, tuned->finalists)
        json_array_append_new(
            finalists, json_pack("{s:o, s:o?, s:o?, s:i, s:i, s:o?}", "values", values_json(tuned, finalist->point),
                                 "objective", json_real(finalist->cost), "gain", json_real(finalist->gain), "wins",
                                 finalist->wins, "rounds", finalist->rounds, "fault", json_string(finalist->fault)));
    return json_pack(
        "{s:i, s:s, s:s, s:s, s:s, s:o, s:o?, s:s, s:s, s:o?, s:o?, s:o?, s:i, s:i, s:o, s:o}", "version",
        FORMAT_VERSION, "kernel", tuned->kernel, "target", tuned->target, "isa", tuned->isa, "device", tuned->device,
        "best", values_json(tuned, tuned->best), "objective", json_real(tuned->best_cost), "objective_name",
        tuned->objective, "unit", tuned->unit, "default", space->usual ? point_json(space, space->usual) : NULL,
        "default_objective", json_real(tuned->usual_cost), "gain", json_real(tune_gain(tuned)), "evaluations",
        tuned->search.results.count, "resumed", tuned->resumed_count, "outcomes", outcomes, "finalists", finalists);
}

void tune_print_json(FILE *stream, TuneReportList reports) {
    json_t *root = summary_json(reports.items[0]), *all = json_array();
    EACH (tuned, reports) json_array_append_new(all, summary_json(*tuned));
    if (reports.count > 1) json_object_set(root, "searches", all);
    json_dumpf(root, stream, JSON_INDENT(2));
    fputc('\n', stream);
    json_decref(all);
    json_decref(root);
}

static json_t *t4_result(const TuneReport *tuned, const Result *result) {
    static const char *const invalidities[] = {"correct", "correct", "constraints", "compile",
                                               "runtime", "timeout", "correctness"};
    bool is_time = !isnan(seconds_in_unit(tuned)), is_right = result->outcome <= OUTCOME_SLOW;
    json_t *measurements = json_array();
    if (is_right)
        json_array_append_new(measurements,
                              json_pack("{s:s, s:f, s:s}", "name", tuned->objective, "value",
                                        is_time ? 1e3 * result->cost * seconds_in_unit(tuned) : result->cost, "unit",
                                        is_time ? "ms" : tuned->unit));
    return json_pack("{s:s, s:s, s:o, s:{s:f}, s:s, s:i, s:o, s:[s]}", "kernel", tuned->kernel, "target", tuned->target,
                     "configuration", point_json(&tuned->space, result->point), "times", "framework",
                     1e3 * result->spent, "invalidity", invalidities[result->outcome], "correctness", is_right,
                     "measurements", measurements, "objectives", tuned->objective);
}

bool tune_write_t4(Context *context, const char *path, TuneReportList reports) {
    json_t *results = json_array();
    EACH (tuned, reports)
        EACH (result, (*tuned)->search.results) json_array_append_new(results, t4_result(*tuned, result));
    json_t *root = json_pack("{s:s, s:{s:s}, s:o}", "schema_version", "1.0.0", "metadata", "timeunit", "milliseconds",
                             "results", results);
    KgenOutput output;
    KgenError error;
    bool is_written = kgen_output_open(&output, path, &error);
    if (is_written) json_dumpf(root, output.stream, JSON_INDENT(1));
    is_written = is_written && kgen_output_close(&output, &error);
    if (!is_written) report_error(context, NOWHERE, "%s", error.message);
    json_decref(root);
    return is_written;
}

/* Costs are drawn as a share of the best, so that every chart has the same scale, and a failure is a 0. */
static double merit(const TuneReport *tuned, double cost) {
    double best = INFINITY;
    EACH (result, tuned->search.results) best = fmin(best, result->cost);
    return cost == best ? 100 : 100 * best / cost;
}

static KgenChart chart_of(const TuneReport *tuned, const char *title, KgenAxis x) {
    return (KgenChart){.title = arena_printf(tuned->space.arena, "%s: %s", tuned->kernel, title),
                       .x = x,
                       .y = {"% of the best found", false}};
}

static KgenChart convergence_chart(const TuneReport *tuned) {
    KgenChart chart = chart_of(tuned, "convergence", (KgenAxis){"evaluations", false});
    ResultList results = tuned->search.results;
    double best = INFINITY;
    for (int i = 0; i < results.count; i++) {
        bool is_better = results.items[i].cost < best;
        if (is_better && isfinite(best) && i > 1) kgen_chart_add(&chart, "best so far", false, i, merit(tuned, best));
        best = fmin(best, results.items[i].cost);
        if (is_better || i + 1 == results.count)
            kgen_chart_add(&chart, "best so far", false, i + 1, merit(tuned, best));
    }
    for (int end = 0; end < 2 && tuned->space.usual; end++)
        kgen_chart_add(&chart, "default", true, end ? results.count : 1, merit(tuned, results.items[0].cost));
    return chart;
}

static KgenChart effect_chart(const TuneReport *tuned, int p) {
    const Parameter *parameter = &tuned->space.parameters.items[p];
    double low = parameter->choices.items[0].number, high = LAST(parameter->choices).number;
    bool is_numeric = true;
    EACH (choice, parameter->choices) is_numeric &= !isnan(choice->number);
    const char *title = arena_printf(tuned->space.arena, "the effect of %s", parameter->name);
    KgenChart chart = chart_of(
        tuned, title,
        (KgenAxis){is_numeric ? parameter->name : "place in its list", is_numeric && low > 0 && high >= 32 * low});
    for (int place = 0; place < parameter->choices.count; place++) {
        double best = NAN;
        EACH (result, tuned->search.results)
            if (result->point[p] == place) best = fmin(best, result->cost);
        if (!isnan(best))
            kgen_chart_add(&chart, "best with this value", false,
                           is_numeric ? parameter->choices.items[place].number : place + 1, merit(tuned, best));
    }
    return chart;
}

bool tune_write_plot(Context *context, const char *path, TuneReportList reports) {
    LIST(KgenChart) charts = {0};
    EACH (tuned, reports) {
        PUSH(context->arena, charts, convergence_chart(*tuned));
        for (int p = 0; p < (*tuned)->space.parameters.count; p++)
            if ((*tuned)->space.parameters.items[p].choices.count > 1)
                PUSH(context->arena, charts, effect_chart(*tuned, p));
    }
    KgenError error;
    bool is_written = kgen_charts_write(charts.items, charts.count, path, &error);
    if (!is_written) report_error(context, NOWHERE, "%s", error.message);
    EACH (chart, charts) kgen_chart_free(chart);
    return is_written;
}

/* `kgenc compare`: what changed, beyond the noise, between two reports of `run --json`. */
#include "base/map.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "value.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* Samples taken in a row share the machine's mood, so more than MOST_INDEPENDENT_SAMPLES add no certainty. */
enum { FORMAT_VERSION = 1, FEWEST_SAMPLES = 3, MOST_INDEPENDENT_SAMPLES = 16 };

typedef struct {
    const char *title; /* also its identity */
    double median, uncertainty;
    bool has_enough_samples;
} Timing;

typedef struct {
    LIST(Timing *) timings;
    Map by_title;
} Report;

typedef enum { VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER, VERDICT_UNSURE, VERDICT_MISSING, VERDICT_NEW } Verdict;

static const char *const verdict_names[] = {"same", "faster", "slower", "unsure", "missing", "new"};

static const char *string_at(const json_t *row, const char *key) {
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

/* The ISA is left out when a target has only one, so that a new CPU or a new default can be compared with the old. */
static const char *title_of(Arena *arena, const json_t *rows, const json_t *row) {
    const char *label = string_at(row, "case"), *target = string_at(row, "target"), *name = target, *key;
    json_t *item;
    size_t index;
    json_array_foreach(rows, index, item) {
        bool is_same_target = strcmp(string_at(item, "target"), target) == 0;
        if (is_same_target && strcmp(string_at(item, "variant"), string_at(row, "variant")) != 0)
            name = string_at(row, "variant");
    }
    Text title = {.arena = arena};
    text_printf(&title, "%s%s%s %s", string_at(row, "kernel"), *label ? " " : "", label, name);
    json_object_foreach(json_object_get(row, "parameters"), key, item) {
        if (json_is_number(item)) text_printf(&title, " %s=%.16g", key, json_number_value(item));
        if (json_is_string(item)) text_printf(&title, " %s=%s", key, json_string_value(item));
        if (json_is_boolean(item)) text_printf(&title, " %s=%s", key, json_is_true(item) ? "true" : "false");
    }
    if (json_is_true(json_object_get(row, "cold"))) text_append(&title, " cold");
    return text_string(&title);
}

/* The standard error of the median. The quartiles give the deviation better, as they ignore outliers. */
static double uncertainty_of(double samples, double stddev, double spread) {
    double deviation = spread >= 0 ? spread / 1.349 : stddev;
    return 1.253 * deviation / sqrt(fmin(samples, MOST_INDEPENDENT_SAMPLES));
}

static bool read_row(Context *context, const char *path, const json_t *rows, size_t index, Report *into) {
    json_t *row = json_array_get(rows, index);
    const char *kernel, *target;
    double version = FORMAT_VERSION, samples = 0, median = 0, stddev = 0, spread = -1;
    json_error_t error = {.text = "it has no samples"};
    int status = json_unpack_ex(row, &error, 0, "{s?F, s:s, s:s, s:F, s:{s:F, s:F}, s?F}", "version", &version,
                                "kernel", &kernel, "target", &target, "samples", &samples, "seconds", "median", &median,
                                "stddev", &stddev, "spread_seconds", &spread);
    if (version != FORMAT_VERSION) {
        report_error(context, NOWHERE, "%s is a report of version %g, and this kgenc reads version %d", path, version,
                     FORMAT_VERSION);
        return false;
    }
    if (status != 0 || samples < 1 || median < 0) {
        report_error(context, NOWHERE, "%s: item %zu is not a result of `run --json`: %s", path, index + 1, error.text);
        return false;
    }
    Timing *timing = NEW(context->arena, Timing);
    *timing = (Timing){title_of(context->arena, rows, row), median, uncertainty_of(samples, stddev, spread),
                       samples >= FEWEST_SAMPLES};
    while (map_get_string(&into->by_title, timing->title))
        timing->title = arena_printf(context->arena, "%s again", timing->title);
    PUSH(context->arena, into->timings, timing);
    map_put_string(context->arena, &into->by_title, timing->title, timing);
    return true;
}

static bool read_report(Context *context, const char *path, Report *into) {
    json_error_t error;
    json_t *rows = json_load_file(path, JSON_DECODE_INT_AS_REAL, &error);
    bool is_read = json_array_size(rows) > 0;
    if (!rows && error.line > 0)
        report_error(context, NOWHERE, "%s:%d: %s", path, error.line, error.text);
    else if (!rows)
        report_error(context, NOWHERE, "%s", error.text);
    else if (!is_read)
        report_error(context, NOWHERE, "%s holds no results of `run --json`", path);
    for (size_t i = 0; is_read && i < json_array_size(rows); i++) is_read = read_row(context, path, rows, i, into);
    json_decref(rows);
    return is_read;
}

static Verdict judge(const Timing *earlier, const Timing *later, double threshold) {
    if (!earlier || !later) return earlier ? VERDICT_MISSING : VERDICT_NEW;
    double change = later->median - earlier->median;
    if (fabs(change) <= threshold * earlier->median) return VERDICT_SAME;
    if (!earlier->has_enough_samples || !later->has_enough_samples) return VERDICT_UNSURE;
    if (fabs(change) <= 3 * hypot(earlier->uncertainty, later->uncertainty)) return VERDICT_SAME;
    return change > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
}

static void print_pair(const Timing *earlier, const Timing *later, Verdict verdict) {
    char before[KGEN_VALUE_TEXT_BYTES] = "-", after[KGEN_VALUE_TEXT_BYTES] = "-", change[KGEN_VALUE_TEXT_BYTES] = "-";
    if (earlier) kgen_seconds_text(earlier->median, before);
    if (later) kgen_seconds_text(later->median, after);
    if (earlier && later && earlier->median > 0)
        KGEN_SET_TEXT(change, "%+.1f%%", 100 * (later->median / earlier->median - 1));
    printf("%-7s %9s %9s %8s  %s%s\n", verdict_names[verdict], before, after, change,
           (earlier ? earlier : later)->title, verdict == VERDICT_UNSURE ? " (too few samples to know the noise)" : "");
}

/* Adds to `json`, or prints if that is NULL. Gives whether it passes. */
static bool compare_pair(const Timing *earlier, const Timing *later, double threshold, json_t *json) {
    Verdict verdict = judge(earlier, later, threshold);
    if (json)
        json_array_append_new(json, json_pack("{s:i, s:s, s:s, s:o?, s:o?}", "version", FORMAT_VERSION, "name",
                                              (earlier ? earlier : later)->title, "verdict", verdict_names[verdict],
                                              "old_seconds", earlier ? json_real(earlier->median) : NULL, "new_seconds",
                                              later ? json_real(later->median) : NULL));
    else
        print_pair(earlier, later, verdict);
    return verdict != VERDICT_SLOWER && verdict != VERDICT_MISSING &&
           !(verdict == VERDICT_UNSURE && later->median > earlier->median);
}

static bool compare_reports(const Report *earlier, const Report *later, double threshold, bool is_json) {
    json_t *json = is_json ? json_array() : NULL;
    bool passes = true;
    if (!json) printf("%-7s %9s %9s %8s\n", "", "old", "new", "time");
    EACH (timing, earlier->timings)
        passes &= compare_pair(*timing, map_get_string(&later->by_title, (*timing)->title), threshold, json);
    EACH (timing, later->timings)
        if (!map_get_string(&earlier->by_title, (*timing)->title)) compare_pair(NULL, *timing, threshold, json);
    if (json && json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0) putchar('\n');
    json_decref(json);
    return passes;
}

int command_compare(Context *context, int argc, char **argv) {
    const char *threshold = "5";
    bool is_json = false;
    const Option options[] = {
        {"threshold", 0, "PERCENT", "ignore changes up to this (5)", .text = &threshold},
        {"json", 0, NULL, "print JSON", .flag = &is_json},
    };
    CommandSyntax syntax = {.usage = "kgenc compare OLD.json NEW.json [OPTION]...",
                            .summary = "Says what changed beyond the noise between two reports of `run --json`.\n"
                                       "Exits with 1 if anything is slower or missing.",
                            .options = options,
                            .option_count = COUNT_OF(options),
                            .takes_no_kernel = true};
    CommandLine line;
    if (!options_parse(context, &syntax, argc, argv, &line)) return line.status;
    if (line.operands.count != 2) return options_usage_error("compare takes two files");
    KgenValue percent;
    if (!kgen_value_parse(KGEN_F64, threshold, &percent) || !(percent.f >= 0))
        return options_usage_error("--threshold takes a number of at least 0, not '%s'", threshold);
    Report earlier = {0}, later = {0};
    if (!read_report(context, line.operands.items[0], &earlier) ||
        !read_report(context, line.operands.items[1], &later))
        return EXIT_BAD_INPUT;
    return compare_reports(&earlier, &later, percent.f / 100, is_json) ? 0 : EXIT_BAD_INPUT;
}

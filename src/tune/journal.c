#include "tune/journal.h"

#include "base/file.h"
#include "emit/layout.h"
#include "support.h"

#include <errno.h>
#include <glob.h>
#include <jansson.h>
#include <libgen.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

json_t *point_json(const SearchSpace *space, Point point) {
    json_t *values = json_object();
    for (int p = 0; p < space->parameters.count; p++) {
        const Parameter *parameter = &space->parameters.items[p];
        const Choice *choice = &parameter->choices.items[point[p]];
        bool is_bare =
            !isnan(choice->number) || strcmp(choice->text, "true") == 0 || strcmp(choice->text, "false") == 0;
        json_object_set_new(values, parameter->name,
                            is_bare ? json_loads(choice->text, JSON_DECODE_ANY, NULL) : json_string(choice->text));
    }
    return values;
}

static bool append(Journal *journal, json_t *record) {
    bool is_written = json_dumpf(record, journal->stream, JSON_REAL_PRECISION(9)) == 0 &&
                      fputc('\n', journal->stream) != EOF && fflush(journal->stream) == 0;
    if (!is_written) report_error(journal->context, NOWHERE, "cannot write %s: %m", journal->path);
    json_decref(record);
    return is_written;
}

static bool append_heading(Journal *journal) {
    json_t *heading = json_pack("{s:i}", "version", FORMAT_VERSION);
    EACH (condition, journal->conditions) json_object_set_new(heading, condition->name, json_string(condition->value));
    return append(journal, heading);
}

bool journal_add(Journal *journal, const Result *result) {
    return append(journal, json_pack("{s:s, s:o, s:s, s:o?, s:f, s:s, s:o?}", "search", journal->search_name, "values",
                                     point_json(journal->space, result->point), "outcome",
                                     outcome_names[result->outcome], "cost", json_real(result->cost), "spent",
                                     result->spent, "code", result->code, "message", json_string(result->message)));
}

void journal_finish(Journal *journal) {
    if (journal->launch) append(journal, json_pack("{s:s}", "finished", journal->launch));
}

static bool has_text(const json_t *record, const char *key, const char *wanted) {
    const char *text = json_string_value(json_object_get(record, key));
    return text && wanted && strcmp(text, wanted) == 0;
}

/* The name of the first condition that differs, or NULL. */
static const char *find_change(const Journal *journal, const char *line, bool is_own) {
    json_t *heading = json_loads(line, 0, NULL);
    const char *change = json_integer_value(json_object_get(heading, "version")) == FORMAT_VERSION ? NULL : "format";
    EACH (condition, journal->conditions)
        if (!change && (is_own || !condition->is_local) && !has_text(heading, condition->name, condition->value))
            change = condition->name;
    json_decref(heading);
    return change;
}

static Point read_point(const SearchSpace *space, Arena *arena, const json_t *values) {
    int *point = point_copy(space, arena, NULL);
    for (int p = 0; p < space->parameters.count; p++) {
        const json_t *value = json_object_get(values, space->parameters.items[p].name);
        const char *text = json_is_integer(value)   ? arena_printf(arena, "%lld", json_integer_value(value))
                           : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                                    : json_string_value(value);
        if (!text || (point[p] = space_find_choice(&space->parameters.items[p], text)) < 0) return NULL;
    }
    return point;
}

static bool read_result(const SearchSpace *space, Arena *arena, const json_t *record, Result *result) {
    const json_t *cost = json_object_get(record, "cost");
    const char *code = json_string_value(json_object_get(record, "code"));
    const char *message = json_string_value(json_object_get(record, "message"));
    *result = (Result){.point = read_point(space, arena, json_object_get(record, "values")),
                       .cost = json_is_number(cost) ? json_number_value(cost) : INFINITY,
                       .spent = json_number_value(json_object_get(record, "spent")),
                       .code = arena_printf(arena, "%s", code ? code : ""),
                       .message = arena_printf(arena, "%s", message ? message : "")};
    while (result->outcome < OUTCOME_COUNT && !has_text(record, "outcome", outcome_names[result->outcome]))
        result->outcome++;
    return result->point && result->outcome < OUTCOME_COUNT;
}

typedef struct {
    ResultList own, other;
    bool is_finished;
} Contents;

/* A line that was cut short by a kill does not parse, and is passed over. */
static Contents read_records(const Journal *journal, Arena *arena, StringList lines) {
    Contents contents = {0};
    for (int i = 1; i < lines.count; i++) {
        json_t *record = json_loads(lines.items[i], 0, NULL);
        ResultList *list = has_text(record, "search", journal->search_name) ? &contents.own : &contents.other;
        Result result;
        if (read_result(journal->space, arena, record, &result)) PUSH(arena, *list, result);
        if (record) contents.is_finished = has_text(record, "finished", journal->launch);
        json_decref(record);
    }
    return contents;
}

static bool lock(Journal *journal) {
    Context *context = journal->context;
    KgenError error;
    bool has_folder = kgen_make_folder(dirname(arena_printf(context->arena, "%s", journal->path)), &error);
    if (has_folder && !(journal->stream = fopen(journal->path, "ae")))
        kgen_fail(&error, "cannot write %s: %s", journal->path, strerror(errno));
    else if (has_folder && flock(fileno(journal->stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        kgen_fail(&error, "another kgenc is tuning the same kernel, and writing %s", journal->path);
    else if (has_folder)
        return true;
    report_error(context, NOWHERE, "%s", error.message);
    return false;
}

static const char *path_of(const Journal *journal, int shard, int shard_count) {
    Arena *arena = journal->context->arena;
    return shard_count == 1 ? arena_printf(arena, "%s.jsonl", journal->stem)
                            : arena_printf(arena, "%s.%d-of-%d.jsonl", journal->stem, shard + 1, shard_count);
}

const char *journal_find_missing(const Journal *journal, int shard_count) {
    for (int shard = 0; shard < shard_count; shard++) {
        const char *path = path_of(journal, shard, shard_count);
        if (access(path, F_OK) != 0) return path;
    }
    return NULL;
}

bool journal_open(Journal *journal, int shard, int shard_count, bool restarts) {
    Context *context = journal->context;
    Arena *arena = context->arena;
    journal->path = path_of(journal, shard, shard_count);
    if (!lock(journal)) return false;
    const char *text = file_read_text(arena, journal->path);
    if (!text || !*text) return append_heading(journal);
    StringList lines = layout_lines(arena, text);
    const char *change = find_change(journal, lines.items[0], true);
    if (change || restarts) {
        const char *kept = arena_printf(arena, "%s.old", journal->path);
        if (!restarts)
            fprintf(stderr, "kgenc: the %s changed, so the search starts afresh; the old results are in %s\n", change,
                    kept);
        if (rename(journal->path, kept) != 0) report_error(context, NOWHERE, "cannot write %s: %m", kept);
        journal_close(journal);
        return !context->diagnostics.error_count && lock(journal) && append_heading(journal);
    }
    if (text[strlen(text) - 1] != '\n') fputc('\n', journal->stream);
    Contents contents = read_records(journal, arena, lines);
    journal->own = contents.own;
    journal->other = contents.other;
    return true;
}

static void add_scaled(const SearchSpace *space, Arena *arena, ResultList results, double usual_cost, ResultList *all) {
    double scale = NAN;
    EACH (result, results)
        if (point_equal(space, result->point, space->usual)) scale = result->cost > 0 ? usual_cost / result->cost : 1;
    EACH (result, results) {
        if (isfinite(result->cost)) result->cost *= scale;
        result->is_foreign = true;
        if (!isnan(result->cost)) PUSH(arena, *all, *result);
    }
}

static Contents read_shard(Journal *journal, Arena *arena, const char *path) {
    Arena *lasting = journal->context->arena;
    const char *text = file_read_text(arena, path);
    if (strcmp(path, journal->path) == 0 || !text || !strchr(text, '\n')) return (Contents){0};
    StringList lines = layout_lines(arena, text);
    const char *change = find_change(journal, lines.items[0], false);
    if (!change) return read_records(journal, arena, lines);
    if (!map_get_string(&journal->ignored, path))
        fprintf(stderr, "kgenc: %s is passed over, as its %s differs\n", path, change);
    map_put_string(lasting, &journal->ignored, arena_printf(lasting, "%s", path), journal);
    return (Contents){.is_finished = read_records(journal, arena, lines).is_finished};
}

/* For glob. */
static const char *escaped(Arena *arena, const char *text) {
    char *pattern = arena_alloc(arena, 2 * strlen(text) + 1), *at = pattern;
    for (; *text; *at++ = *text++)
        if (strchr("*?[\\", *text)) *at++ = '\\';
    return pattern;
}

ResultList journal_read_shards(Journal *journal, Arena *arena, double usual_cost, int *finished) {
    ResultList all = {0};
    glob_t paths = {0};
    glob(arena_printf(arena, "%s.*-of-*.jsonl", escaped(arena, journal->stem)), 0, NULL, &paths);
    *finished = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        Contents contents = read_shard(journal, arena, paths.gl_pathv[i]);
        EACH (result, contents.other) PUSH(arena, contents.own, *result);
        add_scaled(journal->space, arena, contents.own, usual_cost, &all);
        *finished += contents.is_finished;
    }
    globfree(&paths);
    return all;
}

void journal_close(Journal *journal) {
    if (journal->stream) fclose(journal->stream);
    journal->stream = NULL;
}

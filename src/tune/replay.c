/* Replays a search against a cache file of Kernel Tuner, in which every configuration has been measured. */
#include "base/file.h"
#include "drive/isolate.h"
#include "tune/tune.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <string.h>

typedef struct {
    Context *context;
    const char *path;
    TuneReport *report;
    Map results; /* by the key of a point */
} Replay;

static const char *read_text(Context *context, const char *path) {
    const char *text = file_read_text(context->arena, path);
    if (!text) report_error(context, NOWHERE, "cannot read %s: %m", path);
    if (!text || strncmp(text, "\x1f\x8b", 2) != 0) return text;
    Isolated gzip = isolate_command(context, (StringList){(const char *[]){"gzip", "-dc", "--", path}, 4, 4});
    if (gzip.failure) report_error(context, NOWHERE, "cannot unpack %s: %s", path, gzip.messages);
    return gzip.failure ? NULL : gzip.reply;
}

static json_t *parse_closed(Arena *arena, const char *text, size_t length) {
    while (length && strchr(", \r\n", text[length - 1])) length--;
    return json_loads(arena_printf(arena, "%.*s}}", (int)length, text), 0, NULL);
}

/* An interrupted file has an entry on each line, lacks its closing braces, and may end within a line. */
static json_t *parse(const Replay *replay, const char *text) {
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
    json_error_t error;
    json_t *root = json_loads(text, 0, &error);
    const char *last_line = strrchr(text, '\n');
    if (!root) root = parse_closed(replay->context->arena, text, strlen(text));
    if (!root && last_line) root = parse_closed(replay->context->arena, text, (size_t)(last_line - text));
    if (!root) report_error(replay->context, NOWHERE, "%s:%d: %s", replay->path, error.line, error.text);
    return root;
}

static Choice choice_of(Arena *arena, const json_t *value) {
    if (json_is_string(value)) return (Choice){arena_printf(arena, "%s", json_string_value(value)), NAN};
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    Choice choice = {arena_printf(arena, "%s", text), json_is_number(value) ? json_number_value(value) : NAN};
    free(text);
    return choice;
}

static bool read_parameters(const json_t *root, SearchSpace *space) {
    const json_t *names = json_object_get(root, "tune_params_keys"), *name, *value;
    size_t place, index;
    json_array_foreach(names, place, name) {
        if (!json_is_string(name)) return false;
        Parameter parameter = {.name = arena_printf(space->arena, "%s", json_string_value(name))};
        const json_t *values = json_object_get(json_object_get(root, "tune_params"), parameter.name);
        json_array_foreach(values, index, value) PUSH(space->arena, parameter.choices, choice_of(space->arena, value));
        if (parameter.choices.count == 0) return false;
        PUSH(space->arena, space->parameters, parameter);
    }
    return space->parameters.count > 0;
}

/* How much of a key, which Python wrote, spells this choice; or -1. */
static int match(const Choice *choice, const char *key) {
    char *end;
    size_t length = strlen(choice->text);
    if (!isnan(choice->number) && strtod(key, &end) == choice->number && end != key)
        length = (size_t)(end - key);
    else if (strncmp(key, choice->text, length) != 0 &&
             !(strstr("true false", choice->text) && strncasecmp(key, choice->text, length) == 0))
        return -1;
    return key[length] == ',' || !key[length] ? (int)length : -1;
}

/* A text may hold commas, so a choice that fits may still be the wrong one. */
static bool read_key(const SearchSpace *space, const char *key, int parameter, int *point) {
    const Parameter *own = &space->parameters.items[parameter];
    bool is_last = parameter + 1 == space->parameters.count;
    for (point[parameter] = 0; point[parameter] < own->choices.count; point[parameter]++) {
        int length = match(&own->choices.items[point[parameter]], key);
        if (length >= 0 &&
            (is_last ? !key[length] : key[length] && read_key(space, key + length + 1, parameter + 1, point)))
            return true;
    }
    return false;
}

static Result result_of(Arena *arena, Point point, const json_t *value) {
    const char *why = json_is_string(value) ? json_string_value(value) : "";
    if (json_is_number(value)) return (Result){point, OUTCOME_OK, json_number_value(value), .code = "", .message = ""};
    Outcome outcome = strstr(why, "Compil")    ? OUTCOME_COMPILE_ERROR
                      : strstr(why, "Invalid") ? OUTCOME_REFUSED
                                               : OUTCOME_CRASH;
    return (Result){point, outcome, INFINITY, .code = "", .message = arena_printf(arena, "%s", why)};
}

static bool read_cache(Replay *replay, json_t *cache) {
    SearchSpace *space = &replay->report->space;
    const char *key, *objective = replay->report->objective;
    json_t *entry;
    bool has_cost = false;
    json_object_foreach(cache, key, entry) {
        int *point = point_copy(space, space->arena, NULL);
        if (!read_key(space, key, 0, point)) {
            report_error(replay->context, NOWHERE, "%s: '%s' is no combination of tune_params", replay->path, key);
            return false;
        }
        Result result = result_of(space->arena, point, json_object_get(entry, objective));
        has_cost |= result.outcome == OUTCOME_OK;
        space_add_allowed(space, point);
        map_put_string(space->arena, &replay->results, point_key(space, space->arena, point),
                       arena_copy(space->arena, &result, sizeof result));
    }
    if (!has_cost)
        report_error(replay->context, NOWHERE, "%s has no configuration with a '%s'", replay->path, objective);
    return has_cost;
}

static const char *name_in(Arena *arena, const json_t *root, const char *key) {
    const char *text = json_string_value(json_object_get(root, key));
    return arena_printf(arena, "%s", text ? text : "");
}

static bool load(Replay *replay) {
    const char *text = read_text(replay->context, replay->path);
    json_t *root = text ? parse(replay, text) : NULL;
    if (!root) return false;
    replay->report->kernel = name_in(replay->context->arena, root, "kernel_name");
    replay->report->device = name_in(replay->context->arena, root, "device_name");
    bool has_parameters = read_parameters(root, &replay->report->space);
    if (!has_parameters) report_error(replay->context, NOWHERE, "%s is not a cache file of Kernel Tuner", replay->path);
    bool is_read = has_parameters && read_cache(replay, json_object_get(root, "cache"));
    json_decref(root);
    return is_read;
}

TuneReport *tune_replay(Context *context, const TuneRequest *request, const char *path) {
    TuneReport *tuned = NEW(context->arena, TuneReport);
    *tuned = (TuneReport){.target = "",
                          .isa = "",
                          .objective = request->objective,
                          .unit = strcmp(request->objective, "time") == 0 ? "ms" : "",
                          .space = {.arena = context->arena, .is_complete = true},
                          .usual_cost = NAN};
    Replay replay = {.context = context, .path = path, .report = tuned};
    if (!load(&replay)) return NULL;
    Search *search = &tuned->search;
    search_start(search, &tuned->space, request->strategy, request->seed, 0, 1);
    int budget = request->budget ? request->budget : INT_MAX;
    for (PointList next; search->results.count < budget && (next = search_propose(search, 1)).count;)
        search_learn(search, *(Result *)map_get_string(&replay.results,
                                                       point_key(&tuned->space, context->arena, next.items[0])));
    Result best = search_ranking(search, context->arena).items[0];
    tuned->best = best.point;
    tuned->best_cost = best.cost;
    if (isfinite(best.cost)) return tuned;
    report_error(context, NOWHERE, "each of the %d configurations that were tried had failed", search->results.count);
    return NULL;
}

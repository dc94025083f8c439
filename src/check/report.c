#include "check/check.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *key, *word;
} statuses[] = {
    [CHECK_PASSED] = {"passed", "ok"},
    [CHECK_SKIPPED] = {"skipped", "skipped"},
    [CHECK_FAULT] = {"fault", "FAILED: the kernel has an error"},
    [CHECK_BAD_DATA] = {"bad_data", "FAILED: bad data"},
    [CHECK_COMPILE_ERROR] = {"compile_error", "FAILED to compile"},
    [CHECK_CRASH] = {"crash", "FAILED: crashed"},
    [CHECK_HANG] = {"hang", "FAILED: hung"},
    [CHECK_MISMATCH] = {"mismatch", "FAILED: wrong"},
};

static const char *variant_name(Arena *arena, const Verdict *verdict) {
    return verdict->isa ? arena_printf(arena, "%s:%s", verdict->target, verdict->isa) : verdict->target;
}

static const char *job_name(Arena *arena, const Verdict *verdict) {
    return arena_printf(arena, *verdict->label ? "%s \"%s\"%s" : "%s%s%s", verdict->kernel, verdict->label,
                        verdict->is_strict ? " under --strict-fp" : "");
}

static void print_deviation(const Deviation *deviation, FILE *stream) {
    fprintf(stream, "%s: ", deviation->name);
    if (deviation->absolute == 0)
        fputs(deviation->compared ? "exact" : "nothing to compare", stream);
    else
        fprintf(stream, "abs %.2g, rel %.2g, %.3g ULP", deviation->absolute, deviation->relative, deviation->ulps);
    if (deviation->undetermined)
        fprintf(stream, " (rounding decides %" PRId64 " of %" PRId64 " elements)", deviation->undetermined,
                deviation->undetermined + deviation->compared);
}

static void print_row(Arena *arena, const Verdict *verdict, FILE *stream) {
    fprintf(stream, "  %-9s %s", variant_name(arena, verdict), statuses[verdict->status].word);
    if (verdict->status == CHECK_SKIPPED) fprintf(stream, ": %s", verdict->message.text);
    if (verdict->status == CHECK_PASSED)
        fprintf(stream, " at %d size%s", verdict->size_count, verdict->size_count == 1 ? "" : "s");
    for (int k = 0; k < verdict->deviation_count; k++) {
        if (!verdict->deviations[k].name || (verdict->status != CHECK_PASSED && verdict->status != CHECK_MISMATCH))
            continue;
        fputs("; ", stream);
        print_deviation(&verdict->deviations[k], stream);
    }
    fputc('\n', stream);
}

static void print_table(Arena *arena, VerdictList verdicts, FILE *stream) {
    const char *heading = "";
    EACH (verdict, verdicts) {
        const char *name = job_name(arena, verdict);
        if (strcmp(name, heading) != 0) fprintf(stream, "%s\n", heading = name);
        print_row(arena, verdict, stream);
    }
}

/* JSON has no infinity, and holds only UTF-8, which a compiler's output or a message cut short may not be. */
static json_t *number_json(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *text_json(Arena *arena, const char *text) {
    json_t *string = json_string(text);
    if (string) return string;
    char *ascii = arena_strndup(arena, text, strlen(text));
    for (char *at = ascii; *at; at++)
        if (*at & 0x80) *at = '?';
    return json_string(ascii);
}

static json_t *verdict_json(Arena *arena, const Verdict *verdict) {
    json_t *outputs = json_object();
    for (const Deviation *d = verdict->deviations; d < verdict->deviations + verdict->deviation_count; d++)
        if (d->name)
            json_object_set_new(outputs, d->name,
                                json_pack("{so so so sI sI}", "absolute", number_json(d->absolute), "relative",
                                          number_json(d->relative), "ulp", number_json(d->ulps), "compared",
                                          (json_int_t)d->compared, "undetermined", (json_int_t)d->undetermined));
    bool has_line = verdict->status == CHECK_FAULT;
    return json_pack("{si ss so ss ss? sb ss so so si si so}", "version", 1, "kernel", verdict->kernel, "case",
                     text_json(arena, verdict->label), "target", verdict->target, "isa", verdict->isa, "strict_fp",
                     verdict->is_strict, "status", statuses[verdict->status].key, "message",
                     verdict->status == CHECK_PASSED ? json_null() : text_json(arena, verdict->message.text), "line",
                     has_line ? json_integer(verdict->message.location.line) : json_null(), "sizes",
                     verdict->size_count, "skipped_sizes", verdict->skipped_size_count, "outputs", outputs);
}

static void print_json(Arena *arena, VerdictList verdicts, FILE *stream) {
    json_t *records = json_array();
    EACH (verdict, verdicts) json_array_append_new(records, verdict_json(arena, verdict));
    json_dumpf(records, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', stream);
    json_decref(records);
}

/* What all variants share comes out once, since a repeated message is dropped. */
static void report_verdict(Context *context, const Verdict *verdict) {
    const CheckMessage *message = &verdict->message, *skipped = &verdict->skipped_size;
    const char *name = job_name(context->arena, verdict);
    if (verdict->status == CHECK_PASSED && skipped->location.source)
        report_warning(context, skipped->location, "%s; %s is not checked at such sizes", skipped->text,
                       verdict->kernel);
    if (verdict->status == CHECK_FAULT || verdict->status == CHECK_BAD_DATA)
        report_error(context, message->location, "%s", message->text);
    else if (verdict->status > CHECK_SKIPPED && (verdict->status != CHECK_COMPILE_ERROR || message->location.source))
        report_error(context, message->location, "%s on %s: %s", name, variant_name(context->arena, verdict),
                     message->text);
    if (message->other.source && message->other.offset != message->location.offset)
        report_note(context, message->other, "the other access is here");
}

bool check_report(Context *context, VerdictList verdicts, bool as_json, FILE *stream) {
    (as_json ? print_json : print_table)(context->arena, verdicts, stream);
    bool has_passed = false, has_failed = false;
    EACH (verdict, verdicts) {
        report_verdict(context, verdict);
        has_passed |= verdict->status == CHECK_PASSED;
        has_failed |= verdict->status > CHECK_SKIPPED;
    }
    if (!has_passed && !has_failed) report_error(context, NOWHERE, "nothing could be checked on this machine");
    return has_passed && !has_failed;
}

/* The reports for programs: JSON, YAML and CSV, all from one list of fields for each row. */
#include "runner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

/* A GROUP opens a mapping, which holds the fields after it that name it as their group. */
typedef enum { FIELD_STRING, FIELD_PLAIN, FIELD_NULL, FIELD_GROUP } FieldKind;

typedef struct {
    FieldKind kind;
    const char *group, *key;
    const char *string;
    char plain[KGEN_VALUE_TEXT_BYTES];
} Field;

typedef struct {
    Field *fields;
    int count;
    const char *group; /* of the fields being added */
} Record;

static Field *add(Record *record, FieldKind kind, const char *key) {
    record->fields = kgen_resize(record->fields, (size_t)record->count + 1, sizeof(Field));
    Field *field = &record->fields[record->count++];
    *field = (Field){.kind = kind, .group = record->group, .key = key};
    return field;
}

static void open_group(Record *record, const char *key) {
    record->group = NULL;
    add(record, FIELD_GROUP, key);
    record->group = key;
}

static void add_string(Record *record, const char *key, const char *text) {
    add(record, text ? FIELD_STRING : FIELD_NULL, key)->string = text;
}

/* JSON has no numbers for NaN and the infinities, so they are strings. */
static void add_value(Record *record, const char *key, KgenType type, KgenValue value) {
    if (kgen_type_kind(type) == 'f' && !isfinite(value.f))
        add_string(record, key, isnan(value.f) ? "nan" : value.f > 0 ? "inf" : "-inf");
    else
        kgen_value_text(type, value, add(record, FIELD_PLAIN, key)->plain);
}

static void add_count(Record *record, const char *key, int64_t count) {
    add_value(record, key, KGEN_I64, (KgenValue){.i = count});
}

static void add_amount(Record *record, const char *key, double amount) {
    if (isfinite(amount))
        add_value(record, key, KGEN_F64, (KgenValue){.f = amount});
    else
        add(record, FIELD_NULL, key);
}

static void add_named(Record *record, const char *key, const KgenNamed *list, int count) {
    open_group(record, key);
    for (int i = 0; i < count; i++) add_value(record, list[i].name, list[i].type, list[i].value);
    record->group = NULL;
}

static void add_identity(Record *record, const KgenRow *row, const char *tag) {
    add_count(record, "version", FORMAT_VERSION);
    if (tag) add_string(record, "tag", tag);
    add_string(record, "kernel", row->kernel);
    add_string(record, "case", row->label);
    add_string(record, "target", row->target);
    add_string(record, "isa", *row->isa ? row->isa : NULL);
    add_string(record, "variant", row->variant);
    add_named(record, "parameters", row->parameters, row->parameter_count);
    add_string(record, "device", row->device);
    if (row->threads) add_count(record, "threads", row->threads);
    if (!row->threads) add(record, FIELD_NULL, "threads");
    add_value(record, "cold", KGEN_BOOL, (KgenValue){.u = row->is_cold});
    add_string(record, "compiler", row->flags);
    add_string(record, "source_hash", row->source_hash);
}

static void add_times(Record *record, const KgenRow *row) {
    const KgenMeasurement *measurement = &row->measurement;
    add_count(record, "samples", measurement->samples);
    add_count(record, "calls_per_sample", measurement->calls_per_sample);
    open_group(record, "seconds");
    add_amount(record, "min", measurement->seconds.min);
    add_amount(record, "median", measurement->seconds.median);
    add_amount(record, "mean", measurement->seconds.mean);
    add_amount(record, "max", measurement->seconds.max);
    add_amount(record, "stddev", measurement->seconds.stddev);
    record->group = NULL;
    add_amount(record, "spread_seconds", measurement->spread);
    add_value(record, "noisy", KGEN_BOOL, (KgenValue){.u = measurement->is_noisy});
    add_amount(record, "upload_seconds", row->threads ? NAN : measurement->upload_seconds);
    add_amount(record, "download_seconds", row->threads ? NAN : measurement->download_seconds);
}

static void add_rates(Record *record, const KgenRow *row) {
    double flops = kgen_row_rate(row, row->flops), bytes = kgen_row_rate(row, row->bytes);
    add_amount(record, "flops", row->flops);
    add_amount(record, "bytes", row->bytes);
    add_amount(record, "gflops", 1e-9 * flops);
    add_amount(record, "gbps", 1e-9 * bytes);
    add_amount(record, "peak_gflops", 1e-9 * row->peak_flops);
    add_amount(record, "peak_gbps", 1e-9 * row->peak_bytes);
    add_amount(record, "share_of_peak", flops / row->peak_flops);
    add_amount(record, "share_of_bandwidth", bytes / row->peak_bytes);
}

static Record record_of(const KgenRow *row, const char *tag) {
    const KgenReading *readings = row->measurement.readings;
    Record record = {0};
    add_identity(&record, row, tag);
    add_times(&record, row);
    add_rates(&record, row);
    add_named(&record, "results", row->results, row->result_count);
    open_group(&record, "probes");
    for (int i = 0; i < row->measurement.reading_count; i++) add_amount(&record, readings[i].name, readings[i].value);
    open_group(&record, "unavailable");
    for (int i = 0; i < row->measurement.reading_count; i++)
        if (isnan(readings[i].value)) add_string(&record, readings[i].name, readings[i].reason);
    return record;
}

/* JSON's strings are YAML's too. */
static void print_quoted(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(stream, *at < ' ' || *at == 0x7f ? "\\u%04x" : *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    fputc('"', stream);
}

static void print_scalar(FILE *stream, const Field *field) {
    if (field->kind == FIELD_STRING)
        print_quoted(stream, field->string);
    else
        fputs(field->kind == FIELD_NULL ? "null" : field->plain, stream);
}

/* Prints a field's value, with the members of a group on one line, and gives the field after them. Their keys are the
 * user's, and always quoted: YAML would read a scalar called `n` or `on` as a truth. */
static const Field *print_value(FILE *stream, const Field *field, const Field *end) {
    if (field->kind != FIELD_GROUP) {
        print_scalar(stream, field);
        return field + 1;
    }
    const Field *member = field + 1;
    fputc('{', stream);
    for (; member != end && member->group; member++) {
        if (member != field + 1) fputs(", ", stream);
        print_quoted(stream, member->key);
        fputs(": ", stream);
        print_scalar(stream, member);
    }
    fputc('}', stream);
    return member;
}

/* The punctuation of a list of mappings. */
typedef struct {
    const char *open, *close, *empty;
    const char *open_record, *between_records, *close_record;
    const char *between_fields, *quote;
} Syntax;

static const Syntax json = {"[\n", "\n]\n", "[]\n", "  {\n    ", ",\n", "\n  }", ",\n    ", "\""};
static const Syntax json_line = {"[", "]\n", "[]\n", "{", ", ", "}", ", ", "\""};
static const Syntax yaml = {"---\n", "\n", "--- []\n", "- ", "\n", "", "\n  ", ""};

static void print_nested(FILE *stream, const Record *records, int count, const Syntax *syntax) {
    for (int i = 0; i < count; i++) {
        const Field *first = records[i].fields, *end = first + records[i].count;
        fprintf(stream, "%s%s", i ? syntax->between_records : syntax->open, syntax->open_record);
        for (const Field *field = first; field != end; field = print_value(stream, field, end))
            fprintf(stream, "%s%s%s%s: ", field == first ? "" : syntax->between_fields, syntax->quote, field->key,
                    syntax->quote);
        fputs(syntax->close_record, stream);
    }
    fputs(count ? syntax->close : syntax->empty, stream);
}

/* A spreadsheet would take a text that starts with one of =+-@ for a formula. */
static void print_csv_text(FILE *stream, const char *text) {
    bool is_quoted = text[strcspn(text, ",\"\r\n")] != '\0';
    if (is_quoted) fputc('"', stream);
    if (*text && strchr("=+-@\t\r", *text)) fputc('\'', stream);
    for (; *text; text++) fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    if (is_quoted) fputc('"', stream);
}

static void column_name(const Field *field, char name[2 * KGEN_NAME_BYTES]) {
    kgen_print_into(name, 2 * KGEN_NAME_BYTES, "%s%s%s", field->group ? field->group : "", field->group ? "." : "",
                    field->key);
}

static void print_csv_cell(FILE *stream, const Record *record, const char *column) {
    char name[2 * KGEN_NAME_BYTES];
    for (const Field *field = record->fields; field != record->fields + record->count; field++) {
        column_name(field, name);
        if (strcmp(name, column) != 0) continue;
        if (field->kind == FIELD_STRING) print_csv_text(stream, field->string);
        if (field->kind == FIELD_PLAIN) fputs(field->plain, stream);
        return;
    }
}

static void print_csv(FILE *stream, const Record *records, int count) {
    KgenWords columns = {0};
    char name[2 * KGEN_NAME_BYTES];
    for (int i = 0; i < count; i++) {
        for (const Field *field = records[i].fields; field != records[i].fields + records[i].count; field++) {
            column_name(field, name);
            if (field->kind != FIELD_GROUP && !kgen_words_contain(&columns, name)) kgen_words_add(&columns, name);
        }
    }
    for (int line = -1; line < count; line++) {
        for (int c = 0; c < columns.count; c++) {
            if (c) fputc(',', stream);
            if (line < 0) print_csv_text(stream, columns.items[c]);
            if (line >= 0) print_csv_cell(stream, &records[line], columns.items[c]);
        }
        fputc('\n', stream);
    }
    kgen_words_free(&columns);
}

void kgen_report_records(FILE *stream, const KgenReport *report, const char *format, const char *tag) {
    Record *records = kgen_allocate((size_t)report->count, sizeof *records);
    for (int i = 0; i < report->count; i++) records[i] = record_of(&report->items[i], tag);
    if (strcmp(format, "csv") == 0)
        print_csv(stream, records, report->count);
    else
        print_nested(stream, records, report->count, strcmp(format, "yaml") == 0 ? &yaml : tag ? &json_line : &json);
    for (int i = 0; i < report->count; i++) free(records[i].fields);
    free(records);
}

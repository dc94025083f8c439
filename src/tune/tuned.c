#include "tune/tuned.h"

#include "drive/document.h"
#include "support.h"

#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT_VERSION "1"

/* The first IDENTITY_COUNT say what an entry is for. */
enum { IDENTITY_COUNT = 5 };

static const struct {
    const char *key;
    size_t offset;
} fields[] = {
    {"kernel", offsetof(Tuning, kernel)},
    {"target", offsetof(Tuning, target)},
    {"isa", offsetof(Tuning, isa)},
    {"device", offsetof(Tuning, device)},
    {"options", offsetof(Tuning, options)},
    {"source", offsetof(Tuning, source_hash)},
    {"generator", offsetof(Tuning, generator)},
    {"gain", offsetof(Tuning, gain)},
    {"flags", offsetof(Tuning, flags)},
};

static const char **field_of(const Tuning *tuning, int field) {
    return (const char **)((const char *)tuning + fields[field].offset);
}

typedef struct {
    Context *context;
    TuningList *entries;
    const Source *source;
    yaml_document_t *document;
    bool has_version;
} Reader;

static bool expect(const Reader *reader, const yaml_node_t *node, yaml_node_type_t type) {
    static const char *const names[] = {
        [YAML_SCALAR_NODE] = "a text", [YAML_SEQUENCE_NODE] = "a list", [YAML_MAPPING_NODE] = "a mapping"};
    if (node->type != type)
        report_error(reader->context, document_location(reader->source, node->start_mark), "%s is needed here",
                     names[type]);
    return node->type == type;
}

static const char *text_of(const Reader *reader, const yaml_node_t *node) {
    return expect(reader, node, YAML_SCALAR_NODE) ? arena_printf(reader->context->arena, "%s", document_text(node))
                                                  : "";
}

/* Gives false for a key that it does not know. */
typedef bool PairReader(Reader *reader, const char *key, const yaml_node_t *value);

static void read_mapping(Reader *reader, const yaml_node_t *node, PairReader *read) {
    if (!expect(reader, node, YAML_MAPPING_NODE)) return;
    int errors = reader->context->diagnostics.error_count;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair != node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(reader->document, pair->key);
        const char *name = text_of(reader, key);
        if (!read(reader, name, yaml_document_get_node(reader->document, pair->value)))
            report_error(reader->context, document_location(reader->source, key->start_mark),
                         "'%s' has no place in a file of kgenc tune", name);
        if (reader->context->diagnostics.error_count > errors) return;
    }
}

static bool read_value(Reader *reader, const char *key, const yaml_node_t *value) {
    PUSH(reader->context->arena, LAST(*reader->entries).values, {key, text_of(reader, value), false});
    return true;
}

static bool read_field(Reader *reader, const char *key, const yaml_node_t *value) {
    int field = 0;
    while (field < COUNT_OF(fields) && strcmp(fields[field].key, key) != 0) field++;
    if (field < COUNT_OF(fields))
        *field_of(&LAST(*reader->entries), field) = text_of(reader, value);
    else if (strcmp(key, "values") == 0)
        read_mapping(reader, value, read_value);
    else
        return false;
    return true;
}

static void read_entry(Reader *reader, const yaml_node_t *node) {
    Tuning tuning = {.location = document_location(reader->source, node->start_mark)};
    for (int field = 0; field < COUNT_OF(fields); field++) *field_of(&tuning, field) = "";
    PUSH(reader->context->arena, *reader->entries, tuning);
    read_mapping(reader, node, read_field);
}

static bool read_section(Reader *reader, const char *key, const yaml_node_t *value) {
    if (strcmp(key, "version") == 0) {
        reader->has_version = true;
        if (strcmp(text_of(reader, value), FORMAT_VERSION) != 0)
            report_error(reader->context, document_location(reader->source, value->start_mark),
                         "this kgenc reads version " FORMAT_VERSION);
        return true;
    }
    if (strcmp(key, "tuned") != 0) return false;
    if (!expect(reader, value, YAML_SEQUENCE_NODE)) return true;
    for (yaml_node_item_t *item = value->data.sequence.items.start; item != value->data.sequence.items.top; item++)
        read_entry(reader, yaml_document_get_node(reader->document, *item));
    return true;
}

static void read_document(void *data, const Source *source, yaml_document_t *document, const yaml_node_t *root) {
    Reader *reader = data;
    reader->source = source;
    reader->document = document;
    read_mapping(reader, root, read_section);
}

bool tuned_read(Context *context, const char *path, TuningList *entries) {
    int errors = context->diagnostics.error_count;
    Reader reader = {.context = context, .entries = entries};
    document_read_all(context, path, read_document, &reader);
    if (context->diagnostics.error_count == errors && (!reader.has_version || entries->count == 0))
        report_error(context, NOWHERE, "%s holds no results of kgenc tune", path);
    return context->diagnostics.error_count == errors;
}

static bool read_if_any(Context *context, const char *path, TuningList *entries) {
    struct stat file;
    return stat(path, &file) != 0 || file.st_size == 0 || tuned_read(context, path, entries);
}

bool tuned_is_writable(Context *context, const char *path) {
    return read_if_any(context, path, &(TuningList){0});
}

static void emit_text(yaml_emitter_t *emitter, const char *text, yaml_scalar_style_t style) {
    yaml_event_t event;
    if (yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, -1, true, true, style))
        yaml_emitter_emit(emitter, &event);
}

#define EMIT(emitter, kind, ...)                                                                                       \
    do {                                                                                                               \
        yaml_event_t event;                                                                                            \
        yaml_##kind##_event_initialize(&event, ##__VA_ARGS__);                                                         \
        yaml_emitter_emit(emitter, &event);                                                                            \
    } while (0)

static void emit_pair(yaml_emitter_t *emitter, const char *key, const char *value) {
    emit_text(emitter, key, YAML_ANY_SCALAR_STYLE);
    emit_text(emitter, value, YAML_ANY_SCALAR_STYLE);
}

static void emit_entry(yaml_emitter_t *emitter, const Tuning *tuning) {
    EMIT(emitter, mapping_start, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE);
    for (int field = 0; field < COUNT_OF(fields); field++)
        if (**field_of(tuning, field)) emit_pair(emitter, fields[field].key, *field_of(tuning, field));
    emit_text(emitter, "values", YAML_ANY_SCALAR_STYLE);
    EMIT(emitter, mapping_start, NULL, NULL, true, YAML_FLOW_MAPPING_STYLE);
    EACH (value, tuning->values) emit_pair(emitter, value->name, value->value);
    EMIT(emitter, mapping_end);
    EMIT(emitter, mapping_end);
}

static void emit_file(FILE *stream, TuningList entries) {
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, true);
    fputs("# Written by kgenc tune. Use it with kgenc --tuned.\n", stream);
    EMIT(&emitter, stream_start, YAML_UTF8_ENCODING);
    EMIT(&emitter, document_start, NULL, NULL, NULL, true);
    EMIT(&emitter, mapping_start, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE);
    emit_pair(&emitter, "version", FORMAT_VERSION);
    emit_text(&emitter, "tuned", YAML_ANY_SCALAR_STYLE);
    EMIT(&emitter, sequence_start, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE);
    EACH (tuning, entries) emit_entry(&emitter, tuning);
    EMIT(&emitter, sequence_end);
    EMIT(&emitter, mapping_end);
    EMIT(&emitter, document_end, true);
    EMIT(&emitter, stream_end);
    yaml_emitter_delete(&emitter);
}

static int compare_identities(const void *a, const void *b) {
    int order = 0;
    for (int field = 0; field < IDENTITY_COUNT && !order; field++)
        order = strcmp(*field_of(a, field), *field_of(b, field));
    return order;
}

static bool rewrite(Context *context, const char *path, const Tuning *tuning) {
    TuningList old = {0}, entries = {0};
    if (!read_if_any(context, path, &old)) return false;
    PUSH(context->arena, entries, *tuning);
    EACH (entry, old)
        if (compare_identities(entry, tuning) != 0) PUSH(context->arena, entries, *entry);
    qsort(entries.items, (size_t)entries.count, sizeof(Tuning), compare_identities);
    KgenOutput output;
    KgenError error;
    bool is_open = kgen_output_open(&output, path, &error);
    if (is_open) emit_file(output.stream, entries);
    if (is_open && kgen_output_close(&output, &error)) return true;
    report_error(context, NOWHERE, "%s", error.message);
    return false;
}

bool tuned_add(Context *context, const char *path, const Tuning *tuning) {
    /* The file itself is replaced, so its folder holds the lock. */
    int folder = open(dirname(arena_printf(context->arena, "%s", path)), O_RDONLY | O_CLOEXEC);
    flock(folder, LOCK_EX);
    bool is_added = rewrite(context, path, tuning);
    close(folder);
    return is_added;
}

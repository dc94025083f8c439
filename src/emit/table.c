#include "emit/table.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { DEEPEST_NESTING = 16 };

typedef struct {
    Context *context;
    const Source *source;
    yaml_parser_t parser;
    bool has_failed;
} Reader;

static Location location_of(const Reader *reader, yaml_mark_t mark) {
    return (Location){reader->source, (int)mark.line + 1, (int)mark.index, 1};
}

static void fail(Reader *reader, Location location, const char *problem) {
    if (!reader->has_failed) report_error(reader->context, location, "bad table: %s", problem);
    reader->has_failed = true;
}

static TableNode *read_node(Reader *reader, int depth);

static void read_children(Reader *reader, TableNode *node, bool has_keys, int depth) {
    for (TableNode *child; (child = read_node(reader, depth + 1));) {
        if (has_keys) {
            const char *key = child->text;
            if (!key) fail(reader, child->location, "a key must be text");
            if (!(child = read_node(reader, depth + 1))) return;
            child->key = key;
        }
        PUSH(reader->context->arena, node->children, child);
    }
}

/* NULL at the end of a mapping, a sequence or the file. */
static TableNode *read_node(Reader *reader, int depth) {
    Arena *arena = reader->context->arena;
    yaml_event_t event;
    if (reader->has_failed) return NULL;
    if (!yaml_parser_parse(&reader->parser, &event)) {
        fail(reader, location_of(reader, reader->parser.problem_mark), reader->parser.problem);
        return NULL;
    }
    yaml_event_type_t type = event.type;
    TableNode *node = NEW(arena, TableNode);
    node->location = location_of(reader, event.start_mark);
    if (type == YAML_SCALAR_EVENT)
        node->text = arena_strndup(arena, (const char *)event.data.scalar.value, event.data.scalar.length);
    yaml_event_delete(&event);
    if (depth > DEEPEST_NESTING) fail(reader, node->location, "it nests too deeply");
    switch (type) {
    case YAML_STREAM_START_EVENT:
    case YAML_DOCUMENT_START_EVENT: return read_node(reader, depth);
    case YAML_SCALAR_EVENT: return node;
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT: read_children(reader, node, type == YAML_MAPPING_START_EVENT, depth); return node;
    case YAML_ALIAS_EVENT: fail(reader, node->location, "aliases are not supported"); return NULL;
    default: return NULL;
    }
}

static TableNode *read_document(Context *context, const Source *source) {
    Reader reader = {.context = context, .source = source};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source->text, source->length);
    TableNode *root = read_node(&reader, 0);
    yaml_parser_delete(&reader.parser);
    if (!root) fail(&reader, (Location){source, 1, 0, 0}, "it is empty");
    return reader.has_failed ? NULL : root;
}

static void index_entries(Arena *arena, Table *table) {
    const TableNode *section = table_child(table->root, "spell");
    for (int k = section ? section->children.count - 1 : -1; k >= 0; k--) {
        const TableNode *node = section->children.items[k];
        char *rest = node->key ? arena_strndup(arena, node->key, strlen(node->key)) : NULL;
        for (const char *name; rest && (name = strtok_r(rest, ", ", &rest));) {
            TableEntry entry = {node, map_get_string(&table->entries, name)};
            map_put_string(arena, &table->entries, name, arena_copy(arena, &entry, sizeof entry));
        }
    }
}

static const Table *load(Templates *templates, const char *name, Location asked_at, int depth) {
    Context *context = templates->context;
    Table *table = map_get_string(&templates->tables, name);
    if (table) return table;
    const Source *source = template_find(templates, name);
    if (!source || depth > DEEPEST_NESTING) {
        report_error(context, asked_at, source ? "the table %s inherits from itself" : "there is no table %s", name);
        return NULL;
    }
    table = NEW(context->arena, Table);
    table->name = name;
    table->templates = templates;
    if (!(table->root = read_document(context, source))) return NULL;
    index_entries(context->arena, table);
    const TableNode *parent = table_child(table->root, "inherits");
    if (parent && parent->text && !(table->parent = load(templates, parent->text, parent->location, depth + 1)))
        return NULL;
    map_put_string(context->arena, &templates->tables, name, table);
    return table;
}

const Table *table_load(Templates *templates, const char *name) {
    return load(templates, name, NOWHERE, 0);
}

const TableNode *table_child(const TableNode *node, const char *key) {
    if (!node) return NULL;
    EACH (child, node->children)
        if ((*child)->key && strcmp((*child)->key, key) == 0) return *child;
    return NULL;
}

static const char *own_text(const Table *table, const char *section, const char *key) {
    const TableNode *node = table_child(table->root, section);
    if (key) node = table_child(node, key);
    return node ? node->text : NULL;
}

const char *table_text(const Table *table, const char *section, const char *key) {
    const char *text = NULL;
    for (; table && !text; table = table->parent) text = own_text(table, section, key);
    return text;
}

int table_number(const Table *table, const char *section, const char *key) {
    const char *text = table_text(table, section, key);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

bool table_flag(const Table *table, const char *section, const char *key) {
    const char *text = table_text(table, section, key);
    return text && strcmp(text, "true") == 0;
}

StringList table_words(Arena *arena, const Table *table, const char *section, const char *key) {
    StringList words = {0};
    for (; table; table = table->parent) {
        const char *text = own_text(table, section, key);
        if (!text) continue;
        char *rest = arena_strndup(arena, text, strlen(text));
        for (const char *word; (word = strtok_r(rest, " \n", &rest));) PUSH(arena, words, word);
    }
    return words;
}

const Machine *table_machine(Arena *arena, const Table *table) {
    Machine *machine = NEW(arena, Machine);
#define READ(reader, field) machine->field = reader(table, "machine", #field)
    READ(table_text, target);
    READ(table_text, isa);
    READ(table_flag, is_gpu);
    READ(table_number, vector_bytes);
    READ(table_number, natural_bytes);
    READ(table_number, vector_registers);
    READ(table_flag, has_fma);
    READ(table_flag, has_mask_registers);
    READ(table_flag, has_gather);
    READ(table_flag, has_streaming_stores);
    READ(table_number, l1_bytes);
    READ(table_number, l2_bytes);
#undef READ
    return machine;
}

#include "drive/settings.h"

#include "base/spelling.h"
#include "drive/document.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum { KIND_TEXT, KIND_PROGRAM, KIND_WORDS, KIND_TRUTH, KIND_NUMBER, KIND_DEVICE_TYPE } Kind;

static const struct {
    const char *key, *fallback;
    Kind kind;
} definitions[SETTING_COUNT] = {
    [SETTING_CC] = {"CC", "cc", KIND_PROGRAM},
    [SETTING_CFLAGS] = {"CFLAGS", "-O2", KIND_WORDS},
    [SETTING_FC] = {"FC", "gfortran", KIND_PROGRAM},
    [SETTING_FCFLAGS] = {"FCFLAGS", "-O2", KIND_WORDS},
    [SETTING_NVCC] = {"NVCC", "nvcc", KIND_PROGRAM},
    [SETTING_NVCCFLAGS] = {"NVCCFLAGS", "-O2", KIND_WORDS},
    [SETTING_MPICC] = {"MPICC", "mpicc", KIND_PROGRAM},
    [SETTING_MPIRUN] = {"MPIRUN", "mpirun", KIND_PROGRAM},
    [SETTING_LDFLAGS] = {"LDFLAGS", "", KIND_WORDS},
    [SETTING_CLFLAGS] = {"CLFLAGS", "", KIND_TEXT},
    [SETTING_CLVENDOR] = {"CLVENDOR", "", KIND_TEXT},
    [SETTING_CLPLATFORM] = {"CLPLATFORM", "", KIND_TEXT},
    [SETTING_CLDEVICE] = {"CLDEVICE", "", KIND_TEXT},
    [SETTING_CLDEVICETYPE] = {"CLDEVICETYPE", "", KIND_DEVICE_TYPE},
    [SETTING_CUDADEVICE] = {"CUDADEVICE", "", KIND_TEXT},
    [SETTING_PAPI] = {"PAPI", "", KIND_TEXT},
    [SETTING_OPENMP] = {"OPENMP", "true", KIND_TRUTH},
    [SETTING_CACHE_MEGABYTES] = {"KGEN_CACHE_MEGABYTES", "512", KIND_NUMBER},
};

static const char *const expectations[] = {
    [KIND_TEXT] = "a text",
    [KIND_PROGRAM] = "the name of a program",
    [KIND_WORDS] = "a text of options, with every quote closed",
    [KIND_TRUTH] = "true or false",
    [KIND_NUMBER] = "a whole number",
    [KIND_DEVICE_TYPE] = "cpu, gpu, accelerator or all",
};

const char *settings_key(SettingName name) {
    return definitions[name].key;
}

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0) words++;
    return *words != NULL;
}

#define IS_ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

static bool is_digits(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

/* -1 if a quote is left open. */
static int word_count(const char *text) {
    KgenWords words = {0};
    int count = kgen_words_add_quoted(&words, text) ? words.count : -1;
    kgen_words_free(&words);
    return count;
}

/* The value in its usual spelling, or NULL if it is not of that kind. */
static const char *normalize(Kind kind, const char *text) {
    switch (kind) {
    case KIND_PROGRAM: return word_count(text) > 0 && !is_digits(text) ? text : NULL;
    case KIND_WORDS: return word_count(text) >= 0 && !is_digits(text) ? text : NULL;
    case KIND_NUMBER: return is_digits(text) && strlen(text) < 10 ? text : NULL;
    case KIND_DEVICE_TYPE: return IS_ONE_OF(text, "", "cpu", "gpu", "accelerator", "all") ? text : NULL;
    case KIND_TRUTH:
        if (IS_ONE_OF(text, "true", "yes", "on", "1")) return "true";
        return IS_ONE_OF(text, "false", "no", "off", "0") ? "false" : NULL;
    default: return text;
    }
}

/* `text` is NULL for something that is not a text at all. */
static bool assign(Context *context, Settings *settings, SettingName name, const char *text, const char *origin,
                   Location location) {
    const char *value = text ? normalize(definitions[name].kind, text) : NULL;
    const char *key = definitions[name].key, *expectation = expectations[definitions[name].kind];
    if (value)
        settings->items[name] = (Setting){arena_printf(context->arena, "%s", value), origin};
    else if (location.source)
        report_error(context, location, "%s must be %s", key, expectation);
    else
        report_error(context, location, "%s is '%s' in the %s, but must be %s", key, text, origin, expectation);
    return value != NULL;
}

bool settings_override(Context *context, Settings *settings, SettingName name, const char *value) {
    return assign(context, settings, name, value, "command line", NOWHERE);
}

typedef struct {
    Context *context;
    Settings *settings;
    const Source *source;
    bool is_given[SETTING_COUNT];
} Reader;

static void report_unknown_key(Reader *reader, Location location, const char *key) {
    Suggestion suggestion = {.wanted = key};
    for (int i = 0; i < SETTING_COUNT; i++) suggestion_offer(&suggestion, definitions[i].key);
    report_error(reader->context, location, "there is no setting '%s'", key);
    if (suggestion.best)
        report_note(reader->context, NOWHERE, "did you mean '%s'?", suggestion.best);
    else
        report_note(reader->context, NOWHERE, "`kgenc config` lists the settings");
}

static void read_pair(Reader *reader, const yaml_node_t *key_node, const yaml_node_t *value_node) {
    Context *context = reader->context;
    const char *key = document_text(key_node) ? document_text(key_node) : "", *text = document_text(value_node);
    Location location = document_location(reader->source, key_node->start_mark);
    if (strcasecmp(key, "version") == 0) {
        if (!text || strcmp(text, "1") != 0) report_error(context, location, "this kgenc reads settings of version 1");
        return;
    }
    int name = 0;
    while (name < SETTING_COUNT && strcasecmp(definitions[name].key, key) != 0) name++;
    if (name == SETTING_COUNT) {
        report_unknown_key(reader, location, key);
        return;
    }
    if (reader->is_given[name]) report_error(context, location, "%s is given twice", definitions[name].key);
    reader->is_given[name] = true;
    bool is_bare_truth =
        text && value_node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && IS_ONE_OF(text, "true", "false");
    if (is_bare_truth && definitions[name].kind != KIND_TRUTH) text = NULL;
    const char *origin = arena_printf(context->arena, "%s:%d", reader->source->path, location.line);
    assign(context, reader->settings, name, text, origin, location);
}

static void read_document(void *data, const Source *source, yaml_document_t *document, const yaml_node_t *root) {
    Reader *reader = data;
    reader->source = source;
    if (root->type == YAML_MAPPING_NODE) {
        for (yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair != root->data.mapping.pairs.top; pair++)
            read_pair(reader, yaml_document_get_node(document, pair->key),
                      yaml_document_get_node(document, pair->value));
    } else if (!document_text(root) || *document_text(root)) {
        report_error(reader->context, document_location(source, root->start_mark), "settings are lines of KEY: VALUE");
    }
}

/* NULL if the user has none. */
static const char *own_file(Arena *arena) {
    const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    if (!folder || *folder != '/') folder = home ? arena_printf(arena, "%s/.config", home) : NULL;
    const char *path = folder ? arena_printf(arena, "%s/kgenc/config.yaml", folder) : NULL;
    return path && access(path, F_OK) == 0 ? path : NULL;
}

bool settings_load(Context *context, const char *path, Settings *settings) {
    int errors = context->diagnostics.error_count;
    for (int i = 0; i < SETTING_COUNT; i++) settings->items[i] = (Setting){definitions[i].fallback, "default"};
    if (path || (path = own_file(context->arena)))
        document_read_all(context, path, read_document, &(Reader){.context = context, .settings = settings});
    for (int i = 0; i < SETTING_COUNT; i++) {
        const char *text = getenv(definitions[i].key);
        bool is_blank = text && !*text && !normalize(definitions[i].kind, text);
        if (text && !is_blank) assign(context, settings, i, text, "environment", NOWHERE);
    }
    return context->diagnostics.error_count == errors;
}

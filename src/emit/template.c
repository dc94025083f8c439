#include "emit/template.h"

#include "base/file.h"
#include "base/text.h"
#include "emit/embedded.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_INCLUDE = 16 };

typedef struct {
    const char *text;
    bool is_set;
    LIST(Fields *) items;
} Field;

struct Fields {
    Arena *arena;
    Map by_key;
};

/* The fields that a part of a template sees, innermost first. */
typedef struct Scope {
    const Fields *fields;
    const struct Scope *outer;
} Scope;

typedef struct {
    char kind; /* one of #^/>!, or 0 for a substitution */
    const char *key;
    const char *start, *end; /* with its whole line, if it stands alone there and is not a substitution */
} Tag;

typedef struct {
    Templates *templates;
    const Source *source;
    Text *out;
    int depth;
} Rendering;

Fields *fields_new(Arena *arena) {
    Fields *fields = NEW(arena, Fields);
    fields->arena = arena;
    return fields;
}

static Field *fields_slot(Fields *fields, const char *key) {
    Field *field = map_get_string(&fields->by_key, key);
    if (field) return field;
    field = NEW(fields->arena, Field);
    field->text = "";
    map_put_string(fields->arena, &fields->by_key, key, field);
    return field;
}

void fields_text(Fields *fields, const char *key, const char *text) {
    *fields_slot(fields, key) = (Field){.text = text ? text : "", .is_set = text && *text};
}

void fields_number(Fields *fields, const char *key, long long number) {
    *fields_slot(fields, key) = (Field){.text = arena_printf(fields->arena, "%lld", number), .is_set = number != 0};
}

void fields_flag(Fields *fields, const char *key, bool is_set) {
    *fields_slot(fields, key) = (Field){.text = is_set ? "true" : "false", .is_set = is_set};
}

Fields *fields_item(Fields *fields, const char *key) {
    Field *field = fields_slot(fields, key);
    Fields *item = fields_new(fields->arena);
    if (field->items.count) fields_flag(LAST(field->items), "last", false);
    fields_flag(item, "first", field->items.count == 0);
    fields_flag(item, "last", true);
    field->is_set = true;
    PUSH(fields->arena, field->items, item);
    return item;
}

static const Source *new_source(Arena *arena, const char *path, const char *text) {
    return arena_copy(arena, &(Source){.path = path, .text = text, .length = strlen(text)}, sizeof(Source));
}

static const Source *find_override(Templates *templates, const char *name) {
    Context *context = templates->context;
    if (!templates->folder) return NULL;
    const char *path = arena_printf(context->arena, "%s/%s", templates->folder, name);
    if (access(path, F_OK) != 0) return NULL;
    PUSH(context->arena, templates->overrides, path);
    return file_read_source(context, path);
}

static const Source *find_embedded(Arena *arena, const char *name) {
    for (const EmbeddedFile *file = embedded_templates; file->name; file++)
        if (!strcmp(file->name, name)) return new_source(arena, arena_printf(arena, "templates/%s", name), file->text);
    return NULL;
}

const Source *template_find(Templates *templates, const char *name) {
    Arena *arena = templates->context->arena;
    const Source *source = map_get_string(&templates->sources, name);
    if (!source) source = find_override(templates, name);
    if (!source) source = find_embedded(arena, name);
    if (source) map_put_string(arena, &templates->sources, name, source);
    return source;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

StringList template_names(Templates *templates, const char *folder) {
    Arena *arena = templates->context->arena;
    StringList names = {0};
    for (const EmbeddedFile *file = embedded_templates; file->name; file++)
        if (strncmp(file->name, folder, strlen(folder)) == 0) PUSH(arena, names, file->name);
    DIR *listing = templates->folder ? opendir(arena_printf(arena, "%s/%s", templates->folder, folder)) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = arena_printf(arena, "%s%s", folder, entry->d_name);
        if (entry->d_name[0] != '.' && !find_embedded(arena, name)) PUSH(arena, names, name);
    }
    if (listing) closedir(listing);
    if (names.count) qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

static void complain(const Rendering *rendering, const Tag *tag, const char *problem) {
    const char *text = rendering->source->text;
    const char *start = strstr(tag->start, "{{");
    Location location = {rendering->source, 1, (int)(start - text), (int)strcspn(start, "}\n")};
    for (const char *at = text; at < start; at++) location.line += *at == '\n';
    report_error(rendering->templates->context, location, "%s '%s'", problem, tag->key);
}

static void widen_to_line(const char *text, Tag *tag) {
    const char *start = tag->start;
    while (start > text && start[-1] == ' ') start--;
    if ((start > text && start[-1] != '\n') || *tag->end != '\n') return;
    tag->start = start;
    tag->end++;
}

static bool next_tag(const Rendering *rendering, const char *from, const char *limit, Tag *tag) {
    const char *open = strstr(from, "{{");
    if (!open || open >= limit) return false;
    while (open[2] == '{') open++;
    const char *close = strstr(open, "}}");
    if (!close) return false;
    char kind = strchr("#^/>!", open[2]) ? open[2] : '\0';
    const char *key = open + (kind ? 3 : 2);
    *tag = (Tag){kind, arena_strndup(rendering->out->arena, key, close - key), open, close + 2};
    if (kind) widen_to_line(rendering->source->text, tag);
    return true;
}

static bool find_closing(const Rendering *rendering, const Tag *opening, const char *limit, Tag *tag) {
    int depth = 0;
    for (const char *at = opening->end; next_tag(rendering, at, limit, tag); at = tag->end) {
        depth += tag->kind == '#' || tag->kind == '^';
        if (tag->kind == '/' && depth-- == 0) return strcmp(tag->key, opening->key) == 0;
    }
    return false;
}

static const Field *look_up(const Rendering *rendering, const Scope *scope, const Tag *tag) {
    for (; scope; scope = scope->outer) {
        const Field *field = map_get_string(&scope->fields->by_key, tag->key);
        if (field) return field;
    }
    complain(rendering, tag, "the template uses the unknown key");
    return NULL;
}

static void substitute(Text *out, const char *text) {
    const char *line = memrchr(text_string(out), '\n', out->length);
    int indent = (int)strspn(line ? line + 1 : text_string(out), " ");
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        text_append_bytes(out, text, end + 1 - text);
        if (indent && end[1] && end[1] != '\n') text_printf(out, "%*s", indent, "");
    }
    text_append(out, text);
}

static void render_part(const Rendering *rendering, const char *at, const char *limit, const Scope *scope);

static void render_section(const Rendering *rendering, const Tag *tag, const char *limit, const Scope *scope) {
    const Field *field = look_up(rendering, scope, tag);
    if (!field || field->is_set != (tag->kind == '#')) return;
    if (!field->items.count) render_part(rendering, tag->end, limit, scope);
    EACH (item, field->items) render_part(rendering, tag->end, limit, &(Scope){*item, scope});
}

static void render_include(const Rendering *rendering, const Tag *tag, const Scope *scope) {
    Rendering inner = *rendering;
    inner.source = template_find(rendering->templates, tag->key);
    if (!inner.source)
        complain(rendering, tag, "there is no template");
    else if (++inner.depth > DEEPEST_INCLUDE)
        complain(rendering, tag, "includes nest too deeply at");
    else
        render_part(&inner, inner.source->text, inner.source->text + inner.source->length, scope);
}

static void render_part(const Rendering *rendering, const char *at, const char *limit, const Scope *scope) {
    for (Tag tag, closing; next_tag(rendering, at, limit, &tag); at = tag.end) {
        text_append_bytes(rendering->out, at, tag.start - at);
        if (tag.kind == '#' || tag.kind == '^') {
            if (!find_closing(rendering, &tag, limit, &closing)) {
                complain(rendering, &tag, "nothing closes the section");
                return;
            }
            render_section(rendering, &tag, closing.start, scope);
            tag.end = closing.end;
        } else if (tag.kind == '/') {
            complain(rendering, &tag, "nothing opened the section");
        } else if (tag.kind == '>') {
            render_include(rendering, &tag, scope);
        } else if (!tag.kind) {
            const Field *field = look_up(rendering, scope, &tag);
            if (field) substitute(rendering->out, field->text);
        }
    }
    text_append_bytes(rendering->out, at, limit - at);
}

const char *template_render(Templates *templates, const char *name, const Fields *fields) {
    Text out = {.arena = templates->context->arena};
    const Source *source = template_find(templates, name);
    if (!source) BUG("there is no template %s", name);
    Rendering rendering = {templates, source, &out, 0};
    render_part(&rendering, source->text, source->text + source->length, &(Scope){fields, NULL});
    return text_string(&out);
}

/* Reading a file and its imports. */
#include "front/front.h"
#include "front/limits.h"
#include "front/parser.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void load_file(Context *context, Ast *ast, const char *path, Location import, int depth);

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *find_import(Context *context, const Node *import) {
    const char *path = source_beside(context->arena, import->location.source, import->text);
    if (is_file(path)) return path;
    EACH (folder, context->include_folders) {
        path = arena_printf(context->arena, "%s/%s", *folder, import->text);
        if (is_file(path)) return path;
    }
    return NULL;
}

static void load_import(Context *context, Ast *ast, const Node *import, int depth) {
    const char *path = find_import(context, import);
    if (!path) {
        report_error(context, import->location, "cannot find '%s'", import->text);
        report_note(context, import->location, "an import is sought beside this file, then in each -I folder");
    } else if (depth == MAX_IMPORT_DEPTH) {
        report_error(context, import->location, "imports nest deeper than the limit of %d files", MAX_IMPORT_DEPTH);
    } else {
        load_file(context, ast, path, import->location, depth + 1);
    }
}

static bool is_utf16(const char *text, size_t length) {
    if (length < 2) return false;
    return memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0 || !text[0] != !text[1];
}

/* Stops soon after the limit, as a pipe or a device need not end. */
static bool read_file(Context *context, const char *path, Location request, Text *text) {
    FILE *file = fopen(path, "rb");
    char buffer[BUFSIZ];
    size_t count;
    while (file && text->length <= MAX_SOURCE_BYTES && (count = fread(buffer, 1, sizeof buffer, file)) > 0)
        text_append_bytes(text, buffer, count);
    bool is_read = file && !ferror(file);
    if (!is_read) report_error(context, request, "cannot read '%s': %s", path, strerror(errno));
    if (file) fclose(file);
    return is_read;
}

static bool is_within_limit(Context *context, Ast *ast, size_t length, Location location) {
    ast->bytes += length;
    if (ast->bytes <= MAX_SOURCE_BYTES) return true;
    report_error(context, location, "the source, with its imports, is larger than the limit of %d MiB",
                 MAX_SOURCE_BYTES >> 20);
    return false;
}

/* One that is not found is taken to be the system's. */
static void load_header(Context *context, Ast *ast, const Node *origin) {
    const char *path = find_import(context, origin->value);
    const Source *header = path ? map_get_string(&ast->header_paths, path) : NULL;
    Text text = {.arena = context->arena};
    if (path && !header && ast->bytes <= MAX_SOURCE_BYTES) {
        if (!read_file(context, path, origin->value->location, &text) ||
            !is_within_limit(context, ast, text.length, origin->value->location))
            return;
        header = source_new(context->arena, path, text_string(&text), text.length);
        map_put_string(context->arena, &ast->header_paths, path, header);
        PUSH(context->arena, ast->sources, header);
    }
    map_put(context->arena, &ast->headers, origin, header);
}

static void load_text(Context *context, Ast *ast, const char *path, const char *text, size_t length, int depth) {
    Location start = {source_new(context->arena, path, "", 0), 1, 0, 0};
    if (!is_within_limit(context, ast, length, start)) return;
    if (is_utf16(text, length)) {
        report_error(context, start, "this file seems to be UTF-16; save it as UTF-8");
        return;
    }
    const Source *source = source_new(context->arena, path, text, length);
    PUSH(context->arena, ast->sources, source);
    NodeList items;
    parse_items(context, source, &items);
    EACH (item, items) {
        if ((*item)->kind == NODE_EXTERN && (*item)->value) load_header(context, ast, (*item)->value);
        if ((*item)->kind != NODE_IMPORT)
            PUSH(context->arena, ast->items, *item);
        else if (ast->bytes <= MAX_SOURCE_BYTES)
            load_import(context, ast, *item, depth);
    }
}

static void load_file(Context *context, Ast *ast, const char *path, Location import, int depth) {
    char real[PATH_MAX];
    const char *key = arena_printf(context->arena, "%s", realpath(path, real) ? real : path);
    if (map_get_string(&ast->files, key)) return;
    map_put_string(context->arena, &ast->files, key, key);
    Text text = {.arena = context->arena};
    if (read_file(context, path, import, &text)) load_text(context, ast, path, text_string(&text), text.length, depth);
}

Ast *front_parse(Context *context, const char *path) {
    int errors = context->diagnostics.error_count;
    Ast *ast = NEW(context->arena, Ast);
    load_file(context, ast, path, NOWHERE, 0);
    return context->diagnostics.error_count == errors ? ast : NULL;
}

Ast *front_parse_text(Context *context, const char *path, const char *text, size_t length) {
    Ast *ast = NEW(context->arena, Ast);
    return front_add_text(context, ast, path, text, length) ? ast : NULL;
}

static bool replaces(const Node *newer, const Node *older) {
    if (newer->kind != NODE_SCHEDULE || older->kind != NODE_SCHEDULE || strcmp(newer->text, older->text) != 0)
        return false;
    return strcmp(newer->detail ? newer->detail : "", older->detail ? older->detail : "") == 0;
}

bool front_add_text(Context *context, Ast *ast, const char *path, const char *text, size_t length) {
    int errors = context->diagnostics.error_count, old_count = ast->items.count, kept = 0;
    load_text(context, ast, path, text, length, 0);
    for (int i = 0; i < ast->items.count; i++) {
        bool is_replaced = false;
        for (int j = old_count; i < old_count && j < ast->items.count; j++)
            is_replaced |= replaces(ast->items.items[j], ast->items.items[i]);
        if (!is_replaced) ast->items.items[kept++] = ast->items.items[i];
    }
    ast->items.count = kept;
    return context->diagnostics.error_count == errors;
}

#include "emit/isa.h"

#include "emit/layout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static const char *fact(const Table *table, const char *key) {
    const char *text = table_text(table, "isa", key);
    return text ? text : "";
}

const char *isa_name(const Table *table) {
    return table_text(table, "machine", "isa");
}

const char *isa_test(const Table *table) {
    return *fact(table, "test") ? fact(table, "test") : "1";
}

const char *isa_test_setup(const Table *table) {
    return fact(table, "test_setup");
}

static bool is_portable(const Table *table) {
    return !*fact(table, "architecture");
}

static int compare_tables(const void *first, const void *second) {
    const Table *a = *(const Table *const *)first, *b = *(const Table *const *)second;
    int order = strcmp(fact(a, "architecture"), fact(b, "architecture"));
    if (!order) order = table_number(a, "isa", "rank") - table_number(b, "isa", "rank");
    return order ? order : strcmp(a->name, b->name);
}

static TableList all_tables(Templates *templates) {
    Context *context = templates->context;
    StringList files = template_names(templates, "isa/");
    TableList tables = {0};
    EACH (file, files) {
        const char *extension = strrchr(*file, '.');
        const Table *table = extension && !strcmp(extension, ".yaml") ? table_load(templates, *file) : NULL;
        if (!table) continue;
        if (isa_name(table))
            PUSH(context->arena, tables, table);
        else
            report_error(context, table->root->location, "the section 'machine' must say which 'isa' this is");
    }
    if (tables.count) qsort(tables.items, tables.count, sizeof *tables.items, compare_tables);
    return tables;
}

StringList isa_names(Templates *templates) {
    TableList tables = all_tables(templates);
    StringList names = {0};
    EACH (table, tables) PUSH(templates->context->arena, names, isa_name(*table));
    return names;
}

static TableList of_architecture(Templates *templates, const char *architecture) {
    TableList tables = all_tables(templates), family = {0};
    EACH (table, tables)
        if (is_portable(*table) || !strcmp(fact(*table, "architecture"), architecture))
            PUSH(templates->context->arena, family, *table);
    return family;
}

TableList isa_family(Templates *templates, const Table *table) {
    return of_architecture(templates, fact(table, "architecture"));
}

static const char *host_architecture(Arena *arena) {
    struct utsname host = {0};
    uname(&host);
    return arena_printf(arena, "%s", host.machine);
}

static bool is_optional(const Table *table) {
    return table_flag(table, "isa", "is_optional");
}

/* The kernel lists only the features whose registers it saves. */
static bool host_has_features(Arena *arena, const Table *table) {
    FILE *file = fopen("/proc/cpuinfo", "r");
    char *line = NULL;
    const char *features = "";
    for (size_t room = 0; file && !*features && getline(&line, &room, file) > 0;)
        if (!strncmp(line, "flags", 5) || !strncmp(line, "Features", 8))
            features = arena_printf(arena, "%.*s ", (int)strcspn(line, "\n"), line);
    free(line);
    if (file) fclose(file);
    StringList needed = table_words(arena, table, "isa", "cpuinfo");
    EACH (feature, needed)
        if (!strstr(features, arena_printf(arena, " %s ", *feature))) return false;
    return true;
}

bool isa_runs_here(Templates *templates, const char *name) {
    Arena *arena = templates->context->arena;
    TableList tables = of_architecture(templates, host_architecture(arena));
    EACH (table, tables)
        if (!strcmp(isa_name(*table), name)) return host_has_features(arena, *table);
    return false;
}

StringList isa_names_here(Templates *templates) {
    Arena *arena = templates->context->arena;
    TableList tables = of_architecture(templates, host_architecture(arena));
    StringList names = {0};
    EACH (table, tables)
        if (!is_optional(*table) && host_has_features(arena, *table)) PUSH(arena, names, isa_name(*table));
    return names;
}

StringList isa_names_for(Templates *templates, const char *architecture) {
    TableList tables = of_architecture(templates, architecture);
    StringList names = {0};
    EACH (table, tables)
        if (!is_portable(*table) && !is_optional(*table)) PUSH(templates->context->arena, names, isa_name(*table));
    if (!names.count) PUSH(templates->context->arena, names, "scalar");
    return names;
}

static const Table *named(Templates *templates, const char *name) {
    Context *context = templates->context;
    StringList here = strcmp(name, "native") ? (StringList){0} : isa_names_here(templates);
    if (here.count) name = LAST(here);
    const char *file = arena_printf(context->arena, "isa/%s.yaml", name);
    if (!strchr(name, '/') && template_find(templates, file)) {
        const Table *table = table_load(templates, file);
        if (!table || isa_name(table)) return table;
    }
    report_error(context, NOWHERE, "there is no ISA '%s'; there are %s and native", name,
                 layout_join(context->arena, isa_names(templates), ", "));
    return NULL;
}

TableList isa_choose(Templates *templates, StringList wanted) {
    Context *context = templates->context;
    TableList tables = {0}, chosen = {0};
    if (!wanted.count) wanted = isa_names_for(templates, host_architecture(context->arena));
    EACH (name, wanted) {
        const Table *table = named(templates, *name);
        if (!table) return (TableList){0};
        PUSH(context->arena, tables, table);
    }
    if (tables.count) qsort(tables.items, tables.count, sizeof *tables.items, compare_tables);
    for (int k = tables.count - 1; k >= 0; k--) {
        const Table *table = tables.items[k], *best = LAST(tables);
        if (!is_portable(table) && strcmp(fact(table, "architecture"), fact(best, "architecture")) != 0) {
            report_error(context, NOWHERE, "%s and %s are for different architectures, so they need a file each",
                         isa_name(table), isa_name(best));
            return (TableList){0};
        }
        if (!chosen.count || LAST(chosen) != table) PUSH(context->arena, chosen, table);
    }
    return chosen;
}

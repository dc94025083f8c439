#include "emit/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* Words, and shell patterns. */
typedef struct {
    Map words;
    StringList patterns;
    Map misses; /* what is known to match none of them */
} WordSet;

struct Names {
    Context *context;
    WordSet reserved, external;
    bool ignores_case;
    int longest;
    Map visible, ever_taken; /* by folded name */
    StringList taken;        /* folded, in the scopes that are open */
    LIST(int) scope_starts;
    Map variables;
    Map attempts; /* by wanted name: the number that its next ending will probably have */
};

static const char *folded(const Names *names, const char *name) {
    if (!names->ignores_case) return name;
    char *copy = arena_strndup(names->context->arena, name, strlen(name));
    for (char *at = copy; *at; at++) *at = (char)tolower((unsigned char)*at);
    return copy;
}

static void add_words(Names *names, WordSet *set, StringList words) {
    Arena *arena = names->context->arena;
    set->misses = (Map){0};
    EACH (word, words) {
        if (strpbrk(*word, "*?["))
            PUSH(arena, set->patterns, folded(names, *word));
        else
            map_put_string(arena, &set->words, folded(names, *word), *word);
    }
}

static bool has_word(Arena *arena, WordSet *set, const char *key) {
    if (map_get_string(&set->misses, key)) return false;
    if (map_get_string(&set->words, key)) return true;
    EACH (pattern, set->patterns) {
        bool may_match = **pattern == *key || **pattern == '*' || **pattern == '[' || **pattern == '?';
        if (may_match && fnmatch(*pattern, key, 0) == 0) return true;
    }
    map_put_string(arena, &set->misses, key, key);
    return false;
}

void names_reserve(Names *names, const Table *table) {
    Arena *arena = names->context->arena;
    add_words(names, &names->reserved, table_words(arena, table, "names", "reserved"));
    add_words(names, &names->external, table_words(arena, table, "names", "external"));
}

Names *names_new(Context *context, const Table *table) {
    Names *names = NEW(context->arena, Names);
    names->context = context;
    names->ignores_case = table_flag(table, "names", "ignores_case");
    names->longest = table_number(table, "names", "longest");
    names_reserve(names, table);
    return names;
}

void names_open_scope(Names *names) {
    PUSH(names->context->arena, names->scope_starts, names->taken.count);
}

void names_close_scope(Names *names) {
    int start = names->scope_starts.items[--names->scope_starts.count];
    while (names->taken.count > start)
        map_put_string(names->context->arena, &names->visible, names->taken.items[--names->taken.count], NULL);
}

static bool is_reserved(Names *names, const char *key, bool is_global) {
    Arena *arena = names->context->arena;
    return has_word(arena, &names->reserved, key) || (is_global && has_word(arena, &names->external, key));
}

static void occupy(Names *names, const char *key, bool is_global) {
    Arena *arena = names->context->arena;
    map_put_string(arena, &names->visible, key, key);
    map_put_string(arena, &names->ever_taken, key, key);
    if (!is_global) PUSH(arena, names->taken, key);
}

/* `name`, then `name_` if that is reserved, then `name_2` and so on, each cut to fit. */
static const char *candidate(const Names *names, const char *wanted, int attempt) {
    Arena *arena = names->context->arena;
    if (attempt == 0 && !names->longest) return wanted;
    const char *ending = attempt == 0 ? "" : attempt == 1 ? "_" : arena_printf(arena, "_%d", attempt);
    int room = names->longest ? names->longest - (int)strlen(ending) : (int)strlen(wanted);
    return arena_printf(arena, "%.*s%s", room, wanted, ending);
}

static bool is_taken(const Names *names, const char *name, bool is_global) {
    return map_get_string(is_global ? &names->ever_taken : &names->visible, folded(names, name));
}

static const char *take_if_free(Names *names, const char *name, bool is_global) {
    const char *key = folded(names, name);
    if (is_taken(names, name, is_global) || is_reserved(names, key, is_global)) return NULL;
    occupy(names, key, is_global);
    return name;
}

/* Endings are given out in order and freed in reverse, so the first free one is near the last that was given. */
static const char *take_numbered(Names *names, const char *wanted, bool is_global) {
    Arena *arena = names->context->arena;
    int *attempt = map_get_string(&names->attempts, wanted);
    if (!attempt) {
        attempt = arena_copy(arena, &(int){2}, sizeof(int));
        map_put_string(arena, &names->attempts, candidate(names, wanted, 0), attempt);
    }
    while (*attempt > 2 && !is_taken(names, candidate(names, wanted, *attempt - 1), is_global)) --*attempt;
    const char *name = NULL;
    while (!name) name = take_if_free(names, candidate(names, wanted, (*attempt)++), is_global);
    return name;
}

static const char *take(Names *names, const char *wanted, bool is_global) {
    bool was_reserved = is_reserved(names, folded(names, wanted), is_global);
    /* No ending escapes a pattern such as `M_*`. */
    bool needs_other_start = (was_reserved || map_get_string(&names->ever_taken, folded(names, wanted))) &&
                             is_reserved(names, folded(names, candidate(names, wanted, 2)), is_global);
    if (needs_other_start) {
        wanted = arena_printf(names->context->arena, "v%s%s", *wanted == '_' ? "" : "_", wanted);
        was_reserved = false;
    }
    const char *name = take_if_free(names, candidate(names, wanted, 0), is_global);
    if (!name && was_reserved) name = take_if_free(names, candidate(names, wanted, 1), is_global);
    return name ? name : take_numbered(names, wanted, is_global);
}

const char *names_take(Names *names, const char *wanted) {
    return take(names, wanted, names->scope_starts.count == 0);
}

const char *names_take_global(Names *names, const char *wanted) {
    return take(names, wanted, true);
}

bool names_export(Names *names, const char *name, Location location) {
    Context *context = names->context;
    const char *key = folded(names, name);
    if (names->longest && (int)strlen(name) > names->longest) {
        report_error(context, location, "the name '%s' is longer than the %d characters that the target allows", name,
                     names->longest);
        return false;
    }
    if (is_reserved(names, key, true) || map_get_string(&names->visible, key)) {
        report_error(context, location, "the exported name '%s' clashes with %s", name,
                     is_reserved(names, key, true) ? "one that the target reserves" : "another in the output");
        report_note(context, NOWHERE, "rename the kernel, or use --prefix to put something before its name");
        return false;
    }
    occupy(names, key, true);
    return true;
}

const char *names_declare(Names *names, const Var *var) {
    const char *name = names_take(names, var->name);
    names_bind(names, var, name);
    return name;
}

void names_bind(Names *names, const Var *var, const char *text) {
    map_put(names->context->arena, &names->variables, var, text);
}

const char *names_of(const Names *names, const Var *var) {
    return map_get(&names->variables, var);
}

#include "schedule/directive.h"

#include "base/text.h"
#include "ir/walk.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_NUMBER = 1 << 20 };

const char *schedule_free_label(Scheduler *scheduler, const char *stem, const char *suffix) {
    Arena *arena = scheduler->context->arena;
    const char *base = arena_printf(arena, "%s%s", stem, suffix);
    int *next = map_get_string(&scheduler->labels, base);
    if (!next) return base;
    for (;; ++*next) {
        const char *label = arena_printf(arena, "%s_%d", base, *next + 2);
        if (!map_get_string(&scheduler->labels, label)) return label;
    }
}

void schedule_set_label(Scheduler *scheduler, Stmt *loop, const char *label) {
    Arena *arena = scheduler->context->arena;
    loop->label = label;
    if (!map_get_string(&scheduler->labels, label)) map_put_string(arena, &scheduler->labels, label, NEW(arena, int));
}

/* `repeat` is a reserved word, which a schedule could not spell. */
static const char *stem_of(const Stmt *loop) {
    return loop->label && strcmp(loop->label, "repeat") != 0 ? loop->label : loop->var->name;
}

void schedule_label_all(Scheduler *scheduler, Block block, const char *suffix) {
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->kind == STMT_LOOP)
            schedule_set_label(scheduler, stmt, schedule_free_label(scheduler, stem_of(stmt), suffix));
        schedule_label_all(scheduler, stmt->body, suffix);
        schedule_label_all(scheduler, stmt->otherwise, suffix);
    }
}

static bool label_if_new(Stmt *stmt, void *data) {
    Scheduler *scheduler = data;
    if (stmt->kind != STMT_LOOP || (stmt->label && schedule_loop(scheduler, stmt->label) == stmt)) return false;
    schedule_set_label(scheduler, stmt, schedule_free_label(scheduler, stem_of(stmt), ""));
    return false;
}

void schedule_label_new(Scheduler *scheduler) {
    block_visit(scheduler->kernel->body, label_if_new, scheduler);
}

Scheduler *scheduler_new(Context *context, Kernel *kernel, const Machine *machine, const DirectiveKind *kinds,
                         int kind_count) {
    Scheduler *scheduler = NEW(context->arena, Scheduler);
    *scheduler = (Scheduler){context, kernel, machine, kinds, kind_count, .location = kernel->location};
    kernel->applied = (Schedule){.selector = machine->isa ? machine->isa : machine->target};
    schedule_label_all(scheduler, kernel->body, "");
    return scheduler;
}

/* 0 if the block is for other machines. */
static int specificity(const char *selector, const Machine *machine) {
    if (!selector) return 1;
    if (strcmp(selector, machine->is_gpu ? "gpu" : "cpu") == 0) return 2;
    if (strcmp(strcmp(selector, "cl") == 0 ? "opencl" : selector, machine->target) == 0) return 3;
    return machine->isa && strcmp(selector, machine->isa) == 0 ? 4 : 0;
}

const Schedule *schedule_select(const Kernel *kernel, const Machine *machine) {
    const Schedule *best = NULL;
    EACH (schedule, kernel->schedules) {
        int rank = specificity(schedule->selector, machine);
        if (rank && (!best || rank >= specificity(best->selector, machine))) best = schedule;
    }
    return best;
}

bool schedule_refuse(Scheduler *scheduler, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    scheduler->refusal = arena_vprintf(scheduler->context->arena, format, arguments);
    va_end(arguments);
    if (scheduler->is_by_user) report_error(scheduler->context, scheduler->location, "%s", scheduler->refusal);
    return false;
}

void schedule_replace(Scheduler *scheduler, const Stmt *stmt, Block replacement) {
    if (!block_replace(scheduler->context, &scheduler->kernel->body, stmt, replacement)) BUG("a statement is lost");
}

bool arguments_have(const Arguments *arguments, const char *word) {
    EACH (given, arguments->words)
        if (strcmp(*given, word) == 0) return true;
    return false;
}

typedef struct {
    const char *name;
    Stmt *loop;
    Var *array;
} Search;

static bool is_loop_named(Stmt *stmt, void *data) {
    Search *search = data;
    if (stmt->kind == STMT_LOOP && stmt->label && strcmp(stmt->label, search->name) == 0) search->loop = stmt;
    return search->loop;
}

static bool is_array_named(Expr *expr, void *data) {
    Search *search = data;
    if (expr->op == OP_LOAD && strcmp(expr->var->name, search->name) == 0) search->array = expr->var;
    return search->array;
}

Facts *schedule_facts(Scheduler *scheduler) {
    scheduler->facts.context = scheduler->context;
    return facts_renew(&scheduler->facts, scheduler->kernel);
}

Stmt *schedule_loop(const Scheduler *scheduler, const char *label) {
    Search search = {.name = label};
    block_visit(scheduler->kernel->body, is_loop_named, &search);
    return search.loop;
}

static bool list_label(Stmt *stmt, void *data) {
    Text *text = data;
    if (stmt->kind == STMT_LOOP && stmt->label) text_printf(text, "%s%s", text->length ? ", " : "", stmt->label);
    return false;
}

static bool take_loop(Scheduler *scheduler, const char *name, Arguments *arguments) {
    Stmt *loop = schedule_loop(scheduler, name);
    if (!loop) {
        Text labels = {.arena = scheduler->context->arena};
        block_visit(scheduler->kernel->body, list_label, &labels);
        return schedule_refuse(scheduler, "no loop is called '%s' at this point; the loops are: %s", name,
                               text_string(&labels));
    }
    EACH (earlier, arguments->loops)
        if (*earlier == loop) return schedule_refuse(scheduler, "the loop '%s' is named twice", name);
    block_add(scheduler->context, &arguments->loops, loop);
    return true;
}

static bool take_array(Scheduler *scheduler, const char *name, Arguments *arguments) {
    Search search = {.name = name};
    if (!block_visit_exprs(scheduler->kernel->body, is_array_named, &search))
        return schedule_refuse(scheduler, "the kernel uses no array called '%s'", name);
    PUSH(scheduler->context->arena, arguments->arrays, search.array);
    return true;
}

static bool take_name(Scheduler *scheduler, const char *name, Arguments *arguments) {
    Stmt *holder = schedule_loop(scheduler, name);
    EACH (loop, arguments->loops)
        if (*loop == holder) holder = NULL;
    bool is_taken = holder;
    EACH (earlier, arguments->names) is_taken |= strcmp(*earlier, name) == 0;
    if (is_taken) return schedule_refuse(scheduler, "another loop is called '%s'", name);
    PUSH(scheduler->context->arena, arguments->names, name);
    return true;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool take_item(Scheduler *scheduler, const char *wanted, const DirectiveItem *item, Arguments *arguments) {
    Arena *arena = scheduler->context->arena;
    if (starts_with(wanted, "NUMBER")) {
        if (!item->is_number || item->number < 1 || item->number > LARGEST_NUMBER)
            return schedule_refuse(scheduler, "a constant from 1 to %d is needed here", LARGEST_NUMBER);
        PUSH(arena, arguments->numbers, item->number);
        return true;
    }
    if (starts_with(wanted, "TEXT")) {
        if (!item->string) return schedule_refuse(scheduler, "a string is needed here");
        PUSH(arena, arguments->texts, item->string);
        return true;
    }
    if (!item->name) return schedule_refuse(scheduler, "a name is needed here");
    if (starts_with(wanted, "LOOP")) return take_loop(scheduler, item->name, arguments);
    return starts_with(wanted, "ARRAY") ? take_array(scheduler, item->name, arguments)
                                        : take_name(scheduler, item->name, arguments);
}

/* Reads "word item, item word item" into clauses, both for usages and for the default schedulers' directives. */
static Directive parse(Arena *arena, const char *text) {
    Directive directive = {0};
    for (bool wants_item = false; *text; text += strspn(text, ", ")) {
        size_t length = strcspn(text, ", ");
        const char *token = arena_strndup(arena, text, length);
        text += length;
        if (wants_item && token[0] != '[') {
            bool is_number = isdigit((unsigned char)*token);
            PUSH(arena, LAST(directive.clauses).items,
                 {is_number ? NULL : token, NULL, is_number, strtoll(token, NULL, 10), NOWHERE});
            wants_item = *text == ',';
        } else {
            PUSH(arena, directive.clauses, {.word = token});
            wants_item = true;
        }
    }
    return directive;
}

static bool is_word_of(const char *word, const char *in_usage) {
    in_usage += *in_usage == '[';
    return strlen(word) == strcspn(in_usage, "] ") && starts_with(in_usage, word);
}

static bool items_match(const DirectiveClause *wanted, const DirectiveClause *given) {
    bool repeats = wanted->items.count && strstr(LAST(wanted->items).name, "...");
    return repeats ? given->items.count >= wanted->items.count : given->items.count == wanted->items.count;
}

static bool take_items(Scheduler *scheduler, const DirectiveClause *wanted, const DirectiveClause *given,
                       Arguments *arguments) {
    Location directive = scheduler->location;
    for (int i = 0; i < given->items.count; i++) {
        const DirectiveItem *item = &given->items.items[i];
        const DirectiveItem *kind = i < wanted->items.count ? &wanted->items.items[i] : &LAST(wanted->items);
        if (item->location.source) scheduler->location = item->location;
        if (!take_item(scheduler, kind->name, item, arguments)) return false;
    }
    scheduler->location = directive;
    return true;
}

static bool match(Scheduler *scheduler, const char *usage, const Directive *directive, Arguments *arguments) {
    Directive form = parse(scheduler->context->arena, usage);
    const DirectiveClause *given = directive->clauses.items, *end = given + directive->clauses.count;
    bool fits = true;
    EACH (wanted, form.clauses) {
        bool is_given = given < end && is_word_of(given->word, wanted->word), is_optional = wanted->word[0] == '[';
        fits = fits && (is_given ? items_match(wanted, given) : is_optional);
        if (!fits || !is_given) continue;
        if (is_optional) PUSH(scheduler->context->arena, arguments->words, given->word);
        if (!take_items(scheduler, wanted, given++, arguments)) return false;
    }
    return (fits && given == end) || schedule_refuse(scheduler, "this directive is written '%s;'", usage);
}

static bool apply(Scheduler *scheduler, const Directive *directive) {
    Arena *arena = scheduler->context->arena;
    const char *word = directive->clauses.items[0].word;
    Text known = {.arena = arena};
    for (const DirectiveKind *kind = scheduler->kinds; kind < scheduler->kinds + scheduler->kind_count; kind++) {
        if (!is_word_of(word, kind->usage)) {
            text_printf(&known, "%s%.*s", known.length ? ", " : "", (int)strcspn(kind->usage, " "), kind->usage);
            continue;
        }
        Arguments arguments = {0};
        if (!match(scheduler, kind->usage, directive, &arguments) || !kind->apply(scheduler, &arguments)) return false;
        PUSH(arena, scheduler->kernel->applied.directives, *directive);
        return true;
    }
    return schedule_refuse(scheduler, "'%s' is not a directive for a %s; there are: %s", word,
                           scheduler->machine->is_gpu ? "GPU" : "CPU", text_string(&known));
}

bool schedule_apply(Scheduler *scheduler, const Schedule *schedule) {
    bool is_applied = true;
    scheduler->is_by_user = true;
    EACH (directive, schedule->directives) {
        scheduler->location = directive->location;
        is_applied = is_applied && apply(scheduler, directive);
    }
    scheduler->is_by_user = false;
    return is_applied;
}

bool schedule_try(Scheduler *scheduler, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Directive directive = parse(scheduler->context->arena, arena_vprintf(scheduler->context->arena, format, arguments));
    va_end(arguments);
    return apply(scheduler, &directive);
}

/* A whole program: which item is checked when, and which kernel a schedule or a bench belongs to. */
#include "front/front.h"

#include "front/checker.h"
#include "ir/verify.h"

#include <string.h>

static bool is_setting(const Node *item) {
    return item->kind == NODE_CONST || item->kind == NODE_PARAM || item->kind == NODE_STRUCT ||
           item->kind == NODE_EXTERN;
}

static bool is_attachment(const Node *item) {
    return item->kind == NODE_SCHEDULE || item->kind == NODE_BENCH;
}

/* Declares every name, and works out the constants and the requirements. */
static Checker *check_settings(Context *context, const Ast *ast, const Machine *machine) {
    Checker *checker = checker_new(context, machine);
    checker->ast = ast;
    EACH (item, ast->items)
        if (!is_attachment(*item) && (*item)->kind != NODE_REQUIRE) scope_declare_global(checker, *item);
    EACH (symbol, checker->global_order)
        if (is_setting((*symbol)->node)) global_resolve(checker, *symbol);
    EACH (item, ast->items)
        if ((*item)->kind == NODE_REQUIRE) setting_require(checker, *item);
    return checker;
}

/* For each kernel's name, the schedule that fits the machine best. */
static Map choose_schedules(Checker *checker, const Ast *ast) {
    Map chosen = {0};
    EACH (item, ast->items) {
        if ((*item)->kind != NODE_SCHEDULE) continue;
        const Node *rival = map_get_string(&chosen, (*item)->text);
        if (schedule_fit(checker->machine, *item) > (rival ? schedule_fit(checker->machine, rival) : 0))
            map_put_string(checker->arena, &chosen, (*item)->text, *item);
    }
    return chosen;
}

static const CheckedKernel *find_owner(Checker *checker, const Map *kernels, const Node *item) {
    const CheckedKernel *owner = map_get_string(kernels, item->text);
    if (owner) return owner;
    checker_error(checker, item->location, "there is no kernel '%s'", item->text);
    if (checker->context->diagnostics.drops_notes) return NULL;
    Suggestion suggestion = {.wanted = item->text};
    EACH (kernel, checker->program->kernels) suggestion_offer(&suggestion, (*kernel)->name);
    checker_suggest(checker, item->location, &suggestion);
    return NULL;
}

static bool is_first_of_its_kind(Checker *checker, Map *seen, const Node *item) {
    bool is_bench = item->kind == NODE_BENCH;
    const char *key = arena_printf(checker->arena, "%d %s %s", is_bench, item->text, item->detail ? item->detail : "");
    const Node *first = map_get_string(seen, key);
    map_put_string(checker->arena, seen, key, item);
    if (!first) return true;
    checker_error(checker, item->location, "'%s' already has a %s", item->text,
                  is_bench ? "bench with this label" : "schedule with this selector");
    checker_note(checker, first->location, "the first is here");
    return false;
}

static void check_attachments(Checker *checker, const Ast *ast, const Map *kernels) {
    Map chosen = choose_schedules(checker, ast), seen = {0};
    EACH (item, ast->items) {
        const CheckedKernel *owner = is_attachment(*item) ? find_owner(checker, kernels, *item) : NULL;
        if (!owner || !is_first_of_its_kind(checker, &seen, *item)) continue;
        if ((*item)->kind == NODE_BENCH)
            bench_check(checker, *item, owner);
        else
            PUSH(checker->arena, owner->kernel->schedules,
                 schedule_check(checker, *item, map_get_string(&chosen, (*item)->text) == *item));
    }
}

/* An imported file, or one with no kernel, is a library, of which any part may go unused. */
static void warn_of_unused(Checker *checker, const Source *main_source) {
    if (checker_error_count(checker) || !checker->program->kernels.count) return;
    EACH (symbol, checker->global_order) {
        const Node *node = (*symbol)->node;
        if (!(*symbol)->is_used && node->kind != NODE_KERNEL && node->location.source == main_source &&
            node->text[0] != '_')
            report_warning(checker->context, node->location, "'%s' is never used", node->text);
    }
}

Program *front_check(Context *context, const Ast *ast, const Machine *machine) {
    int errors = context->diagnostics.error_count;
    Checker *checker = check_settings(context, ast, machine);
    Program *program = checker->program;
    Map kernels = {0};
    EACH (symbol, checker->global_order) {
        if ((*symbol)->node->kind != NODE_KERNEL) continue;
        CheckedKernel *checked = kernel_check(checker, (*symbol)->node);
        map_put_string(context->arena, &kernels, checked->kernel->name, checked);
        PUSH(context->arena, program->kernels, checked->kernel);
    }
    check_attachments(checker, ast, &kernels);
    EACH (kernel, program->kernels)
        if (!(*kernel)->benches.count) bench_add_default(checker, map_get_string(&kernels, (*kernel)->name));
    EACH (symbol, checker->global_order)
        if ((*symbol)->node->kind == NODE_FN && (*symbol)->state == SYMBOL_UNSEEN)
            function_check_unused(checker, *symbol);
    warn_of_unused(checker, ast->sources.items[0]);
    if (context->diagnostics.error_count != errors) return NULL;
    EACH (source, ast->sources) PUSH(context->arena, program->sources, *source);
    EACH (kernel, program->kernels) verify_kernel(context, *kernel, "checking");
    return program;
}

/* A context of its own keeps the messages and the memory of each attempt from piling up. */
bool front_requirements_hold(Context *context, const Ast *ast, const Machine *machine) {
    Context *scratch = context_new();
    scratch->definitions = context->definitions;
    Checker *checker = check_settings(scratch, ast, machine);
    Map chosen = choose_schedules(checker, ast);
    EACH (item, ast->items)
        if ((*item)->kind == NODE_SCHEDULE && map_get_string(&chosen, (*item)->text) == *item)
            schedule_check(checker, *item, true);
    bool hold = scratch->diagnostics.error_count == 0;
    context_free(scratch);
    return hold;
}

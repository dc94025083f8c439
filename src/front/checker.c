/* What all parts of the checker share: messages, limits, and the statements being made. */
#include "front/checker.h"

#include "ir/dump.h"
#include "ir/walk.h"

enum { LARGEST_DEFINITION = 32, CALLS_SHOWN = 3 };

Checker *checker_new(Context *context, const Machine *machine) {
    Checker checker = {.context = context, .arena = context->arena, .machine = machine};
    checker.program = NEW(context->arena, Program);
    checker.at = (Position){.frame = NEW(context->arena, Frame), .block = NEW(context->arena, Block)};
    return arena_copy(context->arena, &checker, sizeof checker);
}

static void note_calls(Checker *checker) {
    const Frame *frame = checker->at.frame;
    for (int shown = 0; frame->caller && shown < CALLS_SHOWN; shown++, frame = frame->caller)
        report_note(checker->context, frame->call, "in this call of '%s'", frame->function->text);
}

void *checker_error(Checker *checker, Location location, const char *format, ...) {
    if (checker->at.is_dead || checker->is_exhausted) {
        checker->context->diagnostics.drops_notes = true;
        return NULL;
    }
    va_list arguments;
    va_start(arguments, format);
    report_list(checker->context, SEVERITY_ERROR, location, format, arguments);
    va_end(arguments);
    note_calls(checker);
    return NULL;
}

void *checker_insist(Checker *checker, Location location, const char *format, ...) {
    checker->context->diagnostics.drops_notes = true;
    va_list arguments;
    va_start(arguments, format);
    if (!checker->is_exhausted) report_list(checker->context, SEVERITY_ERROR, location, format, arguments);
    va_end(arguments);
    return NULL;
}

void *checker_refuse_limit(Checker *checker, Location location, const char *what, int limit) {
    checker_insist(checker, location, "too many %s: the limit is %d", what, limit);
    checker->is_exhausted = true;
    return NULL;
}

void checker_note(Checker *checker, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_list(checker->context, SEVERITY_NOTE, location, format, arguments);
    va_end(arguments);
}

void checker_suggest(Checker *checker, Location location, const Suggestion *suggestion) {
    if (suggestion->best) checker_note(checker, location, "did you mean '%s'?", suggestion->best);
}

int checker_error_count(const Checker *checker) {
    return checker->context->diagnostics.error_count;
}

const char *checker_quote(Checker *checker, Location location) {
    return location_text(checker->arena, location);
}

bool checker_spend(Checker *checker, Location location) {
    if (!checker->is_exhausted && ++checker->expansion > MAX_EXPANSION)
        checker_refuse_limit(checker, location, "operations after inlining", MAX_EXPANSION);
    return !checker->is_exhausted;
}

bool checker_descend(Checker *checker, Location location) {
    if (checker->nesting == MAX_NESTING) checker_refuse_limit(checker, location, "levels of nesting", MAX_NESTING);
    if (checker->at.call_depth) checker_spend(checker, location);
    checker->nesting += !checker->is_exhausted;
    return !checker->is_exhausted;
}

void checker_ascend(Checker *checker) {
    checker->nesting--;
}

void checker_emit(Checker *checker, Stmt *stmt) {
    block_add(checker->context, checker->at.block, stmt);
}

static bool names_writable(Expr *expr, void *unused) {
    (void)unused;
    return expr->var && var_is_writable(expr->var);
}

bool expr_can_change(Expr *expr) {
    return expr_visit(expr, names_writable, NULL);
}

static bool needs_body(Expr *expr, void *unused) {
    (void)unused;
    return expr->callee || (expr->var && expr->var->kind != VAR_VALUE);
}

bool expr_is_known_on_entry(Expr *expr) {
    return !expr_visit(expr, needs_body, NULL);
}

static bool is_one_too_many(Expr *expr, void *count) {
    (void)expr;
    return ++*(int *)count > LARGEST_DEFINITION;
}

Expr *checker_expand_lets(Checker *checker, Expr *expr) {
    return expr_substitute_all(checker->context, expr, &checker->definitions);
}

Expr *checker_let(Checker *checker, const char *name, Location location, Expr *value) {
    Var *var = var_new(checker->context, VAR_LET, name, value->type);
    var->location = location;
    checker_emit(checker, stmt_declare(checker->context, var, value));
    if (!expr_can_change(value)) {
        Expr *definition = checker_expand_lets(checker, value);
        if (!expr_visit(definition, is_one_too_many, &(int){0}))
            map_put(checker->arena, &checker->definitions, var, definition);
    }
    return expr_var(checker->context, var);
}

Expr *checker_pin(Checker *checker, const char *name, Expr *expr) {
    return expr_can_change(expr) ? checker_let(checker, name, expr->location, expr) : expr;
}

static bool is_name_or_near(const Expr *expr) {
    if (expr->op == OP_BROADCAST || expr->op == OP_RAMP)
        return is_name_or_near(expr->args[0]) && expr->args[expr->count - 1]->count == 0;
    bool is_offset = (expr->op == OP_ADD || expr->op == OP_SUB) && expr_is_integer(expr->args[1], NULL);
    if (is_offset || expr->op == OP_CONVERT) expr = expr->args[0];
    return expr->op == OP_VAR || expr->op == OP_CONST;
}

bool expr_is_simple(const Expr *expr) {
    if (expr->op != OP_LOAD) return is_name_or_near(expr);
    for (int d = 0; d < expr->count; d++)
        if (!is_name_or_near(expr->args[d])) return false;
    return !expr->mask;
}

Expr *checker_share(Checker *checker, const char *name, Expr *expr) {
    return expr_is_simple(expr) ? expr : checker_let(checker, name, expr->location, expr);
}

bool checker_has_entry_check(Checker *checker, Expr *condition) {
    if (expr_is_number(condition, 1)) return true;
    return expr_is_known_on_entry(condition) &&
           map_get_string(&checker->check_texts, dump_expr(checker->context, condition));
}

void checker_add_entry_check(Checker *checker, Expr *condition, const char *reason, Location location) {
    if (!checker->kernel || checker->at.is_dead || checker_has_entry_check(checker, condition)) return;
    map_put_string(checker->arena, &checker->check_texts, dump_expr(checker->context, condition), condition);
    PUSH(checker->arena, checker->kernel->checks, {condition, reason, location});
}

/* The bodies of functions and kernels, and `return`. */
#include "front/checker.h"

const DataType *function_parameter_type(Checker *checker, const Node *parameter) {
    const DataType *type = type_check(checker, parameter->type);
    if (!type) return NULL;
    if (type->rank && parameter->mode == VAR_VALUE)
        return checker_insist(checker, parameter->location, "the array '%s' must be marked 'in', 'out' or 'inout'",
                              parameter->text);
    if (type->is_texture && parameter->mode != VAR_IN)
        return checker_insist(checker, parameter->location, "a texture is read-only, so '%s' must be marked 'in'",
                              parameter->text);
    return type;
}

static const DataType *check_result_type(Checker *checker, const Node *function) {
    int lanes_uses = checker->lanes_uses;
    const DataType *type = type_check(checker, function->type);
    if (!type) return NULL;
    bool is_scalar = !type->structure && type->type.lanes == 1;
    if (type->rank || (function->kind == NODE_KERNEL && !is_scalar))
        return checker_insist(checker, function->type->location, "a %s cannot return %s; use an 'out' parameter",
                              function->kind == NODE_KERNEL ? "kernel" : "function", type_spelling(checker, type));
    if (function->kind == NODE_KERNEL) kernel_check_signature(checker, function->type, lanes_uses);
    return type;
}

static const Operand *check_returned(Checker *checker, const Node *node) {
    const Frame *frame = checker->at.frame;
    const Operand *value = node->value ? check_argument(checker, node->value) : NULL;
    if (node->value && !frame->function->type) {
        checker_insist(checker, node->value->location, "'%s' has no result to return", frame->function->text);
        checker_note(checker, frame->function->location, "declare one with '-> type' after the parameters");
    }
    if (!node->value && frame->function->type)
        checker_insist(checker, node->location, "'%s' must return a value", frame->function->text);
    return convert_implicitly(checker, value, frame->result_type);
}

static bool leaves_forall(Checker *checker, const Node *node) {
    for (const Loop *loop = checker->at.loop; loop != checker->at.frame->outer_loop; loop = loop->outer) {
        if (loop->node->kind != NODE_FORALL) continue;
        checker_insist(checker, node->location, "'return' cannot leave a forall");
        checker_note(checker, loop->node->location, "its iterations have no order; use 'for' to stop early");
        return true;
    }
    return false;
}

static const Operand *result_variable(Checker *checker) {
    Frame *frame = checker->at.frame;
    if (frame->result) return frame->result;
    Block *block = checker->at.block;
    checker->at.block = &frame->result_declarations;
    const char *name = frame->caller ? frame->function->text : "result";
    frame->result = storage_declare(checker, name, frame->function->location, VAR_LOCAL, frame->result_type, NULL);
    checker->at.block = block;
    return frame->result;
}

void function_return(Checker *checker, const Node *node) {
    Frame *frame = checker->at.frame;
    const Operand *value = check_returned(checker, node);
    if (leaves_forall(checker, node)) return;
    checker->at.is_finished = true;
    if (checker->at.is_dead) return;
    if (!frame->return_count && node == LAST(frame->function->body->items)) {
        frame->result = value;
        return;
    }
    if (++frame->return_count > MAX_RETURNS)
        checker_refuse_limit(checker, node->location, "returns in one function", MAX_RETURNS);
    if (value) assignment_emit(checker, result_variable(checker), value, false, node->location);
    checker_emit(checker, exit_new(checker->context, node->location));
}

/* A statement that only picks a value for `result`, as an expression; or NULL. Counts the assignments. */
static Expr *as_choice(Context *context, const Stmt *stmt, const Var *result, int *count) {
    if (stmt->kind == STMT_ASSIGN && stmt->target->var == result) {
        ++*count;
        return stmt->value;
    }
    if (stmt->kind != STMT_IF || stmt->body.count != 1 || stmt->otherwise.count != 1) return NULL;
    Expr *taken = as_choice(context, stmt->body.items[0], result, count);
    Expr *other = taken ? as_choice(context, stmt->otherwise.items[0], result, count) : NULL;
    return other ? expr_ternary(context, OP_CHOOSE, stmt->value, taken, other) : NULL;
}

/* `if c { return a; } return b;` needs no variable: it is `c ? a : b`. */
static void simplify_result(Checker *checker, Frame *frame, Block *body) {
    enum { LONGEST_CHAIN = 4 };
    if (!frame->result || frame->result->kind != OPERAND_VALUE || !body->count || frame->return_count > LONGEST_CHAIN)
        return;
    int count = 0;
    Operand result = *frame->result;
    result.expr = as_choice(checker->context, LAST(*body), result.expr->var, &count);
    if (!result.expr || count != frame->return_count) return;
    frame->result = operand_new(checker, result);
    frame->result_declarations.count = 0;
    body->count--;
}

const Operand *function_body(Checker *checker) {
    Frame *frame = checker->at.frame;
    const Node *function = frame->function;
    frame->result_type = function->type ? check_result_type(checker, function) : NULL;
    int errors = checker_error_count(checker);
    checker->at.is_finished = false;
    Block body = check_block(checker, function->body);
    if (frame->result_type && !checker->at.is_finished && checker_error_count(checker) == errors)
        checker_error(checker, function->body->location, "'%s' can reach its end without returning a value",
                      function->text);
    if (frame->return_count && !checker->is_exhausted) {
        body = exits_remove(checker->context, body, "has_returned");
        simplify_result(checker, frame, &body);
    }
    block_add_all(checker->context, checker->at.block, frame->result_declarations);
    block_add_all(checker->context, checker->at.block, body);
    frame->scope_start = 0;
    scope_close(checker, 0);
    if (!function->type) return operand_new(checker, (Operand){OPERAND_NOTHING, .location = function->location});
    if (checker->at.is_dead && frame->result_type) return result_variable(checker);
    return checker->at.is_finished ? frame->result : NULL;
}

void function_check_unused(Checker *checker, Symbol *function) {
    Frame frame = {.function = function->node};
    Position outside = checker->at;
    checker->at = (Position){&frame, &(Block){0}, .is_trial = true};
    checker->kernel = &(Kernel){0};
    function->state = SYMBOL_IN_PROGRESS;
    kernel_declare_parameters(checker);
    function_body(checker);
    function->state = SYMBOL_DONE;
    checker->kernel = NULL;
    checker->at = outside;
}

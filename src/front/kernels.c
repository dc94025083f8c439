/* Kernels: their parameters, and what is checked on entry. */
#include "front/checker.h"

#include "ir/dump.h"
#include "ir/walk.h"

void kernel_check_signature(Checker *checker, const Node *type, int lanes_uses) {
    if (checker->lanes_uses == lanes_uses || checker->at.is_trial) return;
    checker_error(checker, type->location,
                  "a kernel's signature cannot depend on 'lanes', which differs between targets");
}

static const Operand *value_parameter(Checker *checker, const Node *parameter, const DataType *type, Var **var) {
    if (type->structure || type->type.lanes > 1) {
        if (checker->at.is_trial)
            return storage_declare(checker, parameter->text, parameter->location, VAR_LOCAL, type, NULL);
        return checker_error(checker, parameter->location, "a kernel takes a %s by reference: mark '%s' 'in'",
                             type->structure ? "struct" : "vector", parameter->text);
    }
    *var = var_new(checker->context, VAR_VALUE, parameter->text, type->type);
    (*var)->location = parameter->location;
    (*var)->storage = type->storage;
    return operand_new(checker, (Operand){OPERAND_VALUE, type->storage, parameter->location,
                                          .expr = expr_var(checker->context, *var)});
}

static bool check_shape_is_known(Checker *checker, const Node *parameter, const DataType *type) {
    bool is_known = expr_is_known_on_entry(type->leading);
    for (int d = 0; d < type->rank; d++)
        is_known &= expr_is_known_on_entry(type->lowers[d]) && expr_is_known_on_entry(type->extents[d]);
    if (is_known || checker->at.is_trial) return true;
    return checker_error(checker, parameter->type->location,
                         "the shape of a parameter may use only constants and by-value parameters");
}

static const Operand *check_parameter(Checker *checker, const Node *parameter, Var **var) {
    int lanes_uses = checker->lanes_uses;
    const DataType *type = function_parameter_type(checker, parameter);
    if (!type || !check_shape_is_known(checker, parameter, type)) return NULL;
    kernel_check_signature(checker, parameter->type, lanes_uses);
    if (parameter->mode == VAR_VALUE) return value_parameter(checker, parameter, type, var);
    return storage_parameter(checker, parameter, type, var);
}

static void check_extent(Checker *checker, const Var *array, Expr *extent) {
    Context *context = checker->context;
    bool is_unsigned = extent->op == OP_CONVERT && scalar_is_unsigned(extent->args[0]->type.scalar) &&
                       scalar_bytes(extent->args[0]->type.scalar) < 8;
    if (is_unsigned) return;
    const char *text = extent->location.source ? checker_quote(checker, extent->location) : dump_expr(context, extent);
    const char *reason = arena_printf(checker->arena, "the extent %s of %s is negative", text, array->name);
    checker_add_entry_check(checker, expr_binary(context, OP_GE, extent, expr_index(context, 0)), reason,
                            array->location);
}

static void check_leading(Checker *checker, const Var *array) {
    Expr *extent = array->dimensions[array->is_column_major ? 0 : array->rank - 1].extent;
    if (expr_equal(array->leading, extent)) return;
    Expr *is_enough = expr_binary(checker->context, OP_GE, array->leading, extent);
    const char *reason = arena_printf(checker->arena, "the stride of %s is less than its extent %s", array->name,
                                      checker_quote(checker, extent->location));
    if (expr_is_number(is_enough, 0)) checker_error(checker, array->leading->location, "%s", reason);
    checker_add_entry_check(checker, is_enough, reason, array->location);
}

Symbols kernel_declare_parameters(Checker *checker) {
    NodeList nodes = checker->at.frame->function->items;
    Symbols symbols = {NEW_ARRAY(checker->arena, Symbol *, nodes.count), nodes.count, nodes.count};
    Var **vars = NEW_ARRAY(checker->arena, Var *, nodes.count);
    /* Those by value come first, because the shapes of the others may use them. */
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < nodes.count; i++)
            if ((nodes.items[i]->mode == VAR_VALUE) == (pass == 0))
                symbols.items[i] =
                    scope_declare(checker, nodes.items[i], check_parameter(checker, nodes.items[i], &vars[i]));
    for (int i = 0; i < nodes.count; i++)
        if (vars[i]) PUSH(checker->arena, checker->kernel->parameters, vars[i]);
    EACH (var, checker->kernel->parameters) {
        for (int d = 0; d < (*var)->rank; d++) check_extent(checker, *var, (*var)->dimensions[d].extent);
        if ((*var)->leading) check_leading(checker, *var);
    }
    return symbols;
}

/* An `assume` may be what makes an extent such as `n / k` safe to work out, so it comes before such an extent. */
static void put_assumptions_first(Checker *checker, Kernel *kernel, int shape_check_count) {
    const EntryCheck *checks = kernel->checks.items;
    int count = kernel->checks.count;
    kernel->checks = (__typeof__(kernel->checks)){0};
    for (int i = 0; i < shape_check_count; i++)
        if (!expr_may_fault(checks[i].condition)) PUSH(checker->arena, kernel->checks, checks[i]);
    for (int i = shape_check_count; i < count; i++) PUSH(checker->arena, kernel->checks, checks[i]);
    for (int i = 0; i < shape_check_count; i++)
        if (expr_may_fault(checks[i].condition)) PUSH(checker->arena, kernel->checks, checks[i]);
}

CheckedKernel *kernel_check(Checker *checker, const Node *node) {
    Kernel *kernel = checker->kernel = NEW(checker->arena, Kernel);
    *kernel = (Kernel){node->text, node->detail, .location = node->location};
    int errors = checker_error_count(checker);
    Position outside = checker->at;
    checker->at = (Position){.frame = &(Frame){.function = node}, .block = &(Block){0}};
    checker->check_texts = (Map){0};
    CheckedKernel checked = {kernel, kernel_declare_parameters(checker)};
    int shape_check_count = kernel->checks.count;
    checker->at.block = &kernel->body;
    const Operand *result = function_body(checker);
    if (result && node->type) {
        kernel->result = result->expr;
        kernel->result_storage = result->storage;
    }
    put_assumptions_first(checker, kernel, shape_check_count);
    checker->at = outside;
    checker->kernel = NULL;
    if (checker_error_count(checker) == errors && !checker->is_exhausted) {
        packing_apply(checker, &kernel->body, &kernel->result);
        sharing_check(checker->context, kernel);
        unrolling_check(checker->context, kernel);
    }
    return arena_copy(checker->arena, &checked, sizeof checked);
}

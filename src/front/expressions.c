/* Expressions, by their kind of node. */
#include "front/checker.h"

#include <math.h>
#include <string.h>

static const Operand *check_predefined(Checker *checker, const Node *name) {
    if (strcmp(name->text, "pi") == 0) return untyped_real(checker, M_PI, name->location);
    if (strcmp(name->text, "inf") == 0) return untyped_real(checker, INFINITY, name->location);
    if (builtin_exists(name->text))
        return checker_insist(checker, name->location, "'%s' is a built-in function, and needs arguments", name->text);
    scope_refuse_name(checker, name, false);
    return NULL;
}

static const Operand *check_name(Checker *checker, const Node *name) {
    Symbol *symbol = scope_find(checker, name->text);
    if (!symbol) return check_predefined(checker, name);
    NodeKind kind = symbol->node->kind;
    if (kind == NODE_FN || kind == NODE_EXTERN || kind == NODE_KERNEL)
        return checker_insist(checker, name->location, "'%s' is a %s, not a value", name->text,
                              kind == NODE_KERNEL ? "kernel" : "function");
    symbol->is_used = true;
    if (symbol->is_global && symbol->state == SYMBOL_IN_PROGRESS)
        return checker_insist(checker, name->location, "'%s' is defined in terms of itself", name->text);
    if (!symbol->is_global && symbol->state == SYMBOL_UNSEEN)
        return checker_error(checker, name->location, "'%s' has no value yet; give it first", name->text);
    if (symbol->is_global) global_resolve(checker, symbol);
    checker->local_uses += !symbol->is_global;
    checker->lanes_uses += symbol->depends_on_lanes;
    return operand_at(checker, symbol->operand, name->location, symbol);
}

static const Operand *check_operator(Checker *checker, const Node *node) {
    if (node->op == OP_AND_THEN || node->op == OP_OR_ELSE) return check_logical(checker, node);
    const Operand *operands[2] = {check_value(checker, node->left)};
    if (node->kind == NODE_BINARY) operands[1] = check_value(checker, node->right);
    return operator_apply(checker, node->op, op_info(node->op)->arity, operands, node->location);
}

static const Operand *check_index(Checker *checker, const Node *node) {
    const Operand *base = check_operand(checker, node->left);
    if (base && base->kind == OPERAND_TYPE)
        return operand_of_type(checker, type_array(checker, base->type, node), node->location);
    Subscripts subscripts;
    if (!array_check_subscripts(checker, node->items, &subscripts)) return NULL;
    return array_index(checker, base, subscripts, node->location);
}

static const Operand *check_member(Checker *checker, const Node *node) {
    const Operand *base = check_operand(checker, node->left);
    const Node *name = node->right;
    if (!base) return NULL;
    if (base->kind != OPERAND_STRUCT)
        return checker_error(checker, name->location, "only a struct has fields, not %s",
                             operand_description(checker, base));
    Suggestion suggestion = {.wanted = name->text};
    for (int i = 0; i < base->structure->fields.count; i++)
        if (strcmp(base->structure->fields.items[i].name, name->text) == 0)
            return operand_at(checker, base->fields[i], node->location, base->owner);
    EACH (field, base->structure->fields) suggestion_offer(&suggestion, field->name);
    checker_error(checker, name->location, "'%s' has no field '%s'", base->structure->name, name->text);
    checker_suggest(checker, name->location, &suggestion);
    return NULL;
}

static const Operand *check_list(Checker *checker, const Node *node) {
    if (node->items.count > MAX_TABLE_ELEMENTS)
        return checker_refuse_limit(checker, node->location, "elements in one table", MAX_TABLE_ELEMENTS);
    Operands items = {0};
    EACH (item, node->items) PUSH(checker->arena, items, check_argument(checker, *item));
    return list_new(checker, items, node->location);
}

static const Operand *check_node(Checker *checker, const Node *node) {
    switch (node->kind) {
    case NODE_NAME: return check_name(checker, node);
    case NODE_TYPE: return operand_of_type(checker, type_named(checker, node), node->location);
    case NODE_INTEGER:
    case NODE_REAL: return untyped_literal(checker, node);
    case NODE_TRUE:
    case NODE_FALSE: return operand_of(checker, expr_bool(checker->context, node->kind == NODE_TRUE), node->location);
    case NODE_LIST: return check_list(checker, node);
    case NODE_UNARY:
    case NODE_BINARY: return check_operator(checker, node);
    case NODE_CHOICE: return check_choice(checker, node);
    case NODE_CALL: return check_call(checker, node);
    case NODE_INDEX: return check_index(checker, node);
    case NODE_MEMBER: return check_member(checker, node);
    case NODE_STRING: return checker_insist(checker, node->location, "a string is not a value");
    default: return checker_insist(checker, node->location, "a range is not a value");
    }
}

const Operand *check_operand(Checker *checker, const Node *node) {
    if (!checker_descend(checker, node->location)) return NULL;
    const Operand *operand = check_node(checker, node);
    checker_ascend(checker);
    return operand;
}

static const Operand *kept_from_change(Checker *checker, const Node *node, const Operand *operand) {
    if (!operand || !checker->at.changing.count || (operand->kind != OPERAND_VALUE && operand->kind != OPERAND_STRUCT))
        return operand;
    bool is_at_risk = node->kind == NODE_CALL || node->kind == NODE_CHOICE;
    EACH (symbol, checker->at.changing) is_at_risk |= *symbol == operand->owner;
    if (!is_at_risk || operand_is_array(operand)) return operand;
    const char *name = operand->owner ? operand->owner->node->text : "value";
    return storage_declare(checker, name, node->location, VAR_VALUE, operand_type(checker, operand), operand);
}

const Operand *check_argument(Checker *checker, const Node *node) {
    const Operand *operand = check_operand(checker, node);
    bool is_slice = operand && operand->kind == OPERAND_ARRAY && operand->view->is_slice;
    return kept_from_change(checker, node, is_slice ? convert_to_value(checker, operand) : operand);
}

const Operand *check_value(Checker *checker, const Node *node) {
    return convert_to_value(checker, check_argument(checker, node));
}

Expr *check_condition(Checker *checker, const Node *node) {
    const Operand *value = check_value(checker, node);
    if (value && operand_lanes(value) > 1) {
        checker_error(checker, node->location, "a condition must be one bool, not %s",
                      operand_description(checker, value));
        checker_note(checker, node->location, "masks take '&', '|', 'select', 'any' and 'all'");
        return NULL;
    }
    Expr *condition = convert_to_type(checker, value, TYPE_BOOL);
    Expr *expanded = condition ? checker_expand_lets(checker, condition) : NULL;
    return expanded && expanded->op == OP_CONST ? expanded : condition;
}

bool check_range(Checker *checker, const Node *range, const char *role, Expr **start, Expr **end) {
    *start = convert_to_index(checker, check_value(checker, range->left), role, false);
    *end = convert_to_index(checker, check_value(checker, range->right), role, false);
    return *start && *end;
}

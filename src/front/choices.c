/* `&&`, `||` and `?:`. Where a side needs statements, as an inlined call may, they go under an `if`. */
#include "front/checker.h"

typedef struct {
    Block block;
    Position outside;
} Side;

static void enter(Checker *checker, Side *side, bool is_dead) {
    *side = (Side){.outside = checker->at};
    checker->at.block = &side->block;
    checker->at.is_dead |= is_dead;
    checker->at.branch_depth++;
}

const Operand *check_logical(Checker *checker, const Node *node) {
    Context *context = checker->context;
    bool decides = node->op == OP_OR_ELSE;
    Expr *left = check_condition(checker, node->left);
    bool is_decided = left && expr_is_number(left, decides);
    Side side;
    enter(checker, &side, is_decided);
    Expr *right = check_condition(checker, node->right);
    checker->at = side.outside;
    if (is_decided) return operand_of(checker, left, node->location);
    if (!left || !right) return NULL;
    if (left->op == OP_CONST || !side.block.count) {
        block_add_all(context, checker->at.block, side.block);
        return operand_of(checker, expr_at(context, expr_binary(context, node->op, left, right), node->location),
                          node->location);
    }
    Expr *holds = expr_at(context, block_var(context, checker->at.block, "holds", left), node->location);
    block_add(context, &side.block, stmt_assign(context, holds, right));
    checker_emit(checker, stmt_if(context, decides ? expr_unary(context, OP_NOT, holds) : holds, side.block));
    return operand_of(checker, holds, node->location);
}

/* The type of `condition ? a : b`, or NULL. */
static const DataType *choice_type(Checker *checker, const Operand *const operands[3], Location location) {
    if (operands[1]->kind == OPERAND_STRUCT && !operands[1]->rank) return operand_type(checker, operands[1]);
    const Operand *chosen = operator_apply(checker, OP_CHOOSE, 3, operands, location);
    return chosen ? operand_type(checker, chosen) : NULL;
}

/* `c ? a : b` becomes `var chosen; if c { ...; chosen = a; } else { ...; chosen = b; }`. */
static const Operand *choose_by_statements(Checker *checker, const Operand *const operands[3], Side sides[2],
                                           Location location) {
    const DataType *type = choice_type(checker, operands, location);
    const Operand *chosen = type ? storage_declare(checker, "chosen", location, VAR_LOCAL, type, NULL) : NULL;
    if (!chosen) return NULL;
    for (int i = 0; i < 2; i++) {
        checker->at.block = &sides[i].block;
        assignment_emit(checker, chosen, convert_implicitly(checker, operands[1 + i], type), false, location);
    }
    checker->at = sides[0].outside;
    Stmt *branch = stmt_if(checker->context, operands[0]->expr, sides[0].block);
    branch->otherwise = sides[1].block;
    checker_emit(checker, branch);
    return chosen;
}

static bool is_value(const Operand *operand) {
    return operand && (operand->kind == OPERAND_VALUE || operand_is_untyped(operand));
}

const Operand *check_choice(Checker *checker, const Node *node) {
    Expr *condition = check_condition(checker, node->value);
    const Operand *operands[3] = {operand_of(checker, condition, node->value->location)};
    Side sides[2];
    for (int i = 0; i < 2; i++) {
        enter(checker, &sides[i], condition && expr_is_number(condition, i));
        operands[1 + i] = check_argument(checker, i ? node->otherwise : node->body);
        checker->at = sides[i].outside;
    }
    if (condition && condition->op == OP_CONST) {
        int taken = expr_is_number(condition, 0);
        block_add_all(checker->context, checker->at.block, sides[taken].block);
        if (!is_value(operands[1]) || !is_value(operands[2]))
            return operand_at(checker, operands[1 + taken], node->location, NULL);
        return operator_apply(checker, OP_CHOOSE, 3, operands, node->location);
    }
    if (!condition || !operands[1] || !operands[2]) return NULL;
    if (sides[0].block.count || sides[1].block.count || operands[1]->kind == OPERAND_STRUCT)
        return choose_by_statements(checker, operands, sides, node->location);
    return operator_apply(checker, OP_CHOOSE, 3, operands, node->location);
}

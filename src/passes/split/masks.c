/* A mask has lanes as wide as those that it selects, and changing that width costs shuffles. This chooses the width
 * of each variable: that of the comparisons that it is made from, or else that of what it first masks. */
#include "passes/split/splitter.h"

typedef struct {
    Context *context;
    Map *widths;
    int width; /* being handed to the variables of one mask */
} Chooser;

bool masks_is_bool_vector(const Expr *expr) {
    return expr->type.scalar == SCALAR_BOOL && expr->type.lanes > 1;
}

static bool counts_up(const Expr *expr) {
    return expr->op == OP_RAMP && expr->type.scalar == SCALAR_I64 && expr_is_number(expr->args[1], 1);
}

bool masks_is_tail_test(const Expr *compare) {
    if (compare->op != OP_LT && compare->op != OP_LE && compare->op != OP_GT && compare->op != OP_GE) return false;
    const Expr *a = compare->args[0], *b = compare->args[1];
    return (counts_up(a) && b->op == OP_BROADCAST) || (counts_up(b) && a->op == OP_BROADCAST);
}

int masks_natural_width(const Map *widths, const Expr *mask, int preferred) {
    if (mask->op == OP_VAR) return (int)(intptr_t)map_get(widths, mask->var);
    if (mask->op == OP_LOAD) return 1;
    if (masks_is_tail_test(mask)) return 0;
    bool tests_numbers = op_is_lanewise(mask->op) && !scalar_is_truth(mask->args[0]->type.scalar);
    if (tests_numbers) return scalar_bytes(mask->args[0]->type.scalar);
    int narrowest = 0;
    for (int k = 0; k < mask->count; k++) {
        int width = masks_is_bool_vector(mask->args[k]) ? masks_natural_width(widths, mask->args[k], preferred) : 0;
        if (width && width == preferred) return width;
        if (width && (!narrowest || width < narrowest)) narrowest = width;
    }
    return narrowest;
}

static void decide(Chooser *chooser, const Var *var, int width) {
    if (!map_get(chooser->widths, var)) map_put(chooser->context->arena, chooser->widths, var, (void *)(intptr_t)width);
}

static bool decide_by_value(Stmt *stmt, void *data) {
    Chooser *chooser = data;
    bool assigns_variable = stmt->kind == STMT_ASSIGN && stmt->target->op == OP_VAR;
    if ((stmt->kind == STMT_DECLARE || assigns_variable) && stmt->value && masks_is_bool_vector(stmt->value))
        decide(chooser, assigns_variable ? stmt->target->var : stmt->var,
               masks_natural_width(chooser->widths, stmt->value, 0));
    return false;
}

static bool decide_variable(Expr *expr, void *data) {
    Chooser *chooser = data;
    if (expr->op == OP_VAR && masks_is_bool_vector(expr)) decide(chooser, expr->var, chooser->width);
    return false;
}

static bool decide_by_use(Expr *expr, void *data) {
    Chooser *chooser = data;
    bool is_masked = expr->op == OP_SELECT || expr->op == OP_CONVERT;
    if (masks_is_bool_vector(expr) || (!is_masked && !expr->mask)) return false;
    Expr *mask = is_masked ? expr->args[0] : expr->mask;
    chooser->width = scalar_bytes(expr->type.scalar);
    if (masks_is_bool_vector(mask)) expr_visit(mask, decide_variable, chooser);
    return false;
}

void masks_choose_widths(Context *context, Block block, Map *widths) {
    Chooser chooser = {context, widths, 0};
    block_visit(block, decide_by_value, &chooser);
    block_visit_exprs(block, decide_by_use, &chooser);
    block_visit(block, decide_by_value, &chooser);
}

/* Blocks, branches and `assume`. */
#include "front/checker.h"

#include "ir/evaluate.h"

enum { LONGEST_CHAIN = 16 };

/* What follows a `return`, `break` or `continue` is dead. */
static void check_statements(Checker *checker, const Node *block) {
    Position outside = checker->at;
    int outer_scope = scope_open(checker);
    bool is_finished = false;
    Block discarded = {0};
    EACH (statement, block->items) {
        checker->at.is_finished = false;
        check_statement(checker, *statement);
        is_finished |= checker->at.is_finished;
        checker->at.is_dead |= is_finished;
        if (is_finished) checker->at.block = &discarded;
    }
    checker->at = outside;
    checker->at.is_finished = is_finished;
    scope_close(checker, outer_scope);
}

Block check_block(Checker *checker, const Node *node) {
    Block block = {0}, *outer = checker->at.block;
    checker->at.block = &block;
    checker->at.is_finished = false;
    if (node->kind == NODE_BLOCK && checker->at.block_depth == MAX_BLOCK_DEPTH) {
        checker_refuse_limit(checker, node->location, "nested blocks", MAX_BLOCK_DEPTH);
    } else if (node->kind == NODE_BLOCK) {
        checker->at.block_depth++;
        check_statements(checker, node);
        checker->at.block_depth--;
    } else {
        check_statement(checker, node);
    }
    checker->at.block = outer;
    return block;
}

/* One arm of an `if` or a `match`. */
typedef struct {
    Expr *condition;
    Location location;
    Block body;
    bool is_finished;
} Branch;

static Branch check_branch(Checker *checker, Expr *condition, const Node *body, Location location, bool is_certain) {
    Position outside = checker->at;
    Branch branch = {condition, .location = location};
    checker->at.is_dead |= expr_is_number(condition, 0);
    checker->at.branch_depth += !is_certain;
    if (body) branch.body = check_block(checker, body);
    branch.is_finished = body && checker->at.is_finished;
    checker->at = outside;
    return branch;
}

/* `if branch else otherwise`, as one branch. A constant condition leaves only the side that is taken. */
static Branch join(Context *context, Branch branch, Branch otherwise) {
    if (expr_is_integer(branch.condition, NULL)) return expr_is_number(branch.condition, 0) ? otherwise : branch;
    Stmt *stmt = stmt_if(context, branch.condition, branch.body);
    stmt->location = branch.location;
    stmt->otherwise = otherwise.body;
    return (Branch){.body = block_of(context, stmt), .is_finished = branch.is_finished && otherwise.is_finished};
}

static void emit_branch(Checker *checker, Branch branch) {
    block_add_all(checker->context, checker->at.block, branch.body);
    checker->at.is_finished = branch.is_finished;
}

/* Stands for a condition that has an error, so that the branches are still checked. */
static Expr *unknown_truth(Context *context) {
    return expr_var(context, var_new(context, VAR_LET, "unknown", TYPE_BOOL));
}

static void check_if(Checker *checker, const Node *node) {
    Context *context = checker->context;
    Expr *condition = check_condition(checker, node->value);
    if (!condition) condition = unknown_truth(context);
    bool is_certain = condition->op == OP_CONST;
    Branch taken = check_branch(checker, condition, node->body, node->location, is_certain);
    Branch other =
        check_branch(checker, expr_unary(context, OP_NOT, condition), node->otherwise, node->location, is_certain);
    emit_branch(checker, join(context, taken, other));
}

typedef struct {
    Whole first, last;
    Location location;
} Pattern;

typedef struct {
    Expr *subject; /* NULL if it has an error */
    LIST(Pattern) patterns;
} Match;

static Expr *pattern_value(Checker *checker, const Match *match, const Node *node, Whole *number) {
    const Operand *value = check_value(checker, node);
    Expr *expr = match->subject ? convert_to_type(checker, value, match->subject->type) : NULL;
    if (!expr) return NULL;
    expr = checker_expand_lets(checker, expr);
    if (expr->op != OP_CONST)
        return checker->at.is_trial ? NULL : checker_error(checker, node->location, "a pattern must be a constant");
    *number = scalar_is_unsigned(expr->type.scalar) ? (Whole)expr->value.u : (Whole)expr->value.i;
    return expr;
}

static void add_pattern(Checker *checker, Match *match, Pattern pattern) {
    EACH (other, match->patterns) {
        if (pattern.first > other->last || pattern.last < other->first) continue;
        checker_error(checker, pattern.location, "this value is already matched");
        checker_note(checker, other->location, "by this pattern");
        break;
    }
    if (match->patterns.count == MAX_PATTERNS)
        checker_refuse_limit(checker, pattern.location, "patterns in one match", MAX_PATTERNS);
    PUSH(checker->arena, match->patterns, pattern);
}

static Expr *check_pattern(Checker *checker, Match *match, const Node *node) {
    Context *context = checker->context;
    Pattern pattern = {.location = node->location};
    bool is_range = node->kind == NODE_RANGE;
    Expr *first = pattern_value(checker, match, is_range ? node->left : node, &pattern.first);
    pattern.last = pattern.first;
    Expr *last = is_range ? pattern_value(checker, match, node->right, &pattern.last) : first;
    if (is_range && first && first->type.scalar == SCALAR_BOOL)
        first = checker_error(checker, node->location, "a range needs integers");
    if (!first || !last) return unknown_truth(context);
    pattern.last -= node->op == OP_LT && is_range;
    add_pattern(checker, match, pattern);
    if (!is_range) return expr_binary(context, OP_EQ, match->subject, first);
    return expr_both(context, expr_binary(context, OP_GE, match->subject, first),
                     expr_binary(context, node->op, match->subject, last));
}

static Expr *check_subject(Checker *checker, const Node *node) {
    const Operand *value = check_value(checker, node);
    Expr *subject = convert_to_expr(checker, value);
    if (!subject) return NULL;
    if (subject->type.lanes > 1 || scalar_is_float(subject->type.scalar))
        return checker_error(checker, node->location, "'match' needs an integer or a bool, not %s",
                             operand_description(checker, value));
    Expr *expanded = checker_expand_lets(checker, subject);
    if (expanded->op == OP_CONST) return expanded;
    return subject->op == OP_VAR ? subject : checker_let(checker, "matched", node->location, subject);
}

static Expr *check_arm_condition(Checker *checker, Match *match, const Node *arm, bool is_last) {
    Context *context = checker->context;
    if (!arm->items.count && !is_last) checker_insist(checker, arm->location, "'else' must be the last arm");
    Expr *condition = expr_bool(context, !arm->items.count);
    EACH (pattern, arm->items)
        if (!checker->is_exhausted)
            condition = expr_binary(context, OP_OR_ELSE, condition, check_pattern(checker, match, *pattern));
    bool covers_bool = match->subject && match->subject->type.scalar == SCALAR_BOOL && match->patterns.count == 2;
    return covers_bool ? expr_bool(context, true) : condition;
}

typedef LIST(Branch) Branches;

/* A chain of `else if`s is as deep as it is long, which every later pass pays for. The arms exclude each other, so many
 * of them stand side by side instead, and `else` learns from a flag that none was taken. */
static Branch side_by_side(Checker *checker, Branches branches) {
    Context *context = checker->context;
    Branch all = {.is_finished = expr_is_number(LAST(branches).condition, 1)};
    Expr *is_open = all.is_finished ? block_var(context, &all.body, "is_unmatched", expr_bool(context, true)) : NULL;
    EACH (branch, branches) {
        Block body = {0};
        bool is_else = is_open && branch == &LAST(branches);
        if (is_open && !is_else) block_add(context, &body, stmt_assign(context, is_open, expr_bool(context, false)));
        block_add_all(context, &body, branch->body);
        block_add(context, &all.body, stmt_if(context, is_else ? is_open : branch->condition, body));
        LAST(all.body)->location = branch->location;
        all.is_finished &= branch->is_finished;
    }
    return all;
}

static void check_match(Checker *checker, const Node *node) {
    Match match = {.subject = check_subject(checker, node->value)};
    bool is_certain = match.subject && match.subject->op == OP_CONST, is_settled = false;
    bool is_long = node->items.count > LONGEST_CHAIN && !is_certain;
    if (is_long && match.subject) match.subject = checker_pin(checker, "matched", match.subject);
    Branches branches = {0};
    EACH (arm, node->items) {
        Expr *condition = check_arm_condition(checker, &match, *arm, arm == &LAST(node->items));
        if (is_settled) condition = expr_bool(checker->context, false);
        is_settled |= expr_is_number(condition, 1);
        PUSH(checker->arena, branches, check_branch(checker, condition, (*arm)->body, (*arm)->location, is_certain));
    }
    Branch chain = is_long ? side_by_side(checker, branches) : (Branch){0};
    while (!is_long && branches.count) chain = join(checker->context, branches.items[--branches.count], chain);
    emit_branch(checker, chain);
}

static void check_assume(Checker *checker, const Node *node) {
    Expr *condition = check_condition(checker, node->value);
    if (!condition || checker->at.is_trial) return;
    condition = checker_expand_lets(checker, condition);
    const char *text = checker_quote(checker, node->value->location);
    if (!expr_is_known_on_entry(condition))
        checker_error(checker, node->value->location,
                      "'assume' is checked on entry, so it may use only constants and by-value parameters");
    else if (checker->at.branch_depth)
        checker_error(checker, node->location,
                      "'assume' is checked on entry, so it cannot stand under a condition; use '||' within it");
    else if (expr_is_number(condition, 0))
        checker_error(checker, node->value->location, "'%s' never holds", text);
    else
        checker_add_entry_check(checker, condition, arena_printf(checker->arena, "%s does not hold", text),
                                node->location);
}

static void check_evaluation(Checker *checker, const Node *node) {
    const Operand *result = check_operand(checker, node->value);
    if (result && result->kind != OPERAND_NOTHING && !checker->at.changing.count)
        checker_error(checker, node->value->location, "this value is not used, and computing it has no effect");
}

static void check_by_kind(Checker *checker, const Node *node) {
    switch (node->kind) {
    case NODE_BLOCK: block_add_all(checker->context, checker->at.block, check_block(checker, node)); break;
    case NODE_LET:
    case NODE_VAR: check_declaration(checker, node); break;
    case NODE_ASSIGN:
    case NODE_NEXT: check_assignment(checker, node); break;
    case NODE_EVALUATE: check_evaluation(checker, node); break;
    case NODE_IF: check_if(checker, node); break;
    case NODE_MATCH: check_match(checker, node); break;
    case NODE_WHILE: check_while(checker, node); break;
    case NODE_LABEL: check_loop(checker, node->body, node->text); break;
    case NODE_BREAK:
    case NODE_CONTINUE: check_jump(checker, node); break;
    case NODE_RETURN: function_return(checker, node); break;
    case NODE_ASSUME: check_assume(checker, node); break;
    default: check_loop(checker, node, NULL); break;
    }
}

void check_statement(Checker *checker, const Node *node) {
    if (!checker_descend(checker, node->location)) return;
    checker->at.changing = (Symbols){0};
    call_note_changes(checker, node->value);
    if (node->kind == NODE_ASSIGN || node->kind == NODE_NEXT) call_note_changes(checker, node->right);
    check_by_kind(checker, node);
    checker_ascend(checker);
}

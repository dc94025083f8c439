#include "ir/dump.h"

#include "base/text.h"
#include "ir/evaluate.h"

#include <inttypes.h>
#include <string.h>

enum { LOOSEST, TIGHTEST = 12 };

static int precedence(Op op) {
    switch (op) {
    case OP_CHOOSE: return 1;
    case OP_OR_ELSE: return 2;
    case OP_AND_THEN: return 3;
    case OP_OR: return 5;
    case OP_XOR: return 6;
    case OP_AND: return 7;
    case OP_SHL:
    case OP_SHR: return 8;
    case OP_ADD:
    case OP_SUB: return 9;
    default: break;
    }
    const OpInfo *info = op_info(op);
    if (!info->symbol) return TIGHTEST;
    return info->kind == OP_KIND_COMPARE ? 4 : info->arity == 2 ? 10 : 11;
}

static void write_expr(Text *text, const Expr *expr, int surrounding);

static void write_operands(Text *text, const Expr *expr, const char *open, const char *close) {
    text_append(text, open);
    for (int i = 0; i < expr->count; i++) {
        text_append(text, i ? ", " : "");
        write_expr(text, expr->args[i], LOOSEST);
    }
    if (expr->mask) {
        text_append(text, " where ");
        write_expr(text, expr->mask, LOOSEST);
    }
    text_append(text, close);
}

static void write_operator(Text *text, const Expr *expr) {
    int level = precedence(expr->op);
    if (expr->count == 1) {
        text_append(text, op_info(expr->op)->symbol);
        write_expr(text, expr->args[0], TIGHTEST);
        return;
    }
    write_expr(text, expr->args[0], level + (expr->op == OP_CHOOSE || op_info(expr->op)->kind == OP_KIND_COMPARE));
    for (int i = 1; i < expr->count; i++) {
        text_printf(text, " %s ", expr->op != OP_CHOOSE ? op_info(expr->op)->symbol : i == 1 ? "?" : ":");
        write_expr(text, expr->args[i], level + 1);
    }
}

static void write_call(Text *text, const Expr *expr) {
    bool is_constructor = expr->op == OP_CONVERT || expr->op == OP_BROADCAST || expr->op == OP_VECTOR;
    bool shows_type = op_info(expr->op)->kind == OP_KIND_CAST || expr->op == OP_RAMP || expr->op == OP_SLICE;
    if (!is_constructor) text_printf(text, "%s%s", op_info(expr->op)->key, shows_type ? "_" : "");
    if (is_constructor || shows_type) text_append(text, type_name(text->arena, expr->type));
    if (expr->callee) text_printf(text, " %s", expr->callee->name);
    if (expr->var) text_printf(text, " %s", expr->var->name);
    write_operands(text, expr, "(", ")");
}

static void write_expr(Text *text, const Expr *expr, int surrounding) {
    int level = precedence(expr->op);
    if (level < surrounding) text_append(text, "(");
    if (expr->op == OP_CONST) {
        text_append(text, value_text(text->arena, expr->type.scalar, expr->value));
    } else if (expr->op == OP_VAR || expr->op == OP_LOAD) {
        text_append(text, expr->var->name);
        if (expr->count) write_operands(text, expr, "[", "]");
        if (expr->alignment) text_printf(text, " align(%d)", expr->alignment);
    } else if (level < TIGHTEST) {
        write_operator(text, expr);
    } else {
        write_call(text, expr);
    }
    if (level < surrounding) text_append(text, ")");
}

const char *dump_expr(Context *context, const Expr *expr) {
    Text text = {.arena = context->arena};
    write_expr(&text, expr, LOOSEST);
    return text_string(&text);
}

static void write_var(Context *context, Text *text, const Var *var) {
    static const char *const spaces[] = {"", " work", " shared"};
    text_printf(text, "%s: %s", var->name, type_name(text->arena, var->type));
    for (int d = 0; d < var->rank; d++) {
        Dimension dimension = var->dimensions[d];
        text_append(text, d ? ", " : "[");
        if (!expr_is_number(dimension.lower, 0)) text_printf(text, "%s..", dump_expr(context, dimension.lower));
        text_append(text, dump_expr(context, expr_add(context, dimension.lower, dimension.extent)));
    }
    text_printf(text, "%s%s%s", var->rank ? "]" : "", var->is_column_major ? " colmajor" : "", spaces[var->space]);
    if (var->leading) text_printf(text, " stride(%s)", dump_expr(context, var->leading));
    if (var->alignment) text_printf(text, " align(%d)", var->alignment);
}

static void write_assignment(Context *context, Text *text, const Stmt *stmt) {
    const OpInfo *update = op_info(stmt->update);
    const char *symbol = stmt->update == OP_NONE ? "" : update->symbol ? update->symbol : update->key;
    text_printf(text, "%s%s%s%s", stmt->is_next ? "next " : "", stmt->is_atomic ? "atomic " : "",
                stmt->is_streaming ? "stream " : "", stmt->is_wrapping ? "wrapping " : "");
    text_printf(text, "%s %s= %s", dump_expr(context, stmt->target), symbol, dump_expr(context, stmt->value));
}

static void write_loop(Context *context, Text *text, const Stmt *loop) {
    static const char *const modes[] = {"", " unroll", " vector", " static", " dynamic", " blocks", " threads"};
    text_printf(text, "%s %s in %s..%s", loop->is_forall ? "forall" : "for", loop->var->name,
                dump_expr(context, loop->start), dump_expr(context, loop->end));
    if (loop->step != 1) text_printf(text, " by %" PRId64, loop->step);
    text_append(text, modes[loop->mode]);
    if (loop->mode != LOOP_PLAIN && loop->factor) text_printf(text, "(%d)", loop->factor);
}

/* Everything before the block or the semicolon. */
static void write_head(Context *context, Text *text, const Stmt *stmt) {
    static const char *const words[] = {
        [STMT_IF] = "if ",  [STMT_WHILE] = "while ",  [STMT_BREAK] = "break",      [STMT_CONTINUE] = "continue",
        [STMT_EFFECT] = "", [STMT_TEAM] = "team if ", [STMT_CRITICAL] = "critical"};
    if (stmt->kind == STMT_ASSIGN) {
        write_assignment(context, text, stmt);
    } else if (stmt->kind == STMT_LOOP) {
        write_loop(context, text, stmt);
    } else if (stmt->kind == STMT_DECLARE) {
        text_append(text, stmt->var->kind == VAR_LET ? "let " : "var ");
        write_var(context, text, stmt->var);
        if (stmt->value || stmt->is_zeroed)
            text_printf(text, " = %s", stmt->value ? dump_expr(context, stmt->value) : "0");
    } else {
        text_printf(text, "%s%s", words[stmt->kind], stmt->value ? dump_expr(context, stmt->value) : "");
    }
}

static void write_block(Context *context, Text *text, Block block, int indent) {
    EACH (item, block) {
        const Stmt *stmt = *item;
        text_printf(text, "%*s", indent, "");
        write_head(context, text, stmt);
        if (stmt->kind == STMT_DECLARE || stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EFFECT ||
            stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) {
            text_append(text, ";\n");
            continue;
        }
        text_append(text, " {\n");
        write_block(context, text, stmt->body, indent + 4);
        if (stmt->otherwise.count) text_printf(text, "%*s} else {\n", indent, "");
        write_block(context, text, stmt->otherwise, indent + 4);
        text_printf(text, "%*s}\n", indent, "");
    }
}

const char *dump_block(Context *context, Block block) {
    Text text = {.arena = context->arena};
    write_block(context, &text, block, 0);
    return text_string(&text);
}

const char *dump_kernel(Context *context, const Kernel *kernel) {
    static const char *const directions[] = {"", "in ", "out ", "inout "};
    Text text = {.arena = context->arena};
    text_printf(&text, "kernel %s(", kernel->name);
    EACH (parameter, kernel->parameters) {
        text_printf(&text, "%s%s", parameter == kernel->parameters.items ? "" : ", ", directions[(*parameter)->kind]);
        write_var(context, &text, *parameter);
    }
    text_printf(&text, ")%s%s {\n", kernel->result ? " -> " : "",
                kernel->result ? type_name(text.arena, kernel->result->type) : "");
    EACH (check, kernel->checks) text_printf(&text, "    assume %s;\n", dump_expr(context, check->condition));
    write_block(context, &text, kernel->body, 4);
    if (kernel->result) text_printf(&text, "    return %s;\n", dump_expr(context, kernel->result));
    text_append(&text, "}\n");
    return text_string(&text);
}

static void write_string(Text *text, const char *string) {
    text_append(text, "\"");
    for (; *string; string++) text_printf(text, "%s%c", strchr("\"\\", *string) ? "\\" : "", *string);
    text_append(text, "\"");
}

static void write_clause(Text *text, const DirectiveClause *clause) {
    text_printf(text, " %s", clause->word);
    EACH (item, clause->items) {
        text_append(text, item == clause->items.items ? " " : ", ");
        if (item->name)
            text_append(text, item->name);
        else if (item->string)
            write_string(text, item->string);
        else
            text_printf(text, "%" PRId64, item->number);
    }
}

const char *dump_schedule(Context *context, const Kernel *kernel, const Schedule *schedule) {
    Text text = {.arena = context->arena};
    text_printf(&text, "schedule %s ", kernel->name);
    if (schedule->selector) text_printf(&text, "for %s ", schedule->selector);
    text_append(&text, "{\n");
    EACH (directive, schedule->directives) {
        text_append(&text, "   ");
        EACH (clause, directive->clauses) write_clause(&text, clause);
        text_append(&text, ";\n");
    }
    text_append(&text, "}\n");
    return text_string(&text);
}

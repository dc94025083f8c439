/* Splits vectors into registers. With 16 bytes to a register:
 *
 *     var sum: f32x8 = 0;                 var sum0: f32x4 = 0;  var sum1: f32x4 = 0;
 *     sum += x[i..i + 8];       becomes   sum0 += x[i..i + 4];  sum1 += x[i + 4..i + 8];
 *     return hsum(sum);                   return hsum(sum0 + sum1); */
#include "passes/split/splitter.h"
#include "passes/split_vectors.h"

#include <ctype.h>
#include <string.h>

static void split_declaration(Splitter *splitter, const Stmt *stmt) {
    Context *context = splitter->context;
    const char *name = stmt->var->name, *separator = isdigit((unsigned char)name[strlen(name) - 1]) ? "_" : "";
    ExprList values = split_naturally(splitter, stmt->value), *pieces = NEW(context->arena, ExprList);
    for (int k = 0; k < values.count; k++) {
        Var *piece = var_copy(context, stmt->var);
        piece->type = values.items[k]->type;
        if (values.count > 1) piece->name = arena_printf(context->arena, "%s%s%d", name, separator, k);
        block_add(context, splitter->out, stmt_declare(context, piece, values.items[k]));
        PUSH(context->arena, *pieces, expr_var(context, piece));
    }
    map_put(context->arena, &splitter->pieces, stmt->var, pieces);
}

static void split_block(Splitter *splitter, Block *block);

/* A condition that needs temporaries is tested inside the loop. */
static void split_while(Splitter *splitter, Stmt *loop) {
    Context *context = splitter->context;
    Block test = {0}, *out = splitter->out;
    splitter->out = &test;
    loop->value = split_scalar(splitter, loop->value);
    splitter->out = out;
    split_block(splitter, &loop->body);
    block_add(context, out, loop);
    if (!test.count) return;
    Block leave = block_of(context, stmt_new(context, STMT_BREAK, loop->location));
    block_add(context, &test, stmt_if(context, expr_unary(context, OP_NOT, loop->value), leave));
    block_add_all(context, &test, loop->body);
    loop->value = expr_bool(context, true);
    loop->body = test;
}

static void split_stmt(Splitter *splitter, Stmt *stmt) {
    if (stmt->kind == STMT_WHILE) {
        split_while(splitter, stmt);
    } else if (!stmt->value || stmt->value->type.lanes == 1) {
        stmt->start = split_scalar(splitter, stmt->start);
        stmt->end = split_scalar(splitter, stmt->end);
        stmt->value = split_scalar(splitter, stmt->value);
        stmt->target = split_scalar(splitter, stmt->target);
        split_block(splitter, &stmt->body);
        split_block(splitter, &stmt->otherwise);
        block_add(splitter->context, splitter->out, stmt);
    } else if (stmt->kind == STMT_DECLARE) {
        split_declaration(splitter, stmt);
    } else if (stmt->target->op == OP_VAR) {
        ExprList values = split_naturally(splitter, stmt->value);
        split_assign(splitter, stmt, split_naturally(splitter, stmt->target), values, true);
    } else {
        split_store(splitter, stmt);
    }
}

static void split_block(Splitter *splitter, Block *block) {
    Block result = {0}, *outer = splitter->out;
    splitter->out = &result;
    EACH (item, *block) {
        const char *comment = (*item)->comment;
        int first = result.count;
        (*item)->comment = NULL;
        split_stmt(splitter, *item);
        result.items[first]->comment = comment;
        for (int k = first; k < result.count; k++)
            if (!result.items[k]->location.source) result.items[k]->location = (*item)->location;
    }
    splitter->out = outer;
    *block = result;
}

void pass_split_vectors(Context *context, Kernel *kernel, const Machine *machine) {
    Splitter splitter = {.context = context, .machine = machine, .out = &kernel->body};
    split_prepare(context, kernel, machine);
    split_block(&splitter, &kernel->body);
    kernel->result = split_scalar(&splitter, kernel->result);
    pass_remove_dead_code(context, kernel, machine);
}

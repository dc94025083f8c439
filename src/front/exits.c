/* Removes early exits, such as `return`. What follows an exit moves into the other branch where it can:
 *
 *     if c { exit; } rest          =>    if !c { rest }
 *
 * Elsewhere a flag guards it, and loops are left by `break`. */
#include "front/checker.h"

#include "ir/walk.h"

static const char exit_label[] = "exit";

typedef struct {
    Context *context;
    const char *flag_name;
    Expr *flag;
} Removal;

Stmt *exit_new(Context *context, Location location) {
    Stmt *stmt = stmt_new(context, STMT_BREAK, location);
    stmt->label = exit_label;
    return stmt;
}

static bool is_exit(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->label == exit_label;
}

/* Nothing follows a statement that always exits, so the last one tells. */
static bool always_exits(Block block) {
    if (!block.count) return false;
    Stmt *last = LAST(block);
    return is_exit(last, NULL) || (last->kind == STMT_IF && always_exits(last->body) && always_exits(last->otherwise));
}

static Expr *flag(Removal *removal) {
    if (!removal->flag)
        removal->flag = expr_var(removal->context, var_new(removal->context, VAR_LOCAL, removal->flag_name, TYPE_BOOL));
    return removal->flag;
}

static void raise_flag(Removal *removal, Block *out, Location location) {
    Context *context = removal->context;
    block_add(context, out, stmt_assign(context, expr_at(context, flag(removal), location), expr_bool(context, true)));
}

/* For the body of a loop. `is_followed` says that something after the loop must learn of the exit. */
static Block break_out(Removal *removal, Block block, bool is_followed) {
    Context *context = removal->context;
    Block out = {0};
    EACH (item, block) {
        Stmt *stmt = *item;
        bool is_inner_loop = (stmt->kind == STMT_LOOP || stmt->kind == STMT_WHILE) && stmt_visit(stmt, is_exit, NULL);
        if (is_exit(stmt, NULL)) {
            if (is_followed) raise_flag(removal, &out, stmt->location);
            stmt->label = NULL;
        }
        if (is_inner_loop || stmt->kind == STMT_IF) {
            stmt->body = break_out(removal, stmt->body, is_followed || is_inner_loop);
            stmt->otherwise = break_out(removal, stmt->otherwise, is_followed);
        }
        block_add(context, &out, stmt);
        if (is_inner_loop)
            block_add(
                context, &out,
                stmt_if(context, flag(removal), block_of(context, stmt_new(context, STMT_BREAK, stmt->location))));
    }
    return out;
}

static Block restructure(Removal *removal, Block block, bool is_followed);

static void restructure_branch(Removal *removal, Stmt *branch, Block *rest, bool is_followed) {
    Block *goes_on = always_exits(branch->body)        ? &branch->otherwise
                     : always_exits(branch->otherwise) ? &branch->body
                                                       : NULL;
    if (goes_on) {
        block_add_all(removal->context, goes_on, *rest);
        rest->count = 0;
    }
    branch->body = restructure(removal, branch->body, is_followed || rest->count);
    branch->otherwise = restructure(removal, branch->otherwise, is_followed || rest->count);
    if (branch->body.count) return;
    branch->value = expr_unary(removal->context, OP_NOT, branch->value);
    branch->body = branch->otherwise;
    branch->otherwise = (Block){0};
}

static Block restructure(Removal *removal, Block block, bool is_followed) {
    Context *context = removal->context;
    Block out = {0};
    while (out.count < block.count && !stmt_visit(block.items[out.count], is_exit, NULL))
        block_add(context, &out, block.items[out.count]);
    if (out.count == block.count) return out;
    Stmt *stmt = block.items[out.count];
    Block rest = {block.items + out.count + 1, block.count - out.count - 1, 0};
    if (is_exit(stmt, NULL)) {
        if (is_followed) raise_flag(removal, &out, stmt->location);
        return out;
    }
    if (stmt->kind == STMT_IF)
        restructure_branch(removal, stmt, &rest, is_followed);
    else
        stmt->body = break_out(removal, stmt->body, is_followed || rest.count);
    if (stmt->body.count) block_add(context, &out, stmt);
    if (rest.count)
        block_add(
            context, &out,
            stmt_if(context, expr_unary(context, OP_NOT, flag(removal)), restructure(removal, rest, is_followed)));
    return out;
}

Block exits_remove(Context *context, Block block, const char *flag_name) {
    Removal removal = {context, flag_name, NULL};
    Block body = restructure(&removal, block, false);
    if (!removal.flag) return body;
    Block flagged = block_of(context, stmt_declare(context, removal.flag->var, expr_bool(context, false)));
    block_add_all(context, &flagged, body);
    return flagged;
}

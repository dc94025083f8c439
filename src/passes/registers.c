/* Helps the C compiler keep the variables of a hot loop in registers, once vectors are split to fit them. Compilers
 * for x86 allocate in the order of the source, and do worse in large functions. So a loop that needs most of the
 * registers has its independent statements run one chain after the other, and gets a function of its own:
 *
 *     let t0 = x - b0;  let t1 = x - b1;  s0 += t0 * t0;  s1 += t1 * t1;
 *     let t0 = x - b0;  s0 += t0 * t0;  let t1 = x - b1;  s1 += t1 * t1;
 */
#include "passes/passes.h"

#include "ir/walk.h"

/* A processor overlaps chains by itself only if they are short. */
enum { LONGEST_RUN = 160, LONGEST_CHAIN = 40 };

static const Var *written(const Stmt *stmt) {
    return stmt->kind == STMT_DECLARE ? stmt->var : stmt->target->var;
}

static bool is_in_registers(const Stmt *stmt) {
    return (stmt->kind == STMT_DECLARE && stmt->value) || (stmt->kind == STMT_ASSIGN && stmt->target->op == OP_VAR);
}

static bool must_precede(const Stmt *a, const Stmt *b) {
    return written(a) == written(b) || expr_uses(b->value, written(a)) || expr_uses(a->value, written(b));
}

/* Adds a statement, after all those that it must follow. Gives the size of what it added. */
static int place(Context *context, Block run, int at, bool *is_placed, Block *out) {
    int size = expr_size(run.items[at]->value);
    is_placed[at] = true;
    for (int i = 0; i < at; i++)
        if (!is_placed[i] && must_precede(run.items[i], run.items[at])) size += place(context, run, i, is_placed, out);
    block_add(context, out, run.items[at]);
    return size;
}

/* Whether `stmt` assigns a variable that `earlier` has to do with, or uses one that it assigns. */
static bool continues(const Stmt *stmt, const Stmt *earlier) {
    if (stmt->kind != STMT_ASSIGN) return false;
    return earlier->kind == STMT_ASSIGN ? must_precede(earlier, stmt) : expr_uses(earlier->value, written(stmt));
}

/* Each assignment comes with what it needs, and is followed by the assignments that those held up. */
static int place_chain(Context *context, Block run, int at, bool *is_placed, Block *out) {
    int first = out->count, size = place(context, run, at, is_placed, out);
    for (int placed = first; placed < out->count; placed++)
        for (int i = at + 1; i < run.count; i++)
            if (!is_placed[i] && continues(run.items[i], out->items[placed]))
                size += place(context, run, i, is_placed, out);
    return size;
}

static void gather_chains(Context *context, Block run) {
    bool is_placed[LONGEST_RUN] = {false};
    Block out = {0};
    if (run.count > LONGEST_RUN) return;
    for (int i = 0; i < run.count; i++)
        if (!is_placed[i] && run.items[i]->kind == STMT_ASSIGN &&
            place_chain(context, run, i, is_placed, &out) > LONGEST_CHAIN)
            return;
    for (int i = 0; i < run.count; i++)
        if (!is_placed[i]) place(context, run, i, is_placed, &out);
    for (int i = 0; i < run.count; i++) run.items[i] = out.items[i];
}

static bool is_crowded(Context *context, const Stmt *loop, const Machine *machine) {
    if ((loop->kind != STMT_LOOP && loop->kind != STMT_WHILE) || block_has_loops(loop->body)) return false;
    VarList outputs = block_outputs(context, loop->body);
    int carried = 0;
    EACH (output, outputs) carried += !(*output)->is_array && (*output)->type.lanes > 1;
    return 3 * carried > machine->vector_registers;
}

static bool keep_in_place(Stmt *stmt, void *unused) {
    (void)unused;
    stmt->is_outlined = false;
    return false;
}

/* Gives whether a crowded loop stands in the block, outside other loops. */
static bool relieve(Context *context, Block block, const Machine *machine) {
    bool has_crowded = false;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (is_crowded(context, stmt, machine)) {
            has_crowded = true;
            Block body = stmt->body;
            for (int first = 0, end = 0; first < body.count; first = ++end) {
                while (end < body.count && is_in_registers(body.items[end])) end++;
                gather_chains(context, (Block){body.items + first, end - first, 0});
            }
            continue;
        }
        bool is_within = relieve(context, stmt->body, machine);
        is_within |= relieve(context, stmt->otherwise, machine);
        if (is_within && stmt->kind == STMT_LOOP && stmt->mode == LOOP_PLAIN) {
            block_visit(stmt->body, keep_in_place, NULL);
            stmt->is_outlined = true;
        }
        has_crowded |= is_within && stmt->kind == STMT_IF;
    }
    return has_crowded;
}

void pass_relieve_registers(Context *context, Kernel *kernel, const Machine *machine) {
    if (machine->vector_bytes) relieve(context, kernel->body, machine);
}

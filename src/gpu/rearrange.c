/* The default scheduler's first phase, which gets the loops into the shapes that the second maps well. */
#include "gpu/passes.h"

#include "gpu/launch.h"
#include "gpu/shape.h"
#include "schedule/loops.h"

/* Two nests with the same bounds become one launch, if each level of them can be fused. */
static bool fuse_nests(Scheduler *scheduler, Stmt *first, Stmt *second) {
    Context *context = scheduler->context;
    Block firsts = nest_of(context, first), seconds = nest_of(context, second);
    if (firsts.count != seconds.count || shape_inner_foralls(context, LAST(firsts)->body).count ||
        shape_inner_foralls(context, LAST(seconds)->body).count || block_has(LAST(firsts)->body, STMT_LOOP) ||
        block_has(LAST(seconds)->body, STMT_LOOP))
        return false;
    Block grids[] = {shape_grid(context, first), shape_grid(context, second)};
    if (grids[0].count != firsts.count || grids[1].count != seconds.count) return false;
    for (int k = 0; k < firsts.count; k++) {
        const Stmt *a = firsts.items[k], *b = seconds.items[k];
        if (!expr_equal(a->start, b->start) || !expr_equal(a->end, b->end) || a->step != b->step) return false;
        if (grids[0].items[k] != a || grids[1].items[k] != b) return false;
    }
    /* Fusing only the outer levels would leave a worse launch than the two were. */
    AccessList ours = block_accesses(context, first->body, NULL), theirs = block_accesses(context, second->body, NULL);
    Map indices = {0};
    for (int k = 0; k < firsts.count; k++)
        map_put(context->arena, &indices, seconds.items[k]->var, expr_var(context, firsts.items[k]->var));
    EACH (a, ours)
        EACH (b, theirs)
            if (a->place->var == b->place->var && (a->is_write || b->is_write) &&
                !expr_equal(a->place, expr_substitute_all(context, b->place, &indices)))
                return false;
    for (int k = 0; k < firsts.count; k++)
        if (!schedule_try(scheduler, "fuse %s, %s", firsts.items[k]->label, seconds.items[k]->label)) return k > 0;
    return true;
}

static void fuse_neighbours(Scheduler *scheduler, const Block *block) {
    enum { MOST_FUSED = 16 }; /* more would save little, and each is checked against all before it */
    for (int i = 0; i < block->count; i++) {
        Stmt *stmt = block->items[i];
        for (int fused = 1; fused < MOST_FUSED && stmt->is_forall && i + 1 < block->count; fused++)
            if (!block->items[i + 1]->is_forall || !fuse_nests(scheduler, stmt, block->items[i + 1])) break;
        if (!stmt->is_forall) fuse_neighbours(scheduler, &stmt->body);
        fuse_neighbours(scheduler, &stmt->otherwise);
    }
}

/* Whether every iteration of the `for` updates the same elements, each from one iteration of the foralls. */
static bool accumulates_in_place(Context *context, const Stmt *loop, Block nest) {
    VarList outputs = block_outputs(context, loop->body), changing = nest_changing(context, LAST(nest)->body);
    EACH (var, outputs) {
        AccessList accesses = block_accesses(context, loop->body, *var);
        EACH (access, accesses) {
            Expr *place = access->place;
            if (!expr_equal(place, accesses.items[0].place) || shape_uses(access, loop)) return false;
            for (int d = 0; d < place->count; d++)
                if (nest_uses_any(place->args[d], &changing) || expr_has_op(place->args[d], OP_LOAD)) return false;
            if (!shape_uses(access, nest.items[0])) return false;
        }
    }
    return true;
}

/* `for k { forall i { c[i] += .. } }` is one launch, not one for each k. */
static void sink_ordered_loops(Scheduler *scheduler, Block block) {
    Context *context = scheduler->context;
    EACH (item, block) {
        Stmt *stmt = *item;
        if (stmt->is_forall) continue;
        sink_ordered_loops(scheduler, stmt->body);
        sink_ordered_loops(scheduler, stmt->otherwise);
        if (stmt->kind != STMT_LOOP || stmt->body.count != 1 || !stmt->body.items[0]->is_forall) continue;
        Block nest = nest_of(context, stmt->body.items[0]);
        if (accumulates_in_place(context, stmt, nest))
            schedule_try(scheduler, "order %s, %s", gpu_labels(context, nest), stmt->label);
    }
}

/* A short loop that picks the element of a reduction is unrolled, so that each element can have a register. */
static void unroll_selectors(Scheduler *scheduler, Block block, Stmt *forall) {
    Context *context = scheduler->context;
    EACH (item, block) {
        Stmt *stmt = *item;
        bool selects = false;
        if (forall && stmt->kind == STMT_LOOP && shape_is_shorter(context, stmt, 9) &&
            !block_has(stmt->body, STMT_LOOP)) {
            AccessList accesses = shape_accesses(context, forall, stmt->body);
            EACH (access, accesses) {
                Expr *element = expr_substitute(context, var_offset(context, access->place->var, access->place->args),
                                                stmt->var, expr_index(context, 0));
                selects |= access->is_write && access->stmt->update != OP_NONE && shape_uses(access, stmt) &&
                           !block_affects(block_of(context, forall), element);
            }
        }
        if (selects) schedule_try(scheduler, "unroll %s", stmt->label);
        unroll_selectors(scheduler, stmt->body, stmt->is_forall ? stmt : forall);
        unroll_selectors(scheduler, stmt->otherwise, forall);
    }
}

/* Sums down the columns of a matrix: there may be few columns, so the rows are divided among threads too. */
static void split_column_sums(Scheduler *scheduler, Stmt *root) {
    Context *context = scheduler->context;
    Block nest = nest_of(context, root), grid = shape_grid(context, root);
    if (nest.count != 2 || grid.count != 1) return;
    Stmt *column = grid.items[0], *row = nest.items[nest.items[0] == column];
    bool is_matrix = false;
    AccessList accesses = shape_accesses(context, root, LAST(nest)->body);
    EACH (access, accesses)
        is_matrix |=
            shape_uses(access, row) && !shape_walks(context, access, row) && shape_walks(context, access, column);
    if (!is_matrix || row->step != 1 || shape_is_shorter(context, row, 256)) return;
    const char *outer = schedule_free_label(scheduler, row->label, "_part");
    int64_t rows = gpu_knob(scheduler, row, "part", 64, (const int64_t[]){16, 32, 64, 128, 256, 0});
    if (schedule_try(scheduler, "split %s by %d into %s, %s", row->label, (int)rows, outer, row->label))
        schedule_try(scheduler, "order %s, %s, %s", outer, column->label, row->label);
}

/* Rows that follow each other in memory become one, so that their length does not spoil the alignment of runs. */
static void join_rows(Scheduler *scheduler, Stmt *root) {
    Context *context = scheduler->context;
    Block nest = nest_of(context, root), body = LAST(nest)->body;
    if (block_has_loops(body) || shape_grid(context, root).count != nest.count) return;
    AccessList accesses = shape_accesses(context, root, body);
    EACH (access, accesses) /* neighbours are better shared by several rows to a thread */
        if (shape_uses_any(access, nest) && !wide_is_found(context, body, LAST(nest)->var, access->place)) return;
    for (int k = nest.count - 1; k > 0 && loops_are_flat(scheduler, nest.items[k - 1], nest.items[k]); k--)
        if (!schedule_try(scheduler, "fuse %s, %s", nest.items[k - 1]->label, nest.items[k]->label)) return;
}

void gpu_rearrange_by_default(Scheduler *scheduler) {
    Block *body = &scheduler->kernel->body;
    sink_ordered_loops(scheduler, *body);
    fuse_neighbours(scheduler, body);
    unroll_selectors(scheduler, *body, NULL);
    Block roots = shape_inner_foralls(scheduler->context, *body);
    EACH (root, roots) join_rows(scheduler, *root);
    EACH (root, roots) split_column_sums(scheduler, *root);
}

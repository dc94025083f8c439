/* Makes a loop of statements that treat every field of a record alike, so that the records can be fused into one run.
 *
 *     forall i in 0..n { p[i].x += dt * v[i].x;  p[i].y += dt * v[i].y; }
 *
 *     forall i in 0..n, field in 0..2 { p[i, field] += dt * v[i, field]; }
 */
#include "schedule/cpu.h"

#include "ir/walk.h"

enum { MOST_FIELDS = 16, MOST_STATEMENTS = 256, LARGEST_VALUE = 256 };

typedef struct {
    Context *context;
    Stmt *loop;
    int64_t count;
    Block stores[MOST_FIELDS]; /* for each field, with the lets written out */
    Map lets;                  /* to their values; a let is dropped once a store may have changed what it read */
    Expr *field;               /* the new index */
} Roller;

static int fast_dimension(const Var *array) {
    return array->is_column_major ? 0 : array->rank - 1;
}

/* Which field of its record an element is, or -1. */
static int field_of(const Roller *roller, const Expr *place) {
    if (place->op != OP_LOAD || place->count < 2 || place->type.lanes > 1) return -1;
    int d = fast_dimension(place->var);
    const Dimension *fields = &place->var->dimensions[d];
    int64_t field;
    bool is_field = expr_is_number(fields->lower, 0) && expr_is_number(fields->extent, roller->count) &&
                    expr_is_integer(place->args[d], &field) && field >= 0 && field < roller->count;
    return is_field ? (int)field : -1;
}

typedef struct {
    const Roller *roller;
    const Expr *place;
} Store;

static bool may_be_stored(Expr *expr, void *data) {
    const Store *store = data;
    if (expr->var != store->place->var) return false;
    int field = field_of(store->roller, expr);
    return field < 0 || field == field_of(store->roller, store->place);
}

static void drop_changed_lets(Roller *roller, const Expr *place) {
    EACH (stmt, roller->loop->body) {
        Expr *value = (*stmt)->var ? map_get(&roller->lets, (*stmt)->var) : NULL;
        if (expr_visit(value, may_be_stored, &(Store){roller, place}))
            map_put(roller->context->arena, &roller->lets, (*stmt)->var, NULL);
    }
}

static bool sort_by_field(Roller *roller) {
    Context *context = roller->context;
    EACH (item, roller->loop->body) {
        Stmt stmt = **item;
        if (stmt.kind != STMT_ASSIGN && (stmt.kind != STMT_DECLARE || stmt.var->kind != VAR_LET)) return false;
        stmt.value = expr_substitute_all(context, stmt.value, &roller->lets);
        if (expr_size(stmt.value) > LARGEST_VALUE) return false;
        if (stmt.kind == STMT_DECLARE) {
            map_put(context->arena, &roller->lets, stmt.var, stmt.value);
            continue;
        }
        stmt.target = expr_substitute_all(context, stmt.target, &roller->lets);
        int field = field_of(roller, stmt.target);
        if (field < 0 || !expr_uses(stmt.target, roller->loop->var)) return false;
        block_add(context, &roller->stores[field], arena_copy(context->arena, &stmt, sizeof stmt));
        drop_changed_lets(roller, stmt.target);
    }
    return true;
}

typedef struct {
    const Roller *roller;
    int field;
} Generalising;

/* A record's own field becomes the new index. */
static Expr *generalise(Context *context, Expr *expr, void *data) {
    const Generalising *of = data;
    if (field_of(of->roller, expr) != of->field || !expr_uses(expr, of->roller->loop->var)) return expr;
    Expr *copy = expr_copy(context, expr);
    copy->args[fast_dimension(expr->var)] = of->roller->field;
    return copy;
}

/* Whether it is made only of the records' own fields, and of what the loop does not change. */
static bool is_fieldwise(const Roller *roller, Expr *expr) {
    Block whole = {(Stmt **)&roller->loop, 1, 0};
    if (!block_affects(whole, expr)) return true;
    if (expr->op == OP_LOAD) {
        for (int d = 0; d < expr->count; d++)
            if (block_affects(roller->loop->body, expr->args[d])) return false;
        return expr->count && expr->args[fast_dimension(expr->var)] == roller->field;
    }
    for (int k = 0; k < expr->count; k++)
        if (!is_fieldwise(roller, expr->args[k])) return false;
    return expr->count > 0;
}

static bool are_alike(const Stmt *a, const Stmt *b) {
    return a->update == b->update && a->is_wrapping == b->is_wrapping && expr_equal(a->target, b->target) &&
           expr_equal(a->value, b->value);
}

static bool fields_are_alike(Roller *roller) {
    Block first = roller->stores[0];
    for (int field = 0; field < roller->count; field++) {
        Block stores = roller->stores[field];
        if (stores.count != first.count) return false;
        block_rewrite_exprs(roller->context, stores, generalise, &(Generalising){roller, field});
        for (int k = 0; k < stores.count; k++) {
            const Stmt *store = stores.items[k];
            if (!are_alike(store, first.items[k]) || !is_fieldwise(roller, store->target) ||
                !is_fieldwise(roller, store->value))
                return false;
        }
    }
    return true;
}

/* Of the records that the last statement stores to, or 0. */
static int64_t count_fields(Block body) {
    const Expr *target = body.count && body.count <= MOST_STATEMENTS ? LAST(body)->target : NULL;
    int64_t count;
    if (!target || target->count < 2) return 0;
    bool is_fixed = expr_is_integer(target->var->dimensions[fast_dimension(target->var)].extent, &count);
    return is_fixed && count > 1 && count <= MOST_FIELDS ? count : 0;
}

bool directive_roll(Scheduler *scheduler, const Arguments *arguments) {
    Context *context = scheduler->context;
    Stmt *loop = arguments->loops.items[0];
    Roller roller = {context, loop, count_fields(loop->body), .field = NULL};
    Stmt *fields = stmt_loop(context, "field", expr_index(context, 0), expr_index(context, roller.count));
    roller.field = expr_var(context, fields->var);
    if (!roller.count || !sort_by_field(&roller) || !fields_are_alike(&roller))
        return schedule_refuse(scheduler, "'%s' does not do the same to each field of its records", loop->label);
    fields->location = loop->location;
    fields->is_forall = true;
    fields->body = roller.stores[0];
    schedule_set_label(scheduler, fields, arguments->names.items[0]);
    loop->body = block_of(context, fields);
    return true;
}

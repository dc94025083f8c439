/* Finds the accesses that a run of adjacent iterations can make with one instruction.
 *
 *   y[i] += a * x[i];      y_run += a * x_run;      and the caller moves y[i] and x[i] */
#include "gpu/launch.h"

#include "ir/linear.h"

typedef struct {
    Context *context;
    Block body;
    const Var *index;
    WideAccessList found;
} WideSearch;

static bool is_contiguous(const WideSearch *search, Expr *place, int fields) {
    const Var *array = place->var;
    if (array->kind == VAR_TABLE || array->space == SPACE_SHARED || block_declares(search->body, array)) return false;
    Expr *offset = var_offset(search->context, array, place->args);
    if (block_affects(search->body, offset) || expr_has_op(offset, OP_LOAD)) return false;
    Expr *slope = linear_slope(search->context, offset, search->index);
    return slope && expr_is_number(slope, fields);
}

/* The length of the short row that `place` picks a fixed element of, such as a colour of a pixel; or 1. */
static int field_count(const Expr *place) {
    enum { MOST_FIELDS = 4 };
    int d = array_contiguous_dimension(place->var);
    int64_t length;
    if (d < 1 - place->var->is_column_major || !expr_is_integer(place->var->dimensions[d].extent, &length)) return 1;
    bool is_fixed = place->args[d]->op == OP_CONST && expr_is_number(place->var->dimensions[d].lower, 0);
    return is_fixed && length > 1 && length <= MOST_FIELDS && place->args[d]->value.u < (uint64_t)length ? (int)length
                                                                                                         : 1;
}

Expr *wide_field(Context *context, const Expr *place, int field) {
    Expr *other = expr_copy(context, place);
    other->args[array_contiguous_dimension(place->var)] = expr_index(context, field);
    return other;
}

static bool wide_covers(Context *context, const WideAccess *access, const Expr *place) {
    if (place->op != OP_LOAD || place->var != access->place->var) return false;
    return expr_equal(access->place,
                      access->fields > 1 && field_count(place) > 1 ? wide_field(context, place, 0) : place);
}

static bool always_sets(const WideSearch *search, const Expr *place) {
    EACH (stmt, search->body) {
        if (nest_escapes(*stmt)) break;
        if ((*stmt)->kind == STMT_ASSIGN && expr_equal((*stmt)->target, place)) return true;
    }
    return false;
}

static void consider(WideSearch *search, Expr *place) {
    Context *context = search->context;
    WideAccess wide = {place, .fields = field_count(place)};
    if (!is_contiguous(search, place, wide.fields)) return;
    EACH (known, search->found)
        if (wide_covers(context, known, place)) return;
    if (wide.fields > 1) wide.place = place = wide_field(context, place, 0);
    bool has_others = false;
    AccessList accesses = block_accesses(context, search->body, place->var);
    EACH (access, accesses) {
        int64_t distance;
        Expr *offsets[] = {var_offset(context, place->var, place->args),
                           var_offset(context, place->var, access->place->args)};
        bool is_other = !wide_covers(context, &wide, access->place);
        /* Neighbours in a row cannot all be aligned. */
        if (is_other && linear_difference(context, offsets[0], offsets[1], &distance) && distance % GPU_WIDEST_ACCESS)
            return;
        if (access->is_write && access->stmt->is_atomic) return;
        has_others |= is_other;
        wide.is_read |= !access->is_write || access->stmt->update != OP_NONE;
        wide.is_written |= access->is_write;
    }
    int fields_set = 0;
    for (int field = 0; field < wide.fields && wide.fields > 1; field++)
        fields_set += always_sets(search, wide_field(context, place, field));
    /* A row is written back whole, so it must be this iteration's alone, as it is if a field is always set. */
    if (wide.is_written && (has_others || (wide.fields > 1 && !fields_set))) return;
    wide.is_read |= wide.fields > 1 && fields_set < wide.fields;
    const char *name = gpu_name(context, place->var, "run");
    wide.value = wide.fields == 1 ? var_new(context, VAR_LOCAL, name, place->type)
                                  : var_new_array(context, name, place->type.scalar, 1,
                                                  (Expr *[]){expr_index(context, wide.fields)});
    PUSH(context->arena, search->found, wide);
}

/* Only what every iteration touches is known to be in bounds. */
static void search_certain(WideSearch *search, Expr *expr) {
    if (!expr) return;
    bool is_lazy = expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE;
    for (int i = 0; i < (is_lazy ? 1 : expr->count); i++) search_certain(search, expr->args[i]);
    if (expr->op == OP_LOAD) consider(search, expr);
}

static Expr *replace_place(Context *context, Expr *expr, void *data) {
    const WideAccess *access = data;
    if (!wide_covers(context, access, expr)) return expr;
    if (access->fields == 1) return expr_var(context, access->value);
    return expr_load(context, access->value, &expr->args[array_contiguous_dimension(expr->var)], NULL);
}

WideAccessList wide_find(Context *context, Block body, const Var *index) {
    WideSearch search = {context, body, index, {0}};
    EACH (stmt, body) {
        if (nest_escapes(*stmt)) break;
        search_certain(&search, (*stmt)->value);
        search_certain(&search, (*stmt)->target);
    }
    return search.found;
}

bool wide_is_found(Context *context, Block body, const Var *index, const Expr *place) {
    WideAccessList found = wide_find(context, body, index);
    EACH (access, found)
        if (wide_covers(context, access, place)) return true;
    return false;
}

WideAccessList wide_extract(Context *context, Block body, const Var *index) {
    WideAccessList found = wide_find(context, body, index);
    EACH (access, found) block_rewrite_exprs(context, body, replace_place, access);
    return found;
}

/*     var acc: f32[2, 8];  acc[1, 0..8] += x;   =>   var acc_1: f32x8 = 0;  acc_1 += x;
 *
 * An array is promoted if each access has constant subscripts, and any two touch the same elements or none in
 * common. Run before pass_expand_zeroing, it spares the zeroing loop too. */
#include "passes/passes.h"

#include "analysis/sharing.h"
#include "ir/walk.h"

enum { MOST_ELEMENTS = 4096 };

typedef struct {
    int64_t first;
    int lanes;
    Var *var;
} Piece;

typedef struct {
    int64_t size;
    Piece **pieces; /* for each element, the piece that holds it */
    bool is_refused;
} Promotion;

typedef struct {
    Context *context;
    Map promotions;
} Promoter;

/* The first element of a constant, contiguous access; or -1. */
static int64_t first_element(Context *context, const Expr *load) {
    Expr *offset = var_offset(context, load->var, load->args);
    int64_t first;
    if (offset->op == OP_RAMP && expr_is_number(offset->args[1], 1)) offset = offset->args[0];
    return !load->mask && offset->type.lanes == 1 && expr_is_integer(offset, &first) ? first : -1;
}

static bool note_access(Expr *expr, void *data) {
    Promoter *promoter = data;
    Promotion *promotion = expr->var ? map_get(&promoter->promotions, expr->var) : NULL;
    if (!promotion || promotion->is_refused) return false;
    int64_t first = expr->op == OP_LOAD ? first_element(promoter->context, expr) : -1;
    int lanes = expr->type.lanes;
    promotion->is_refused = first < 0 || first + lanes > promotion->size;
    if (promotion->is_refused) return false;
    Piece *piece = promotion->pieces[first];
    if (piece) {
        promotion->is_refused = piece->first != first || piece->lanes != lanes;
        return false;
    }
    const char *name = expr->var->name;
    if (promotion->size > lanes) name = arena_printf(promoter->context->arena, "%s%d", name, (int)(first / lanes));
    piece = NEW(promoter->context->arena, Piece);
    *piece = (Piece){first, lanes, var_new(promoter->context, VAR_LOCAL, name, expr->type)};
    for (int lane = 0; lane < lanes; lane++) {
        promotion->is_refused |= promotion->pieces[first + lane] != NULL;
        promotion->pieces[first + lane] = piece;
    }
    return false;
}

static bool note_stmt(Stmt *stmt, void *data) {
    Promoter *promoter = data;
    Arena *arena = promoter->context->arena;
    int64_t size;
    if (stmt->kind == STMT_DECLARE && stmt->var->is_array && stmt->var->space == SPACE_PRIVATE &&
        expr_is_integer(var_element_count(promoter->context, stmt->var), &size) && size > 0 && size <= MOST_ELEMENTS) {
        Promotion *promotion = NEW(arena, Promotion);
        *promotion = (Promotion){size, NEW_ARRAY(arena, Piece *, size), false};
        map_put(arena, &promoter->promotions, stmt->var, promotion);
    }
    const Expr *pinned = stmt->is_next || stmt->is_atomic ? stmt->target : NULL;
    if (stmt->kind == STMT_EFFECT && stmt->value->op == OP_PREFETCH) pinned = stmt->value->args[0];
    if (pinned) map_put(arena, &promoter->promotions, pinned->var, NULL);
    return stmt_visit_own_exprs(stmt, note_access, promoter);
}

/* Only an array can be assigned by one iteration of a forall and outlive it. */
static bool refuse_shared(Stmt *loop, void *data) {
    Promoter *promoter = data;
    if (loop->kind != STMT_LOOP || (!loop->is_forall && loop->mode <= LOOP_UNROLLED)) return false;
    VarList outputs = block_outputs(promoter->context, loop->body);
    EACH (output, outputs)
        if (map_get(&promoter->promotions, *output) &&
            sharing_reduction(promoter->context, loop->body, *output) == OP_NONE)
            map_put(promoter->context->arena, &promoter->promotions, *output, NULL);
    return false;
}

static const Promotion *accepted(const Promoter *promoter, const Var *array) {
    const Promotion *promotion = map_get(&promoter->promotions, array);
    return promotion && !promotion->is_refused ? promotion : NULL;
}

static Expr *use_piece(Context *context, Expr *expr, void *promoter) {
    const Promotion *promotion = expr->op == OP_LOAD ? accepted(promoter, expr->var) : NULL;
    return promotion ? expr_var(context, promotion->pieces[first_element(context, expr)]->var) : expr;
}

static void declare_pieces(Context *context, Stmt *stmt, Block *out, void *promoter) {
    const Promotion *promotion = stmt->kind == STMT_DECLARE ? accepted(promoter, stmt->var) : NULL;
    stmt_rewrite_own_exprs(context, stmt, use_piece, promoter);
    if (!promotion) block_add(context, out, stmt);
    for (int64_t i = 0; promotion && i < promotion->size; i++) {
        const Piece *piece = promotion->pieces[i];
        if (piece && piece->first == i)
            block_add(context, out, stmt_declare(context, piece->var, expr_number(context, piece->var->type, 0)));
    }
}

void pass_promote_arrays(Context *context, Kernel *kernel, const Machine *machine) {
    (void)machine;
    Promoter promoter = {.context = context};
    block_visit(kernel->body, note_stmt, &promoter);
    if (!promoter.promotions.count) return;
    block_visit(kernel->body, refuse_shared, &promoter);
    expr_visit(kernel->result, note_access, &promoter);
    block_expand(context, &kernel->body, declare_pieces, &promoter);
    kernel->result = expr_rewrite(context, kernel->result, use_piece, &promoter);
}

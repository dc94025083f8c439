/* Lanes that stride through memory cost a load or a store each. Where neighbouring elements are wanted too, whole
 * pieces of rows are moved instead, and transposed in registers:
 *
 *     a[ramp(i, 1), j], a[ramp(i, 1), j + 1], ...   =>   a[i, j..j + 4], a[i + 1, j..j + 4], ... and shuffles
 *
 * A piece is 16 bytes, within which every ISA shuffles cheaply. Whole records of 2, 3 or 4 elements are taken
 * apart, or put together, in the same way. A loop that touches nothing but such records does not care which lane gets
 * which record, so it moves whole vectors, and no element leaves its piece. */
#include "passes/passes.h"

#include "ir/linear.h"
#include "ir/walk.h"

enum { PIECE_BYTES = 16, LONGEST_RECORD = 4, LONGEST_RUN = 2048 };

/* A strided access; those of one family differ only in `position`. */
typedef struct {
    Stmt *stmt;
    Expr *place, *base, *stride;
    int at; /* its statement in the run */
    int64_t position;
    bool is_done;
} Member;

typedef LIST(Member) Family;

typedef struct {
    Context *context;
    Block run;     /* statements with no control flow */
    Block *before; /* for each of them, what is to stand before it */
    const Machine *machine;
    bool may_permute;
    int undone; /* vector accesses that are not part of a group */
} Run;

static int fast_dimension(const Var *array) {
    return array->is_column_major ? 0 : array->rank - 1;
}

/* `lanes` neighbouring elements, from `skip` past the element of one lane of `place`. */
static Expr *row_of(Context *context, const Expr *place, int lane, int skip, int lanes) {
    Expr *subscripts[MAX_RANK];
    for (int d = 0; d < place->count; d++)
        subscripts[d] = linear_tidy(context, expr_slice(context, place->args[d], lane, 1));
    Expr **fast = &subscripts[fast_dimension(place->var)];
    *fast = expr_ramp(context, linear_tidy(context, expr_plus(context, *fast, skip)), expr_index(context, 1), lanes);
    return expr_load(context, place->var, subscripts, NULL);
}

/* A perfect shuffle, within each piece, of the same piece of `count` vectors. Doing it once for each halving of `count`
 * puts fields into records, and once for each halving of `piece` takes them out. */
static void shuffle_pieces(Context *context, Expr **vectors, int count, int piece, int spread, const char *name,
                           Block *out) {
    int lanes = vectors[0]->type.lanes, picks[2][MAX_LANES];
    for (int lane = 0; lane < lanes; lane++)
        for (int half = 0; half < 2; half++)
            picks[half][lane] = lane / piece * piece + half * piece / 2 + lane % piece / 2 + lane % 2 * lanes;
    for (int round = 1; round < spread; round *= 2) {
        Expr *mixed[PIECE_BYTES];
        for (int i = 0; i < count; i++)
            mixed[i] =
                block_let(context, out, name,
                          expr_shuffle(context, vectors[i / 2], vectors[i / 2 + count / 2], picks[i % 2], lanes));
        for (int i = 0; i < count; i++) vectors[i] = mixed[i];
    }
}

/* How the elements of a group lie in memory: `count` neighbours for each lane. In records, the neighbours of one lane
 * run on into those of the next. */
typedef struct {
    Expr *place; /* the first of the group */
    int count;
    int piece; /* the lanes in one */
    bool is_record;
    bool is_permuted; /* the lanes take the records in the order in which whole vectors bring them */
} Layout;

/* Piece `which` of those that go with the lanes from `lane` on. */
static Expr *piece_of(Context *context, const Layout *layout, int lane, int which) {
    if (layout->is_record) return row_of(context, layout->place, lane, which * layout->piece, layout->piece);
    return row_of(context, layout->place, lane + which, 0, layout->piece);
}

static Expr *whole_vector(Context *context, const Layout *layout, int which) {
    int lanes = layout->place->type.lanes;
    return row_of(context, layout->place, 0, which * lanes, lanes);
}

static Expr *gather_pieces(Context *context, const Layout *layout, int which, int lane, int lanes) {
    if (layout->is_permuted) return whole_vector(context, layout, which);
    if (lanes == layout->piece) return piece_of(context, layout, lane, which);
    return expr_binary(context, OP_CONCAT, gather_pieces(context, layout, which, lane, lanes / 2),
                       gather_pieces(context, layout, which, lane + lanes / 2, lanes / 2));
}

/* Takes fields out of records, or puts them in, within each piece. */
static void rearrange_records(Context *context, const Layout *layout, Expr **vectors, bool to_fields, const char *name,
                              Block *out) {
    int lanes = vectors[0]->type.lanes, count = layout->count, piece = layout->piece, picks[MAX_LANES];
    Expr *results[LONGEST_RECORD];
    for (int which = 0; which < count; which++) {
        results[which] = vectors[0];
        for (int source = 1; source < count; source++) {
            for (int lane = 0; lane < lanes; lane++) {
                int element = to_fields ? lane % piece * count + which : which * piece + lane % piece;
                int from = to_fields ? element / piece : element % count,
                    at = lane - lane % piece + (to_fields ? element % piece : element / count);
                picks[lane] = from == source ? lanes + at : source == 1 ? at : lane;
            }
            results[which] =
                block_let(context, out, name, expr_shuffle(context, results[which], vectors[source], picks, lanes));
        }
    }
    for (int which = 0; which < count; which++) vectors[which] = results[which];
}

static void rearrange(Context *context, const Layout *layout, Expr **vectors, bool is_load, Block *out) {
    const char *name = arena_printf(context->arena, "%s_mixed", layout->place->var->name);
    if (layout->count == layout->piece || (layout->count == 4 && scalar_bytes(layout->place->type.scalar) < 4))
        shuffle_pieces(context, vectors, layout->count, layout->piece, is_load ? layout->piece : layout->count, name,
                       out);
    else
        rearrange_records(context, layout, vectors, is_load, name, out);
}

typedef struct {
    Expr *place, *value;
} Replacement;

static Expr *use_column(Context *context, Expr *expr, void *data) {
    const Replacement *replacement = data;
    (void)context;
    return expr_equal(expr, replacement->place) ? replacement->value : expr;
}

static void transpose_loads(Run *run, Family family, Member **group, const Layout *layout) {
    Context *context = run->context;
    int count = layout->count;
    int64_t first = group[0]->position;
    int at = run->run.count;
    for (int i = 0; i < count; i++) at = group[i]->at < at ? group[i]->at : at;
    Expr *vectors[PIECE_BYTES], *place = group[0]->place;
    const char *name = arena_printf(context->arena, "%s_row", place->var->name);
    for (int i = 0; i < count; i++)
        vectors[i] =
            block_let(context, &run->before[at], name, gather_pieces(context, layout, i, 0, place->type.lanes));
    rearrange(context, layout, vectors, true, &run->before[at]);
    EACH (member, family) {
        if (member->is_done || member->position < first || member->position >= first + count) continue;
        Expr *target = member->stmt->target;
        stmt_rewrite_own_exprs(context, member->stmt, use_column,
                               &(Replacement){member->place, vectors[member->position - first]});
        if (target && expr_equal(target, member->place)) member->stmt->target = target;
        member->is_done = true;
        run->undone--;
    }
}

/* Each store becomes a let, and all of them happen after the last. */
static void transpose_stores(Run *run, Member **group, const Layout *layout) {
    Context *context = run->context;
    Expr *vectors[PIECE_BYTES], *place = group[0]->place;
    int at = 0, count = layout->count;
    for (int i = 0; i < count; i++) {
        Var *held = var_new(context, VAR_LET, arena_printf(context->arena, "%s_new", place->var->name), place->type);
        *group[i]->stmt = *stmt_declare(context, held, group[i]->stmt->value);
        vectors[i] = expr_var(context, held);
        at = group[i]->at > at ? group[i]->at : at;
        group[i]->is_done = true;
    }
    Block *out = &run->before[at + 1];
    rearrange(context, layout, vectors, false, out);
    run->undone -= count;
    for (int i = 0; layout->is_permuted && i < count; i++)
        block_add(context, out, stmt_assign(context, whole_vector(context, layout, i), vectors[i]));
    for (int lane = 0; !layout->is_permuted && lane < place->type.lanes; lane += layout->piece)
        for (int i = 0; i < count; i++)
            block_add(context, out,
                      stmt_assign(context, piece_of(context, layout, lane, i),
                                  expr_slice(context, vectors[i], lane, layout->piece)));
}

static bool is_lazy(Expr *expr, void *place) {
    return (expr->op == OP_CHOOSE || expr->op == OP_AND_THEN || expr->op == OP_OR_ELSE) &&
           expr_uses(expr, ((Expr *)place)->var);
}

static bool describe(const Run *run, const Access *access, int at, Member *member) {
    Context *context = run->context;
    Expr *place = access->place;
    if (place->type.lanes == 1 || place->mask ||
        (access->is_write && (access->stmt->update != OP_NONE || access->stmt->is_streaming)))
        return false;
    Expr *offset = var_offset(context, place->var, place->args);
    if (offset->op != OP_RAMP || expr_is_number(offset->args[1], 1) || expr_is_number(offset->args[1], -1))
        return false;
    if (expr_may_fault(offset) || block_affects(run->run, offset) || stmt_visit_own_exprs(access->stmt, is_lazy, place))
        return false;
    *member = (Member){access->stmt, place, offset->args[0], linear_tidy(context, offset->args[1]), at, 0, false};
    return true;
}

/* At most `spare` of the group may be done already. */
static bool find_group(Family family, int64_t first, int count, int spare, Member **group) {
    for (int i = 0; i < count; i++) {
        group[i] = NULL;
        EACH (member, family)
            if (!group[i] && member->position == first + i) group[i] = member;
        if (!group[i] || (spare -= group[i]->is_done) < 0) return false;
    }
    return true;
}

static void transpose_family(Run *run, Family family, bool is_write) {
    const Member *leader = &family.items[0];
    Layout layout = {.piece = PIECE_BYTES / scalar_bytes(leader->place->type.scalar)};
    int64_t stride, lowest = 0, highest = 0;
    if (leader->place->type.lanes < layout.piece) return;
    layout.is_record = expr_is_integer(leader->stride, &stride) && stride >= 2 && stride <= LONGEST_RECORD;
    /* The ISA tables pick narrow fields out of short records better than shuffles in general do. */
    if (layout.is_record && !is_write && layout.piece > LONGEST_RECORD && stride < LONGEST_RECORD) return;
    layout.count = layout.is_record ? (int)stride : layout.piece;
    layout.is_permuted = run->may_permute;
    /* Machines with mask registers shuffle as cheaply across a whole register. */
    int element_bytes = scalar_bytes(leader->place->type.scalar), whole = run->machine->vector_bytes / element_bytes;
    if (layout.is_record && !layout.is_permuted && run->machine->has_mask_registers && element_bytes >= 4)
        layout.piece = whole < leader->place->type.lanes ? whole : leader->place->type.lanes;
    EACH (member, family) {
        lowest = member->position < lowest ? member->position : lowest;
        highest = member->position > highest ? member->position : highest;
    }
    for (int64_t first = lowest; first <= highest && highest - lowest < LONGEST_RUN; first++) {
        Member *group[PIECE_BYTES] = {0};
        /* The last loads of a longer record overlap those before them. */
        bool may_overlap = !is_write && !layout.is_record && first + layout.count - 1 == highest;
        if (!find_group(family, first, layout.count, may_overlap ? layout.count / 2 : 0, group)) continue;
        layout.place = group[0]->place;
        if (is_write)
            transpose_stores(run, group, &layout);
        else
            transpose_loads(run, family, group, &layout);
    }
}

static bool joins(Context *context, Family *family, Member member) {
    const Member *leader = &family->items[0];
    if (!type_equal(leader->place->type, member.place->type) || !expr_equal(leader->stride, member.stride) ||
        !linear_difference(context, member.base, leader->base, &member.position))
        return false;
    PUSH(context->arena, *family, member);
    return true;
}

static bool has_twins(Family family) {
    EACH (member, family)
        for (const Member *earlier = family.items; earlier < member; earlier++)
            if (earlier->position == member->position) return true;
    return false;
}

typedef LIST(Family) FamilyList;

/* Adds it to the first family from `first` on that will have it, or to a new one. */
static void place_member(Context *context, FamilyList *families, int first, Member member) {
    for (int k = first; k < families->count; k++)
        if (joins(context, &families->items[k], member)) return;
    PUSH(context->arena, *families, (Family){0});
    PUSH(context->arena, LAST(*families), member);
}

/* Whether it reads another field of the records than any of the stores writes. */
static bool misses_stores(Context *context, const Member *load, FamilyList stores) {
    int64_t stride, gap;
    EACH (family, stores)
        EACH (store, *family)
            if (!expr_is_integer(load->stride, &stride) || stride < 2 || !expr_equal(load->stride, store->stride) ||
                !linear_difference(context, load->base, store->base, &gap) || gap % stride == 0)
                return false;
    return true;
}

/* Loads move up and stores move down. So no load may follow a store to its element, and the stores of a family must
 * each have an element of their own, with no store of another family between them. */
static void transpose_array(Run *run, const Var *array) {
    Context *context = run->context;
    bool is_written = block_writes(run->run, array);
    FamilyList loads = {0}, stores = {0};
    for (int at = 0; at < run->run.count; at++) {
        AccessList accesses = block_accesses(context, block_of(context, run->run.items[at]), array);
        EACH (access, accesses) {
            Member member;
            bool is_strided = describe(run, access, at, &member);
            if (is_written && (!is_strided || !(access->is_write || misses_stores(context, &member, stores)))) return;
            if (access->is_write)
                place_member(context, &stores, stores.count ? stores.count - 1 : 0, member);
            else if (is_strided)
                place_member(context, &loads, 0, member);
        }
    }
    EACH (family, stores)
        if (!has_twins(*family)) transpose_family(run, *family, true);
    EACH (family, loads) transpose_family(run, *family, false);
}

/* An update of a field is a load and a store, each of which can join those of the other fields. */
static bool open_update(Stmt *stmt, void *context) {
    Expr *place = stmt->target;
    if (stmt->update == OP_NONE || place->op != OP_LOAD || place->type.lanes == 1 || place->mask || stmt->is_atomic ||
        stmt->is_wrapping)
        return false;
    Expr *offset = var_offset(context, place->var, place->args);
    int64_t stride;
    if (offset->op != OP_RAMP || !expr_is_integer(offset->args[1], &stride) || stride < 2 || stride > LONGEST_RECORD)
        return false;
    stmt->value = expr_binary(context, stmt->update, place, stmt->value);
    stmt->update = OP_NONE;
    return false;
}

/* A run that writes half of each record and reads the rest does better to write it all back. */
static void complete_record(Context *context, Block *block, const Var *array) {
    Run run = {.context = context, .run = *block};
    AccessList accesses = block_accesses(context, *block, array);
    Family family = {0};
    int64_t stride, lowest = 0;
    EACH (access, accesses) {
        Member member;
        if (!describe(&run, access, 0, &member) || (family.count && !joins(context, &family, member))) return;
        if (!family.count) PUSH(context->arena, family, member);
        lowest = LAST(family).position < lowest ? LAST(family).position : lowest;
    }
    if (!expr_is_integer(family.items[0].stride, &stride) || stride != LONGEST_RECORD) return;
    Expr *unwritten[LONGEST_RECORD] = {0};
    int reads = 0, writes = 0;
    EACH (member, family) {
        int64_t field = member->position - lowest;
        if (field >= stride) return;
        *(accesses.items[member - family.items].is_write ? &writes : &reads) |= 1 << field;
        unwritten[field] = member->place;
    }
    if ((reads | writes) != (1 << stride) - 1 || 2 * __builtin_popcount(writes) < stride) return;
    for (int field = 0; field < stride; field++)
        if (!(writes >> field & 1)) block_add(context, block, stmt_assign(context, unwritten[field], unwritten[field]));
}

static bool is_simple(const Stmt *stmt) {
    return stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EFFECT ||
           (stmt->kind == STMT_DECLARE && !stmt->var->is_array);
}

static bool names_index(const Stmt *stmt) {
    return stmt->kind == STMT_DECLARE && type_equal(stmt->var->type, TYPE_INDEX) && !expr_has_op(stmt->value, OP_LOAD);
}

/* Gives whether every vector access has become part of a group. */
static bool transpose_run(Context *context, const Machine *machine, Block statements, bool may_permute, Block *out) {
    /* Subscripts may use the indices that are named first. */
    for (; statements.count && names_index(statements.items[0]); statements.count--)
        block_add(context, out, *statements.items++);
    Run run = {context, statements, NEW_ARRAY(context->arena, Block, statements.count + 1), machine, may_permute, 0};
    AccessList accesses = statements.count <= LONGEST_RUN ? block_accesses(context, statements, NULL) : (AccessList){0};
    VarList arrays = {0};
    EACH (access, accesses) {
        const Expr *place = access->place;
        if (place->type.lanes == 1) continue;
        run.undone++;
        for (int d = 0; d < place->count; d++) {
            const Expr *subscript = place->args[d];
            if (subscript->op == OP_RAMP && (d != fast_dimension(place->var) || !expr_is_number(subscript->args[1], 1)))
                vars_add(context, &arrays, place->var);
        }
    }
    EACH (array, arrays) transpose_array(&run, *array);
    for (int at = 0; at <= statements.count; at++) {
        block_add_all(context, out, run.before[at]);
        if (at < statements.count) block_add(context, out, statements.items[at]);
    }
    return run.undone == 0;
}

/* The first vector access of a block, to which all others must be alike. */
typedef struct {
    Context *context;
    Block block;
    Expr *place, *stride;
} Likeness;

static bool is_like_first_record(Likeness *like, Expr *place) {
    Expr *offset = var_offset(like->context, place->var, place->args);
    int64_t stride;
    if (offset->op != OP_RAMP || !expr_is_integer(offset->args[1], &stride) || stride < 2 || stride > LONGEST_RECORD ||
        PIECE_BYTES % (stride * scalar_bytes(place->type.scalar)) != 0)
        return false;
    if (!like->place) like->place = place, like->stride = offset->args[1];
    return type_bytes(place->type) == type_bytes(like->place->type) && place->type.lanes == like->place->type.lanes &&
           expr_equal(offset->args[1], like->stride);
}

static bool ignores_lane_order(Likeness *like, Expr *expr) {
    if (!expr) return true;
    if (expr->type.lanes > 1 && expr->op == OP_LOAD) return is_like_first_record(like, expr);
    if (expr->type.lanes > 1 && expr->op == OP_VAR)
        return expr->var->is_total || block_declares(like->block, expr->var);
    for (int k = 0; k < expr->count; k++) {
        bool reads_lanes = expr->args[k]->type.lanes > 1;
        if ((reads_lanes && !op_is_lanewise(expr->op)) || !ignores_lane_order(like, expr->args[k])) return false;
    }
    return expr->type.lanes == 1 || expr->op == OP_BROADCAST || op_is_lanewise(expr->op);
}

/* A block keeps its variables to itself, so it can be tried on a copy. */
static bool transpose_in_any_order(Context *context, const Machine *machine, Block block, Block *out) {
    Likeness like = {context, block, NULL, NULL};
    EACH (stmt, block)
        if (!is_simple(*stmt) || block.count > LONGEST_RUN || !ignores_lane_order(&like, (*stmt)->target) ||
            !ignores_lane_order(&like, (*stmt)->value))
            return false;
    Block permuted = {0};
    if (!like.place || !transpose_run(context, machine, block_copy(context, block, NULL), true, &permuted))
        return false;
    *out = permuted;
    return true;
}

static bool complete_records(Stmt *loop, void *context) {
    EACH (stmt, loop->body)
        if (!is_simple(*stmt)) return false;
    VarList outputs = loop->kind == STMT_LOOP ? block_outputs(context, loop->body) : (VarList){0};
    EACH (output, outputs)
        if ((*output)->is_array) complete_record(context, &loop->body, *output);
    return false;
}

static Block transpose_block(Context *context, const Machine *machine, Block block) {
    Block out = {0};
    for (int first = 0, end = 0; first < block.count; first = ++end) {
        while (end < block.count && is_simple(block.items[end])) end++;
        transpose_run(context, machine, (Block){block.items + first, end - first, 0}, false, &out);
        if (end == block.count) break;
        Stmt *stmt = block.items[end];
        if (!transpose_in_any_order(context, machine, stmt->body, &stmt->body))
            stmt->body = transpose_block(context, machine, stmt->body);
        stmt->otherwise = transpose_block(context, machine, stmt->otherwise);
        block_add(context, &out, stmt);
    }
    return out;
}

void pass_transpose(Context *context, Kernel *kernel, const Machine *machine) {
    if (!machine->vector_bytes || !machine->isa) return;
    block_visit(kernel->body, open_update, context);
    block_visit(kernel->body, complete_records, context);
    kernel->body = transpose_block(context, machine, kernel->body);
}

/* The variables that hold values of any type. A vector in an array is one more dimension. A local struct is a variable
 * for each field, and so is an array of them. In a parameter, the fields are one more dimension. */
#include "front/checker.h"

#include "ir/linear.h"

/* An array with the dimensions of `type`, and one of `inner` elements that varies fastest unless that is 0. */
static View *new_view(Checker *checker, const char *name, Location location, VarKind kind, const DataType *type,
                      int inner) {
    Context *context = checker->context;
    int rank = type->rank + (inner > 0), first = inner > 0 && type->is_column_major;
    View view = {var_new(context, kind, name, type_of(type->type.scalar, 1)),
                 NEW_ARRAY(checker->arena, Expr *, rank),
                 type->rank,
                 NEW_ARRAY(checker->arena, Axis, MAX_RANK),
                 type->type.lanes,
                 .lane_dimension = first ? 0 : rank - 1};
    Expr *lowers[MAX_RANK], *extents[MAX_RANK];
    for (int d = 0; d < rank; d++) {
        lowers[d] = view.origin[d] = expr_index(context, 0);
        extents[d] = expr_index(context, inner);
    }
    for (int d = 0; d < type->rank; d++) {
        view.axes[d] = (Axis){first + d, 1, type->lowers[d], type->extents[d], false};
        lowers[first + d] = type->lowers[d];
        extents[first + d] = type->extents[d];
    }
    view.var->location = location;
    view.var->is_column_major = type->is_column_major;
    view.var->leading = type->leading;
    view.var->alignment = type->alignment;
    view.var->is_texture = type->is_texture;
    view.var->storage = type->storage;
    var_shape(context, view.var, rank, lowers, extents);
    return arena_copy(checker->arena, &view, sizeof view);
}

static const Operand *new_array(Checker *checker, const char *name, Location location, VarKind kind,
                                const DataType *type, Var **var) {
    View *view = new_view(checker, name, location, kind, type, type->type.lanes > 1 ? type->type.lanes : 0);
    *var = view->var;
    return array_of_view(checker, view, type->storage, location, NULL);
}

/* A parameter that holds structs, and the path within one of them to a field. */
typedef struct {
    const DataType *type;
    const View *whole;
    int64_t offset; /* in bytes, of the element whose every index is 0 */
    int rank;
    Axis axes[MAX_RANK]; /* of the arrays on the way, with scales in bytes */
} Layout;

static View *field_view(Checker *checker, const Layout *layout, Scalar scalar) {
    Var *whole = layout->whole->var;
    if (!layout->type->structure->record.is_mixed) return array_copy_view(checker, layout->whole);
    DataType type = *layout->type;
    type.type = type_of(scalar, 1);
    View *view = new_view(checker, whole->name, whole->location, whole->kind, &type,
                          type.structure->bytes / scalar_bytes(scalar));
    map_put(checker->arena, &checker->wholes, view->var, whole);
    return view;
}

static const Operand *lay_out_value(Checker *checker, const Layout *layout, const DataType *type) {
    int bytes = scalar_bytes(type->type.scalar);
    View *view = field_view(checker, layout, type->type.scalar);
    view->lanes = type->type.lanes;
    view->origin[view->lane_dimension] = expr_index(checker->context, layout->offset / bytes);
    view->axes = NEW_ARRAY(checker->arena, Axis, view->rank + layout->rank);
    for (int d = 0; d < view->rank; d++) view->axes[d] = layout->whole->axes[d];
    for (const Axis *axis = layout->axes; axis < layout->axes + layout->rank; axis++)
        view->axes[view->rank++] = (Axis){view->lane_dimension, axis->scale / bytes, axis->lower, axis->extent, true};
    return array_of_view(checker, view, type->storage, view->var->location, NULL);
}

static const Operand *lay_out_struct(Checker *checker, const Layout *layout, const Structure *structure) {
    Location location = layout->whole->var->location;
    Operand operand = {OPERAND_STRUCT, .location = location, .structure = structure,
                       .rank = layout->type->rank + layout->rank};
    operand.fields = NEW_ARRAY(checker->arena, const Operand *, structure->fields.count);
    for (int i = 0; i < structure->fields.count; i++) {
        const DataType *type = structure->fields.items[i].type;
        if (!checker_spend(checker, location) || !type_check_rank(checker, operand.rank + type->rank, location))
            return NULL;
        Layout inner = *layout;
        inner.offset += structure->fields.items[i].offset;
        int64_t scale = type_element_count(type) * type_element_bytes(type);
        for (int d = 0; d < type->rank; d++) {
            scale /= type->extents[d]->value.i;
            inner.axes[inner.rank++] = (Axis){0, scale, type->lowers[d], type->extents[d], true};
            inner.offset -= scale * type->lowers[d]->value.i;
        }
        operand.fields[i] =
            type->structure ? lay_out_struct(checker, &inner, type->structure) : lay_out_value(checker, &inner, type);
        if (!operand.fields[i]) return NULL;
    }
    return operand_new(checker, operand);
}

const Operand *storage_parameter(Checker *checker, const Node *parameter, const DataType *type, Var **var) {
    if (!type->structure) return new_array(checker, parameter->text, parameter->location, parameter->mode, type, var);
    DataType units = *type;
    units.type = type_of(type->structure->unit, 1);
    const View *whole = new_view(checker, parameter->text, parameter->location, parameter->mode, &units,
                                 type->structure->bytes / type_bytes(units.type));
    *var = whole->var;
    whole->var->record = &type->structure->record;
    return lay_out_struct(checker, &(Layout){.type = type, .whole = whole}, type->structure);
}

typedef struct {
    const char *name;
    Location location;
    VarKind kind;
} Declaration;

static const Operand *declare(Checker *checker, Declaration what, const DataType *type, const Operand *value);

static const Operand *declare_fields(Checker *checker, Declaration what, const DataType *type, const Operand *value) {
    const Structure *structure = type->structure;
    const Operand **fields = NEW_ARRAY(checker->arena, const Operand *, structure->fields.count);
    for (int i = 0; i < structure->fields.count; i++) {
        const StructureField *field = &structure->fields.items[i];
        Declaration part = {arena_printf(checker->arena, "%.*s_%s", MAX_NAME_LENGTH, what.name, field->name),
                            what.location, what.kind};
        const DataType *whole =
            checker_spend(checker, what.location) ? type_nested(checker, type, field->type, what.location) : NULL;
        fields[i] = whole ? declare(checker, part, whole, value ? value->fields[i] : NULL) : NULL;
        if (!fields[i]) return NULL;
    }
    return operand_new(checker, (Operand){OPERAND_STRUCT, .location = what.location, .structure = structure,
                                          .fields = fields, .rank = type->rank});
}

static const Operand *declare_array(Checker *checker, Declaration what, const DataType *type) {
    Var *var;
    const Operand *array =
        new_array(checker, what.name, what.location, what.kind == VAR_TABLE ? VAR_TABLE : VAR_LOCAL, type, &var);
    if (what.kind == VAR_TABLE) {
        var->table = NEW_ARRAY(checker->arena, Value, type_element_count(type) * type->type.lanes);
        return array;
    }
    Stmt *stmt = stmt_declare(checker->context, var, NULL);
    stmt->is_zeroed = what.kind == VAR_LOCAL;
    checker_emit(checker, stmt);
    return array;
}

static const Operand *declare_value(Checker *checker, Declaration what, const DataType *type, const Operand *value) {
    Expr *expr = value ? value->expr : expr_number(checker->context, type->type, 0);
    bool may_change = checker->at.changing.count && expr_can_change(expr);
    if (what.kind == VAR_LOCAL) {
        expr = block_var(checker->context, checker->at.block, what.name, expr);
        expr->var->location = LAST(*checker->at.block)->location = what.location;
    } else if (what.kind == VAR_LET || !expr_is_simple(expr) || may_change) {
        expr = checker_let(checker, what.name, what.location, expr);
    }
    return operand_new(checker, (Operand){OPERAND_VALUE, type->storage, what.location, .expr = expr});
}

static const Operand *declare(Checker *checker, Declaration what, const DataType *type, const Operand *value) {
    if (!type->rank) return (type->structure ? declare_fields : declare_value)(checker, what, type, value);
    if (value && what.kind != VAR_LOCAL && value->kind == OPERAND_LIST && value->list->is_constant) return value;
    if (value) what.kind = VAR_LET;
    const Operand *array =
        type->structure ? declare_fields(checker, what, type, NULL) : declare_array(checker, what, type);
    if (array && value) assignment_emit(checker, array, value, false, what.location);
    return array;
}

/* Whether the checks on entry already rule out a negative value. */
static bool is_never_negative(Checker *checker, Expr *extent) {
    Context *context = checker->context;
    if (checker_has_entry_check(checker, expr_binary(context, OP_GE, extent, expr_index(context, 0)))) return true;
    if (extent->op != OP_ADD && extent->op != OP_MUL && extent->op != OP_DIV && extent->op != OP_MIN) return false;
    return is_never_negative(checker, extent->args[0]) && is_never_negative(checker, extent->args[1]);
}

/* The shape is fixed as the array is declared. A negative extent gives an empty array, as it gives an empty loop. */
static const DataType *with_fixed_shape(Checker *checker, const DataType *type) {
    Context *context = checker->context;
    DataType *fixed = arena_copy(checker->arena, type, sizeof *type);
    fixed->lowers = NEW_ARRAY(checker->arena, Expr *, type->rank);
    fixed->extents = NEW_ARRAY(checker->arena, Expr *, type->rank);
    for (int d = 0; d < type->rank; d++) {
        fixed->lowers[d] = checker_pin(checker, "lower", type->lowers[d]);
        fixed->extents[d] = checker_pin(checker, "extent", type->extents[d]);
        if (!is_never_negative(checker, fixed->extents[d]))
            fixed->extents[d] = expr_binary(context, OP_MAX, fixed->extents[d], expr_index(context, 0));
    }
    return fixed;
}

const Operand *storage_declare(Checker *checker, const char *name, Location location, VarKind kind,
                               const DataType *type, const Operand *value) {
    return declare(checker, (Declaration){name, location, kind}, type->rank ? with_fixed_shape(checker, type) : type,
                   value);
}

static void fill_table(Context *context, const Copy *copy) {
    const Expr *load = copy->place->expr;
    for (int lane = 0; lane < load->type.lanes; lane++) {
        int64_t offset = 0;
        for (int d = 0; d < load->count; d++) {
            const Dimension *dimension = &load->var->dimensions[d];
            offset += (expr_slice(context, load->args[d], lane, 1)->value.i - dimension->lower->value.i) *
                      dimension->stride->value.i;
        }
        ((Value *)load->var->table)[offset] = expr_slice(context, copy->value, lane, 1)->value;
    }
}

const Operand *storage_table(Checker *checker, const char *name, const DataType *type, const Operand *list) {
    const Operand *table = declare(checker, (Declaration){name, list->location, VAR_TABLE}, type, NULL);
    Copies copies = {0};
    if (!table || !storage_pair(checker, table, list, &copies)) return NULL;
    EACH (copy, copies) fill_table(checker->context, copy);
    return table;
}

bool storage_pair(Checker *checker, const Operand *place, const Operand *value, Copies *copies) {
    if (!place || !value || !checker_spend(checker, place->location)) return false;
    if (place->kind == OPERAND_VALUE) {
        PUSH(checker->arena, *copies, {place, value->expr});
        return true;
    }
    if (!operand_is_array(place)) {
        for (int i = 0; i < place->structure->fields.count; i++)
            if (!storage_pair(checker, place->fields[i], value->fields[i], copies)) return false;
        return true;
    }
    Operands items;
    if (!list_items(checker, value, &items)) return false;
    int64_t lower = operand_type(checker, place)->lowers[0]->value.i;
    for (int i = 0; i < items.count; i++)
        if (!storage_pair(checker, array_element(checker, place, lower + i), items.items[i], copies)) return false;
    return true;
}

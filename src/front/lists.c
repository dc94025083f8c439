/* Lists in brackets. A constant one becomes a table only when something needs it in memory. */
#include "front/checker.h"

#include "ir/linear.h"

static bool is_untyped(const Operand *item) {
    return item->kind == OPERAND_LIST ? item->list->is_untyped : item->kind == OPERAND_NUMBER;
}

static const Operand *list_of(Checker *checker, Operands items, const DataType *type, Location location) {
    List *list = NEW(checker->arena, List);
    *list = (List){items, type, .is_untyped = true, .is_constant = true, .name = "table"};
    EACH (item, items) {
        const Operand *constant = operand_constant(checker, *item);
        list->is_untyped &= is_untyped(*item);
        list->is_constant &= constant != NULL;
        if (constant) *item = constant;
    }
    return operand_new(checker, (Operand){OPERAND_LIST, .location = location, .list = list});
}

/* The item whose type the others take: one that has a type, or else a float. */
static const Operand *leading_item(Checker *checker, Operands items) {
    const Operand *leader = items.items[0];
    EACH (item, items) {
        if (!is_untyped(*item)) return *item;
        if ((*item)->kind == OPERAND_LIST ? scalar_is_float(operand_type(checker, *item)->type.scalar)
                                          : untyped_is_float(*item))
            leader = *item;
    }
    return leader;
}

static bool check_item(Checker *checker, const Operand **item) {
    if (*item && (*item)->kind != OPERAND_LIST && (*item)->kind != OPERAND_STRUCT)
        *item = convert_to_value(checker, *item);
    return *item;
}

const Operand *list_new(Checker *checker, Operands items, Location location) {
    if (!items.count) return checker_error(checker, location, "a list needs at least one element");
    EACH (item, items)
        if (!check_item(checker, item)) return NULL;
    Expr *lower = expr_index(checker->context, 0), *extent = expr_index(checker->context, items.count);
    const DataType *inner = operand_type(checker, leading_item(checker, items));
    const DataType *type =
        type_nested(checker, &(DataType){.rank = 1, .lowers = &lower, .extents = &extent}, inner, location);
    if (!type) return NULL;
    if (type_element_count(type) > MAX_TABLE_ELEMENTS)
        return checker_refuse_limit(checker, location, "elements in one table", MAX_TABLE_ELEMENTS);
    const Operand *list = list_of(checker, items, type, location);
    if (!list->list->is_untyped) return list_convert(checker, list, type);
    EACH (item, items) {
        const DataType *own = operand_type(checker, *item);
        if (own->rank != inner->rank || type_element_count(own) != type_element_count(inner))
            return checker_error(checker, (*item)->location, "the rows of a list must have the same length");
    }
    return list;
}

bool list_items(Checker *checker, const Operand *array, Operands *items) {
    if (array->kind == OPERAND_LIST) {
        *items = array->list->items;
        return true;
    }
    const DataType *type = operand_type(checker, array);
    int64_t count = type_element_count(type);
    if (count <= 0 || count > MAX_STRUCT_VALUES) {
        checker_error(checker, array->location,
                      "only an array of constant size, up to %d elements, can be copied whole", MAX_STRUCT_VALUES);
        checker_note(checker, array->location, "copy its elements in a forall");
        return false;
    }
    *items = (Operands){0};
    for (int64_t i = 0; i < type->extents[0]->value.i; i++) {
        PUSH(checker->arena, *items, array_element(checker, array, type->lowers[0]->value.i + i));
        if (!LAST(*items)) return false;
    }
    return true;
}

/* Cuts a flat list into the rows of `type`. */
static Operands as_rows(Checker *checker, Operands items, int row_count, Location location) {
    Operands rows = {0};
    int length = items.count / row_count;
    for (int row = 0; row < row_count; row++) {
        size_t bytes = (size_t)length * sizeof(Operand *);
        Operands part = {arena_copy(checker->arena, items.items + row * length, bytes), length, length};
        PUSH(checker->arena, rows, list_new(checker, part, location));
    }
    return rows;
}

const Operand *list_convert(Checker *checker, const Operand *array, const DataType *type) {
    Operands items, converted = {0};
    int64_t count = type_element_count(type);
    if (count < 0)
        return checker_error(checker, array->location,
                             "an array whose size is not constant cannot be given a value whole");
    if (!list_items(checker, array, &items)) return NULL;
    int64_t wanted = type->extents[0]->value.i;
    bool is_flat = type->rank > 1 && !operand_is_array(items.items[0]);
    if (items.count != (is_flat ? count : wanted))
        return checker_error(checker, array->location, "%s needs %lld elements, not %d", type_spelling(checker, type),
                             (long long)(is_flat ? count : wanted), items.count);
    if (is_flat) items = as_rows(checker, items, (int)wanted, array->location);
    const DataType *part = type_part(checker, type, 1);
    EACH (item, items) {
        PUSH(checker->arena, converted,
             checker_spend(checker, array->location) ? convert_implicitly(checker, *item, part) : NULL);
        if (!LAST(converted)) return NULL;
    }
    return list_of(checker, converted, type, array->location);
}

const Operand *list_as_array(Checker *checker, const Operand *operand, Scalar scalar) {
    List *list = operand->list;
    DataType *type = arena_copy(checker->arena, list->type, sizeof *type);
    if (list->is_untyped) type->type.scalar = scalar;
    if (!list->is_constant) return storage_declare(checker, "list", operand->location, VAR_LOCAL, type, operand);
    const Operand **table = &list->tables[type->type.scalar];
    if (!*table) {
        const Operand *typed = list->is_untyped ? list_convert(checker, operand, type) : operand;
        *table = typed ? storage_table(checker, list->name, type, typed) : NULL;
    }
    return operand_at(checker, *table, operand->location, operand->owner);
}

static const Operand *pick(Checker *checker, const Operand *list, Subscripts subscripts, Location location) {
    const Operand *item = list;
    EACH (subscript, subscripts) {
        if (item->kind != OPERAND_LIST) BUG("a list is ragged");
        const DataType *type = item->list->type;
        if (!array_check_bounds(checker, subscript, type->lowers[0], type->extents[0])) return NULL;
        item = item->list->items.items[subscript->start->value.i - type->lowers[0]->value.i];
    }
    /* One float makes the whole list a list of floats. */
    if (item->kind == OPERAND_NUMBER && scalar_is_float(list->list->type->type.scalar) && !item->number->is_float)
        return operator_apply(checker, OP_MUL, 2, (const Operand *[]){item, untyped_real(checker, 1, location)},
                              location);
    return operand_at(checker, item, location, list->owner);
}

const Operand *list_index(Checker *checker, const Operand *list, Subscripts subscripts, Location location) {
    const DataType *type = list->list->type;
    Pending load = {OP_LOAD, 1, scalar_is_float(type->type.scalar), .subscripts = subscripts};
    bool is_constant = true, is_row = subscripts.count < type->rank;
    int range_count = 0;
    EACH (subscript, subscripts) {
        int64_t length;
        is_constant &= subscript->start->op == OP_CONST && !subscript->end;
        if (subscript->start->type.lanes > 1) load.lanes = subscript->start->type.lanes;
        if (!subscript->end) continue;
        bool is_vector = linear_difference(checker->context, subscript->end, subscript->start, &length) && length > 1 &&
                         length <= MAX_USER_LANES;
        is_row |= !is_vector || ++range_count > 1;
        if (is_vector) load.lanes = (int)length;
    }
    if (is_constant) return pick(checker, list, subscripts, location);
    if (is_row || !list->list->is_untyped)
        return array_index(checker, list_as_array(checker, list, type->type.scalar), subscripts, location);
    PUSH(checker->arena, load.operands, list);
    return operand_at(checker, untyped_pending(checker, load, location), location, list->owner);
}

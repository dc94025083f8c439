/* Types as the source writes them. */
#include "front/checker.h"

#include "base/text.h"
#include "ir/dump.h"
#include "ir/linear.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Keeps every size in bytes within an i64. */
static const int64_t most_elements = INT64_C(1) << 48;

static const char *const storage_names[] = {NULL, "f16", "bf16"};

static const DataType *type_new(Checker *checker, DataType type) {
    return arena_copy(checker->arena, &type, sizeof type);
}

const DataType *type_plain(Checker *checker, Type type) {
    return type_new(checker, (DataType){.type = type});
}

const DataType *type_named(Checker *checker, const Node *name) {
    size_t length = strcspn(name->text, "x");
    const char *scalar = arena_strndup(checker->arena, name->text, length);
    DataType type = {.type = {SCALAR_U16, name->text[length] ? (int)strtol(name->text + length + 1, NULL, 10) : 1}};
    for (Scalar s = SCALAR_BOOL; s <= SCALAR_F64; s++)
        if (strcmp(scalar, scalar_name(s)) == 0) type.type.scalar = s;
    for (Storage s = STORAGE_F16; s <= STORAGE_BF16; s++)
        if (strcmp(scalar, storage_names[s]) == 0) type.storage = s;

    return type_new(checker, type);
}

Type type_computed(const DataType *type) {
    return type->storage ? type_of(SCALAR_F32, type->type.lanes) : type->type;
}

bool type_same_elements(const DataType *a, const DataType *b) {
    return a->structure == b->structure && a->storage == b->storage && type_equal(a->type, b->type);
}

int type_element_bytes(const DataType *type) {
    return type->structure ? type->structure->bytes : type_bytes(type->type);
}

/* The product of the constant extents, or a number over the limit. */
static int64_t constant_factor(const DataType *type) {
    int64_t count = 1, extent;
    for (int d = 0; d < type->rank; d++)
        if (expr_is_integer(type->extents[d], &extent) && extent > 0 && __builtin_mul_overflow(count, extent, &count))
            return INT64_MAX;
    return count;
}

int64_t type_element_count(const DataType *type) {
    bool is_empty = false;
    for (int d = 0; d < type->rank; d++) {
        int64_t extent;
        if (!expr_is_integer(type->extents[d], &extent) || !expr_is_integer(type->lowers[d], NULL)) return -1;
        is_empty |= extent <= 0;
    }
    return is_empty ? 0 : constant_factor(type);
}

const char *type_spelling(Checker *checker, const DataType *type) {
    Context *context = checker->context;
    Text text = {.arena = checker->arena};
    text_append(&text, type->structure ? type->structure->name
                       : type->storage ? storage_names[type->storage]
                                       : scalar_name(type->type.scalar));
    if (type->type.lanes > 1) text_printf(&text, "x%d", type->type.lanes);
    for (int d = 0; d < type->rank; d++) {
        text_append(&text, d ? ", " : "[");
        if (!expr_is_number(type->lowers[d], 0)) text_printf(&text, "%s..", dump_expr(context, type->lowers[d]));
        text_append(&text,
                    dump_expr(context, linear_tidy(context, expr_add(context, type->lowers[d], type->extents[d]))));
    }
    return arena_printf(checker->arena, "%s%s", text_string(&text), type->rank ? "]" : "");
}

bool type_check_lanes(Checker *checker, int64_t lanes, Location location) {
    if (lanes >= 2 && lanes <= MAX_USER_LANES && powerof2(lanes)) return true;
    return checker_error(checker, location, "a vector has 2, 4, 8, 16, 32 or 64 lanes, not %lld", (long long)lanes);
}

const DataType *type_part(Checker *checker, const DataType *type, int count) {
    DataType part = {type->type, type->storage, type->structure, .rank = type->rank - count};
    if (part.rank) {
        part.lowers = type->lowers + count;
        part.extents = type->extents + count;
    }
    return type_new(checker, part);
}

/* One more is needed for the lanes or the fields of an element. */
bool type_check_rank(Checker *checker, int rank, Location location) {
    return rank < MAX_RANK || checker_error(checker, location, "an array has at most %d dimensions", MAX_RANK - 1);
}

const DataType *type_nested(Checker *checker, const DataType *outer, const DataType *inner, Location location) {
    DataType type = *outer;
    type.type = inner->type;
    type.storage = inner->storage;
    type.structure = inner->structure;
    type.rank += inner->rank;
    if (!type_check_rank(checker, type.rank, location)) return NULL;
    type.lowers = NEW_ARRAY(checker->arena, Expr *, type.rank);
    type.extents = NEW_ARRAY(checker->arena, Expr *, type.rank);
    for (int d = 0; d < type.rank; d++) {
        type.lowers[d] = d < outer->rank ? outer->lowers[d] : inner->lowers[d - outer->rank];
        type.extents[d] = d < outer->rank ? outer->extents[d] : inner->extents[d - outer->rank];
    }
    if (constant_factor(&type) > most_elements)
        return checker_error(checker, location, "this array is larger than any memory");
    return type_new(checker, type);
}

/* Constants stay visible as such, even behind a `let`. */
static Expr *settled(Checker *checker, Expr *expr) {
    Expr *expanded = convert_to_wide(checker->context, checker_expand_lets(checker, expr));
    return expr_is_known_on_entry(expanded) ? expanded : convert_to_wide(checker->context, expr);
}

static bool check_dimension(Checker *checker, const Node *node, Expr **lower, Expr **extent) {
    Context *context = checker->context;
    Expr *end;
    *lower = expr_index(context, 0);
    if (node->kind != NODE_RANGE)
        end = convert_to_index(checker, check_value(checker, node), "an extent", false);
    else if (!check_range(checker, node, "a bound", lower, &end))
        return false;
    if (!end) return false;
    *lower = settled(checker, *lower);
    *extent = settled(checker, end);
    if (node->kind == NODE_RANGE)
        *extent = linear_tidy(context, expr_plus(context, expr_sub(context, *extent, *lower), node->op == OP_LE));
    *extent = expr_at(context, *extent, node->location);
    int64_t size, first;
    bool is_remote = expr_is_integer(*lower, &first) && (first > most_elements || first < -most_elements);
    if (is_remote) return checker_error(checker, node->location, "this array is larger than any memory");
    if (!expr_is_integer(*extent, &size) || size >= 0) return true;
    return checker_error(checker, node->location, "an extent cannot be negative, and this is %lld", (long long)size);
}

const DataType *type_array(Checker *checker, const DataType *element, const Node *dimensions) {
    DataType inner = {element->type, element->storage, element->structure, .rank = dimensions->items.count};
    inner.lowers = NEW_ARRAY(checker->arena, Expr *, inner.rank);
    inner.extents = NEW_ARRAY(checker->arena, Expr *, inner.rank);
    int local_uses = checker->local_uses;
    bool is_sound = true;
    for (int d = 0; d < inner.rank; d++)
        is_sound &= check_dimension(checker, dimensions->items.items[d], &inner.lowers[d], &inner.extents[d]);
    DataType outer = *element;
    outer.has_fixed_shape = checker->local_uses == local_uses && (!element->rank || element->has_fixed_shape);
    return is_sound ? type_nested(checker, &outer, &inner, dimensions->location) : NULL;
}

static bool apply_alignment(Checker *checker, DataType *type, const Node *value) {
    int64_t bytes;
    if (!convert_to_constant(checker, check_value(checker, value), "an alignment", &bytes)) return false;
    if (bytes < 1 || bytes > MAX_ALIGNMENT || !powerof2(bytes))
        return checker_error(checker, value->location, "an alignment is a power of two up to %d, not %lld",
                             MAX_ALIGNMENT, (long long)bytes);
    type->alignment = (int)bytes;
    return true;
}

static bool apply_stride(Checker *checker, DataType *type, const Node *attribute) {
    if (type->rank < 2 || type->structure || type->type.lanes > 1)
        return checker_error(checker, attribute->location,
                             "'stride' is for an array of scalars with two or more dimensions");
    Expr *leading = convert_to_index(checker, check_value(checker, attribute->value), "a stride", false);
    if (leading) type->leading = expr_at(checker->context, settled(checker, leading), attribute->location);
    return leading;
}

static bool apply_attribute(Checker *checker, DataType *type, const Node *attribute) {
    enum { COLMAJOR, TEXTURE, ALIGN, STRIDE };
    static const char *const names[] = {"colmajor", "texture", "align", "stride"};
    bool is_set[] = {type->is_column_major, type->is_texture, type->alignment, type->leading};
    Suggestion suggestion = {.wanted = attribute->text};
    for (int i = 0; i < COUNT_OF(names); i++) {
        suggestion_offer(&suggestion, names[i]);
        if (strcmp(attribute->text, names[i]) != 0) continue;
        if (is_set[i]) return checker_error(checker, attribute->location, "'%s' is given twice", names[i]);
        if ((i >= ALIGN) != (attribute->value != NULL))
            return checker_error(checker, attribute->location, "'%s' takes %s", names[i],
                                 i >= ALIGN ? "a value in parentheses" : "no value");
        if (i == ALIGN) return apply_alignment(checker, type, attribute->value);
        if (!type->rank) return checker_error(checker, attribute->location, "'%s' is only for arrays", names[i]);
        if (i == STRIDE) return apply_stride(checker, type, attribute);
        *(i == COLMAJOR ? &type->is_column_major : &type->is_texture) = true;
        return true;
    }
    checker_insist(checker, attribute->location,
                   "unknown attribute '%s'; there are colmajor, align(N), stride(ld) and texture", attribute->text);
    checker_suggest(checker, attribute->location, &suggestion);
    return false;
}

const DataType *type_check(Checker *checker, const Node *node) {
    const Operand *operand = check_operand(checker, node->kind == NODE_QUALIFIED ? node->left : node);
    if (!operand) return NULL;
    if (operand->kind != OPERAND_TYPE) return checker_error(checker, operand->location, "expected a type, not a value");
    if (node->kind != NODE_QUALIFIED) return operand->type;
    DataType type = *operand->type;
    EACH (attribute, node->items)
        if (!apply_attribute(checker, &type, *attribute)) return NULL;
    return type_new(checker, type);
}

static void describe_field(Checker *checker, Structure *structure, const char *name, const DataType *type) {
    const Structure *inner = type->structure;
    RecordField field = {name, type->type.scalar, .record = inner ? &inner->record : NULL, .storage = type->storage};
    for (int d = 0; d < type->rank; d++) PUSH(checker->arena, field.extents, type->extents[d]->value.i);
    if (type->type.lanes > 1) PUSH(checker->arena, field.extents, type->type.lanes);
    PUSH(checker->arena, structure->record.fields, field);
    Scalar unit = inner ? inner->unit : type->type.scalar, before = structure->unit ? structure->unit : unit;
    structure->record.is_mixed |= unit != before || (inner && inner->record.is_mixed);
    structure->has_halves |= type->storage || (inner && inner->has_halves);
    structure->unit =
        structure->record.is_mixed ? scalar_integer(MIN(scalar_bytes(unit), scalar_bytes(before)), false) : unit;
}

static bool add_field(Checker *checker, Structure *structure, const Node *field) {
    const DataType *type = type_check(checker, field->type);
    if (!type) return false;
    EACH (other, structure->fields)
        if (strcmp(other->name, field->text) == 0)
            return checker_error(checker, field->location, "the field '%s' is already declared", field->text);
    int64_t count = type_element_count(type);
    if (count <= 0 || field->type->kind == NODE_QUALIFIED)
        return checker_error(checker, field->type->location,
                             "a field needs a constant size above 0, and takes no attributes");
    int64_t values = count * (type->structure ? type->structure->value_count : type->type.lanes);
    if (structure->value_count + values > MAX_STRUCT_VALUES)
        return checker_refuse_limit(checker, field->location, "values in one struct", MAX_STRUCT_VALUES);
    int depth = type->structure ? type->structure->depth + 1 : 0;
    if (depth > MAX_BLOCK_DEPTH)
        return checker_refuse_limit(checker, field->location, "nested structs", MAX_BLOCK_DEPTH);
    int alignment = type->structure ? type->structure->alignment : scalar_bytes(type->type.scalar);
    int offset = roundup(structure->bytes, alignment);
    PUSH(checker->arena, structure->fields, {field->text, type, offset});
    structure->bytes = offset + (int)count * type_element_bytes(type);
    structure->alignment = MAX(structure->alignment, alignment);
    structure->value_count += (int)values;
    structure->depth = MAX(structure->depth, depth);
    describe_field(checker, structure, field->text, type);
    return true;
}

const DataType *type_structure(Checker *checker, const Node *declaration) {
    Structure *structure = NEW(checker->arena, Structure);
    *structure = (Structure){.name = declaration->text, .alignment = 1, .record.name = declaration->text};
    bool is_sound = true;
    EACH (field, declaration->items) is_sound &= add_field(checker, structure, *field);
    structure->bytes = roundup(structure->bytes, structure->alignment);
    return is_sound ? type_new(checker, (DataType){TYPE_VOID, .structure = structure}) : NULL;
}

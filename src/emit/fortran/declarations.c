/* Parameters, local variables and constant tables. */
#include "emit/fortran/writer.h"

#include "emit/layout.h"
#include "ir/linear.h"
#include "ir/walk.h"

#include <string.h>

/* So many constants fit in one statement, with its 255 continuation lines, at the shortest line length. */
enum { CONSTANTS_PER_STATEMENT = 256 };

static const char *declared_type(Writer *writer, const Var *var) {
    return spell_word(writer->printer->speller, "declared", var->type);
}

static const char *dimension_text(Writer *writer, const Var *array, int position) {
    Context *context = writer->context;
    const Dimension *dimension = &array->dimensions[array->is_column_major ? position : array->rank - 1 - position];
    Expr *extent = position == 0 && array->leading ? array->leading : dimension->extent;
    Expr *last = linear_tidy(context, expr_plus(context, expr_add(context, dimension->lower, extent), -1));
    /* The caller's array may end where its last column does, short of the leading dimension. */
    bool is_open = array->leading && var_is_parameter(array) && position == array->rank - 1;
    return arena_printf(context->arena, "%s:%s", fortran_any_kind(writer, dimension->lower).text,
                        is_open ? "*" : fortran_any_kind(writer, last).text);
}

static const char *flat_shape(Writer *writer, const Var *array) {
    Context *context = writer->context;
    if (array->leading) return "(0:*)";
    Expr *last = linear_tidy(context, expr_plus(context, var_element_count(context, array), -1));
    return arena_printf(context->arena, "(0:%s)", fortran_any_kind(writer, last).text);
}

const char *fortran_shape(Writer *writer, const Var *array) {
    Arena *arena = writer->context->arena;
    StringList dimensions = {0};
    bool is_deferred = array->space == SPACE_WORK && !names_of(writer->printer->names, array);
    if (fortran_is_flat(array)) return is_deferred ? "(:)" : flat_shape(writer, array);
    for (int position = 0; position < array->rank; position++)
        PUSH(arena, dimensions, is_deferred ? ":" : dimension_text(writer, array, position));
    return array->rank ? arena_printf(arena, "(%s)", layout_join(arena, dimensions, ", ")) : "";
}

/* Neighbours of one type share a line. */
const char *fortran_slot_declarations(Writer *writer, SlotList slots) {
    enum { MOST_ON_A_LINE = 8 };
    Text text = {.arena = writer->context->arena};
    const char *type = "";
    int count = 0;
    EACH (slot, slots) {
        bool joins = strcmp(type, (*slot)->type) == 0 && ++count < MOST_ON_A_LINE;
        if (joins)
            text_append(&text, ", ");
        else
            text_printf(&text, "%s%s :: ", text.length ? "\n" : "", (*slot)->type);
        text_printf(&text, "%s%s", (*slot)->name, (*slot)->shape);
        type = (*slot)->type;
        count = joins ? count : 0;
    }
    return text_string(&text);
}

/* intent(out) would let the compiler spoil the gaps of a strided array, and warns if nothing is written. */
static const char *passing(const Kernel *kernel, const Var *parameter) {
    if (parameter->kind == VAR_VALUE) return "value";
    if (parameter->kind == VAR_IN) return "intent(in)";
    bool is_fresh = parameter->kind == VAR_OUT && !parameter->leading && block_writes(kernel->body, parameter);
    return is_fresh ? "intent(out)" : "intent(inout)";
}

const char *fortran_declare_parameters(Writer *writer, const Kernel *kernel) {
    Arena *arena = writer->context->arena;
    SlotList slots = {0};
    EACH (parameter, kernel->parameters) names_declare(writer->printer->names, *parameter);
    /* Bounds may only use what is already declared. */
    for (int arrays = 0; arrays < 2; arrays++)
        EACH (item, kernel->parameters) {
            const Var *parameter = *item;
            if (parameter->is_array != arrays) continue;
            Slot slot = {
                .type = arena_printf(arena, "%s, %s", declared_type(writer, parameter), passing(kernel, parameter)),
                .name = names_of(writer->printer->names, parameter),
                .shape = fortran_shape(writer, parameter)};
            PUSH(arena, slots, arena_copy(arena, &slot, sizeof slot));
        }
    return fortran_slot_declarations(writer, slots);
}

static Slot *free_slot_like(const Writer *writer, const Slot *wanted) {
    EACH (item, writer->slots) {
        Slot *slot = *item;
        if (!slot->is_alive && strcmp(slot->wanted, wanted->wanted) == 0 && strcmp(slot->type, wanted->type) == 0 &&
            strcmp(slot->shape, wanted->shape) == 0)
            return slot;
    }
    return NULL;
}

const char *fortran_declare_local(Writer *writer, const Var *var) {
    Arena *arena = writer->context->arena;
    bool is_allocated = var->is_array && var->space == SPACE_WORK;
    Slot wanted = {.wanted = var->name,
                   .type = arena_printf(arena, "%s%s", declared_type(writer, var), is_allocated ? ", allocatable" : ""),
                   .shape = fortran_shape(writer, var)};
    Slot *slot = free_slot_like(writer, &wanted);
    if (!slot) {
        slot = arena_copy(arena, &wanted, sizeof wanted);
        slot->name = names_take(writer->printer->names, var->name);
        PUSH(arena, writer->slots, slot);
    }
    slot->is_alive = true;
    PUSH(arena, writer->alive, slot);
    names_bind(writer->printer->names, var, slot->name);
    return slot->name;
}

void fortran_end_lives(Writer *writer, int alive_count) {
    while (writer->alive.count > alive_count) writer->alive.items[--writer->alive.count]->is_alive = false;
}

static int64_t constant_extent(const Var *table, int d) {
    int64_t extent = 0;
    INVARIANT(expr_is_integer(table->dimensions[d].extent, &extent));
    return extent;
}

static int64_t table_length(const Var *table) {
    int64_t length = 1;
    for (int d = 0; d < table->rank; d++) length *= constant_extent(table, d);
    return length;
}

bool fortran_is_flat(const Var *array) {
    return array->is_overrun || (array->kind == VAR_TABLE && table_length(array) > CONSTANTS_PER_STATEMENT);
}

static const char *table_values(Writer *writer, const Var *table, int64_t first, int64_t end) {
    StringList values = {0};
    for (int64_t k = first; k < end; k++)
        PUSH(writer->context->arena, values, fortran_constant(writer, table->type.scalar, table->table[k]).text);
    return layout_join(writer->context->arena, values, ", ");
}

static void declare_long_table(Writer *writer, const Var *table, const char *name) {
    long long length = table_length(table);
    text_printf(&writer->constants, "%s :: %s(0:%lld)\n", declared_type(writer, table), name, length - 1);
    for (long long first = 0; first < length; first += CONSTANTS_PER_STATEMENT) {
        long long end = first + CONSTANTS_PER_STATEMENT < length ? first + CONSTANTS_PER_STATEMENT : length;
        const char *values = table_values(writer, table, first, end);
        text_printf(&writer->constants, "data %s(%lld:%lld) / %s /\n", name, first, end - 1, values);
    }
}

static void declare_short_table(Writer *writer, const Var *table, const char *name) {
    Arena *arena = writer->context->arena;
    const char *type = declared_type(writer, table);
    const char *values = arena_printf(arena, "[%s :: %s]", type, table_values(writer, table, 0, table_length(table)));
    StringList extents = {0};
    for (int d = 0; d < table->rank; d++)
        PUSH(arena, extents,
             arena_printf(arena, "%d", (int)constant_extent(table, table->is_column_major ? d : table->rank - 1 - d)));
    if (table->rank > 1) values = arena_printf(arena, "reshape(%s, [%s])", values, layout_join(arena, extents, ", "));
    text_printf(&writer->constants, "%s, parameter :: %s%s = %s\n", type, name, fortran_shape(writer, table), values);
}

void fortran_declare_table(Writer *writer, const Var *table) {
    Names *names = writer->printer->names;
    if (names_of(names, table)) return;
    const char *name = names_take_global(names, table->name);
    names_bind(names, table, name);
    (fortran_is_flat(table) ? declare_long_table : declare_short_table)(writer, table, name);
}

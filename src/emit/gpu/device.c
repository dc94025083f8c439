/* Prints device functions. */
#include "emit/gpu/file.h"

#include "emit/layout.h"
#include "ir/walk.h"

typedef struct {
    GpuFile *file;
    const GpuFunction *function;
    Map places; /* elements that stand for their address */
} Device;

static Spelled number(Printer *printer, int64_t value) {
    return print_expr(printer, expr_index(printer->context, value));
}

static const char *type_of_var(Printer *printer, const Var *var) {
    const Device *device = printer->data;
    return spell_word(printer->speller, map_get(&device->function->indices, var) ? "index_type" : "type", var->type);
}

/* The operations that the lowering adds take an element for its address. */
static bool print_hinted_load(Printer *printer, Expr *expr, Spelled *spelled) {
    Device *device = printer->data;
    for (int k = 0; expr->op >= OP_PREFETCH && k < expr->count; k++)
        map_put(printer->context->arena, &device->places, expr->args[k], expr);
    if (expr->op != OP_LOAD || expr->var->kind != VAR_IN || map_get(&device->places, expr)) return false;
    const char *path = expr->var->is_texture                                  ? "texture"
                       : vars_contain(&device->function->streamed, expr->var) ? "streamed"
                                                                              : NULL;
    if (!path || !spell_exists(printer->speller, path, expr->type, expr->type)) return false;
    Spelled element = print_element(printer, expr->var, var_offset(printer->context, expr->var, expr->args));
    *spelled = spell(printer->speller, path, expr->type, expr->type, 1, &element);
    return true;
}

static bool print_device_expr(Printer *printer, Expr *expr, Spelled *spelled) {
    ((Device *)printer->data)->file->has_doubles |= expr->type.scalar == SCALAR_F64;
    if (print_hinted_load(printer, expr, spelled)) return true;
    if (expr->op == OP_NARROW) {
        const Expr *inner = expr->args[0];
        const char *name = arena_printf(printer->context->arena, "index_%s", op_info(inner->op)->key);
        Spelled operands[] = {print_expr(printer, inner->args[0]), print_expr(printer, inner->args[1])};
        *spelled = spell(printer->speller, name, TYPE_VOID, TYPE_VOID, COUNT_OF(operands), operands);
        return true;
    }
    if (expr->op == OP_TEAM_REDUCE) {
        const char *name = arena_printf(printer->context->arena, "team_%s", op_info((Op)expr->args[4]->value.i)->key);
        Spelled operands[4];
        for (int k = 0; k < COUNT_OF(operands); k++) operands[k] = print_expr(printer, expr->args[k]);
        *spelled = spell(printer->speller, name, expr->type, expr->type, COUNT_OF(operands), operands);
        return true;
    }
    if (expr->op != OP_COPY_WIDE) return false;
    const Device *device = printer->data;
    Spelled operands[3];
    for (int k = 0; k < COUNT_OF(operands); k++) operands[k] = print_expr(printer, expr->args[k]);
    bool is_store = vars_contain(&device->function->parameters, expr->args[0]->var);
    Type type = expr->args[0]->type;
    *spelled = spell(printer->speller, is_store ? "store_wide" : "load_wide", type, type, COUNT_OF(operands), operands);
    return true;
}

static void print_device_loop(Printer *printer, const Stmt *loop) {
    Arena *arena = printer->context->arena;
    Spelled factor = number(printer, loop->factor);
    if (loop->pragmas)
        print_pragmas(printer, loop);
    else if (loop->mode == LOOP_UNROLLED && loop->factor)
        print_line(printer, "%s", spell(printer->speller, "unrolled_by", TYPE_VOID, TYPE_VOID, 1, &factor).text);
    else if (loop->mode != LOOP_PLAIN)
        print_line(printer, "%s",
                   spell_word(printer->speller, loop->mode == LOOP_UNROLLED ? "unrolled" : "rolled", TYPE_VOID));
    const char *start = print_text(printer, loop->start);
    names_open_scope(printer->names);
    const char *index = names_declare(printer->names, loop->var);
    const char *test = print_text(printer, expr_new(printer->context, loop->step > 0 ? OP_LT : OP_GT, TYPE_BOOL, 2,
                                                    (Expr *[]){expr_var(printer->context, loop->var), loop->end}));
    const char *step = loop->value       ? arena_printf(arena, " += %s", print_text(printer, loop->value))
                       : loop->step == 1 ? "++"
                       : loop->step > 0  ? arena_printf(arena, " += %s", number(printer, loop->step).text)
                                         : arena_printf(arena, " -= %s", number(printer, -loop->step).text);
    print_open(printer, arena_printf(arena, "for (%s %s = %s; %s; %s%s)", type_of_var(printer, loop->var), index, start,
                                     test, index, step));
    print_block(printer, loop->body);
    print_close(printer);
    names_close_scope(printer->names);
}

static bool print_device_declaration(Printer *printer, const Stmt *stmt) {
    const Device *device = printer->data;
    const Var *var = stmt->var;
    int64_t length;
    if (stmt->is_zeroed && expr_is_integer(var_span(printer->context, var), &length)) {
        print_line(printer, "%s %s[%s] = {0};", spell_type(printer->speller, var->type),
                   names_declare(printer->names, var), number(printer, length > 0 ? length : 1).text);
        return true;
    }
    if (!map_get(&device->function->indices, var)) return false;
    const char *value = print_text(printer, stmt->value);
    print_line(printer, "const %s %s = %s;", type_of_var(printer, var), names_declare(printer->names, var), value);
    return true;
}

/* The operands come first, so that only the update itself is spelled for shared memory. */
static void print_atomic(Printer *printer, const Stmt *stmt) {
    Speller *speller = printer->speller;
    Type type = stmt->target->type;
    Spelled operands[] = {print_expr(printer, stmt->target), print_expr(printer, stmt->value)};
    bool is_shared = stmt->target->var->space == SPACE_SHARED;
    if (is_shared) PUSH(printer->context->arena, speller->flags, "shared");
    const char *name = arena_printf(printer->context->arena, "atomic_%s", op_info(stmt->update)->key);
    print_line(printer, "%s;", spell(speller, name, type, type, 2, operands).text);
    speller->flags.count -= is_shared;
    ((Device *)printer->data)->file->has_long_atomics |= type_bytes(type) == 8;
}

static bool print_device_stmt(Printer *printer, Stmt *stmt) {
    if (stmt->kind == STMT_DECLARE) return print_device_declaration(printer, stmt);
    if (stmt->kind == STMT_LOOP) print_device_loop(printer, stmt);
    if (stmt->is_atomic) print_atomic(printer, stmt);
    return stmt->kind == STMT_LOOP || stmt->is_atomic;
}

/* What other threads write before a barrier must be read again after it, which `restrict` would forbid. */
static const char *parameter_text(Printer *printer, const GpuFunction *function, const Var *var) {
    const char *name = names_declare(printer->names, var);
    ((Device *)printer->data)->file->has_doubles |= var->type.scalar == SCALAR_F64;
    if (!var->is_array) return arena_printf(printer->context->arena, "%s %s", type_of_var(printer, var), name);
    bool is_written = vars_contain(&function->written, var);
    return print_pointer(printer, var, !is_written, !is_written || !function->has_barriers);
}

static void print_function(GpuFile *file, const Entry *entry, const GpuFunction *function, const char *name) {
    Arena *arena = file->context->arena;
    Printer *printer = file->device;
    Fields *fields = fields_item(file->fields, "functions");
    Device device = {.file = file, .function = function};
    printer->data = &device;
    printer->expr_hook = print_device_expr;
    printer->stmt_hook = print_device_stmt;
    names_open_scope(file->names);
    StringList parameters = {0};
    EACH (var, function->parameters)
        if ((*var)->kind != VAR_TABLE) PUSH(arena, parameters, parameter_text(printer, function, *var));
    printer->depth = 1;
    EACH (var, function->aligned) {
        Spelled operands[] = {print_name(printer, *var), number(printer, gpu_row_alignment(*var))};
        print_line(printer, "%s;",
                   spell(printer->speller, "assume_aligned", (*var)->type, (*var)->type, 2, operands).text);
    }
    print_block(printer, function->body);
    print_resume_lines(printer);
    printer->depth = 0;
    names_close_scope(file->names);
    fields_text(fields, "head",
                gpu_wrapped(printer, 0, arena_printf(arena, "%s(%s)", name, layout_join(arena, parameters, ", "))));
    fields_text(fields, "body", printer_take(printer));
    fields_text(fields, "name", name);
    fields_text(fields, "kernel", entry->name);
    fields_number(fields, "line", function->location.line ? function->location.line : entry->kernel->location.line);
    fields_number(fields, "threads", function->threads);
    fields_number(fields, "shared_bytes", function->shared_bytes);
    Spelled bounds[] = {number(printer, function->threads), number(printer, function->resident_blocks)};
    const char *bounds_entry = function->resident_blocks ? "resident_bounds" : "launch_bounds";
    fields_text(fields, "launch_bounds", spell(printer->speller, bounds_entry, TYPE_VOID, TYPE_VOID, 2, bounds).text);
    printer->expr_hook = NULL;
    int registers = function->resident_blocks ? 65536 / (function->threads * function->resident_blocks) : 0;
    if (registers > file->most_registers && registers < 256) file->most_registers = registers;
}

static bool differs_between_threads(Expr *expr, void *unused) {
    (void)unused;
    return expr->var && expr->var->kind != VAR_VALUE && expr->var->kind != VAR_INDEX;
}

/* Constant memory serves one address at a time, so it suits a table that the threads of a warp read alike. */
static bool suits_constant_memory(Context *context, const GpuProgram *program, const Var *table) {
    int64_t count;
    if (!expr_is_integer(var_element_count(context, table), &count) || count * type_bytes(table->type) > 1024)
        return false;
    EACH (function, program->functions) {
        AccessList accesses = block_accesses(context, (*function)->body, table);
        EACH (access, accesses)
            if (expr_visit(var_offset(context, table, access->place->args), differs_between_threads, NULL))
                return false;
    }
    return true;
}

static void print_tables(GpuFile *file, const GpuProgram *program, const GpuFunction *function) {
    Speller *speller = file->device->speller;
    EACH (var, function->parameters) {
        if ((*var)->kind != VAR_TABLE || names_of(file->names, *var)) continue;
        bool is_constant = suits_constant_memory(file->context, program, *var);
        if (is_constant) PUSH(file->context->arena, speller->flags, "uniform");
        print_table(file->device, *var);
        speller->flags.count -= is_constant;
        file->has_doubles |= (*var)->type.scalar == SCALAR_F64;
        fields_text(fields_item(file->fields, "tables"), "text", printer_take(file->device));
    }
}

void gpu_print_device(GpuFile *file, const Entry *entry, const GpuProgram *program) {
    Arena *arena = file->context->arena;
    EACH (item, program->functions) {
        const GpuFunction *function = *item;
        const char *ending = program->functions.count > 1 ? function->name : "kernel";
        const char *name = names_take_global(file->names, arena_printf(arena, "%s_%s", entry->name, ending));
        map_put(arena, &file->function_names, function, name);
        print_tables(file, program, function);
        print_function(file, entry, function, name);
    }
}

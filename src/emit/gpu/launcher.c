/* Prints the host's side of a kernel: its checks, work buffers and launches. */
#include "emit/gpu/file.h"

#include "emit/entry_checks.h"
#include "emit/foreign.h"
#include "emit/layout.h"

typedef struct {
    GpuFile *file;
    const GpuProgram *program;
    int buffer_count;
} Launcher;

static Spelled spell_plain(Printer *printer, const char *name, int count, const Spelled *operands) {
    return spell(printer->speller, name, TYPE_VOID, TYPE_VOID, count, operands);
}

static Spelled number(Printer *printer, int64_t value) {
    return print_expr(printer, expr_index(printer->context, value));
}

static Spelled launch_call(Printer *printer, const Expr *call) {
    Arena *arena = printer->context->arena;
    const Launcher *launcher = printer->data;
    const GpuFunction *function = launcher->program->functions.items[call->args[0]->value.i];
    Text arguments = {.arena = arena};
    for (int k = 3; k < call->count; k++) {
        Spelled name = print_name(printer, call->args[k]->var);
        const char *entry = map_get(&function->indices, call->args[k]->var) ? "index_argument" : "argument";
        text_printf(&arguments, ", %s", spell_plain(printer, entry, 1, &name).text);
    }
    Spelled operands[] = {spelled_atom(map_get(&launcher->file->function_names, function)),
                          print_expr(printer, call->args[2]), print_expr(printer, call->args[1]),
                          number(printer, function->threads), spelled_atom(text_string(&arguments))};
    return spell_plain(printer, "launch", COUNT_OF(operands), operands);
}

static bool print_host_expr(Printer *printer, Expr *expr, Spelled *spelled) {
    if (expr->op == OP_LAUNCH) *spelled = launch_call(printer, expr);
    if (expr->op == OP_IS_ALIGNED)
        *spelled =
            spell_plain(printer, "is_aligned", 2,
                        (Spelled[]){print_name(printer, expr->args[0]->var), print_expr(printer, expr->args[1])});
    if (expr->op != OP_FITS) return expr->op == OP_LAUNCH || expr->op == OP_IS_ALIGNED;
    StringList sizes = {0};
    for (int k = 0; k < expr->count; k++) PUSH(printer->context->arena, sizes, print_text(printer, expr->args[k]));
    Spelled list = spelled_atom(layout_join(printer->context->arena, sizes, ", "));
    *spelled = spell_plain(printer, "fits", 1, &list);
    return true;
}

static void print_allocation(Printer *printer, const Var *buffer) {
    Launcher *launcher = printer->data;
    Spelled operands[] = {number(printer, launcher->buffer_count++),
                          print_expr(printer, var_span(printer->context, buffer))};
    print_line(printer, "%s;", spell(printer->speller, "allocate", buffer->type, buffer->type, 2, operands).text);
    names_declare(printer->names, buffer);
    print_line(printer, "%s = %s;", print_pointer(printer, buffer, false, false),
               spell(printer->speller, "work_buffer", buffer->type, buffer->type, 1, operands).text);
}

static void print_fetch(Printer *printer, const Stmt *stmt) {
    Type type = stmt->var->type;
    Spelled operands[] = {spelled_atom(names_declare(printer->names, stmt->var)),
                          print_name(printer, stmt->value->var)};
    print_line(printer, "%s %s = 0;", spell_type(printer->speller, type), operands[0].text);
    print_line(printer, "%s;", spell(printer->speller, "fetch", type, type, 2, operands).text);
    ((Launcher *)printer->data)->file->has_fetches = true;
}

static bool print_host_stmt(Printer *printer, Stmt *stmt) {
    if (stmt->kind != STMT_DECLARE) return false;
    if (stmt->var->is_array)
        print_allocation(printer, stmt->var);
    else if (stmt->value->op == OP_LOAD)
        print_fetch(printer, stmt);
    return stmt->var->is_array || stmt->value->op == OP_LOAD;
}

static void add_check(Printer *printer, Fields *fields, const char *is_broken, const char *reason) {
    Fields *check = fields_item(fields, "checks");
    fields_text(check, "is_broken", gpu_wrapped(printer, 10, is_broken));
    fields_text(check, "reason", layout_c_string(printer->context->arena, reason));
}

static Spelled byte_count(Printer *printer, const Var *array) {
    Spelled count = print_expr(printer, var_span(printer->context, array));
    return spell(printer->speller, "byte_count", array->type, array->type, 1, &count);
}

static void add_array_checks(Printer *printer, Fields *fields, const Var *array) {
    Context *context = printer->context;
    Spelled operands[] = {print_name(printer, array), byte_count(printer, array)};
    if (spell_exists(printer->speller, "is_too_small", TYPE_VOID, TYPE_VOID))
        add_check(printer, fields, spell_plain(printer, "is_too_small", 2, operands).text,
                  arena_printf(context->arena, "the buffer for %s is too small", array->name));
    if (!array->alignment) return;
    operands[1] = number(printer, array->alignment);
    add_check(printer, fields, spell_plain(printer, "is_misaligned", 2, operands).text,
              entry_alignment_reason(context, array));
}

static void add_checks(Printer *printer, Fields *fields, const Kernel *kernel) {
    EACH (check, kernel->checks) add_check(printer, fields, print_opposite(printer, check->condition), check->reason);
    EACH (parameter, kernel->parameters)
        if ((*parameter)->is_array) add_array_checks(printer, fields, *parameter);
    ArrayPairList pairs = entry_disjoint_pairs(printer->context, kernel);
    EACH (pair, pairs) {
        Spelled operands[] = {print_name(printer, pair->first), byte_count(printer, pair->first),
                              print_name(printer, pair->second), byte_count(printer, pair->second)};
        add_check(printer, fields, spell_plain(printer, "overlap", 4, operands).text, pair->reason);
    }
}

/* A pointer to structs is cast once, to one of their fields. */
static const char *exported_parameter(Printer *printer, Fields *fields, const Var *parameter) {
    Arena *arena = printer->context->arena;
    if (!parameter->record || !table_flag(printer->speller->table, "exports_structs", NULL))
        return print_parameter(printer, parameter, false);
    const char *declaration = foreign_public_parameter(printer, parameter), *cast = names_of(printer->names, parameter);
    names_bind(printer->names, parameter,
               names_take(printer->names, arena_printf(arena, "%s_fields", parameter->name)));
    fields_text(
        fields_item(fields, "casts"), "cast",
        arena_printf(arena, "%s = %s", print_pointer(printer, parameter, parameter->kind == VAR_IN, false), cast));
    return declaration;
}

static void add_signatures(Printer *printer, Fields *fields, const Kernel *kernel, const char *name,
                           const char *inner) {
    Arena *arena = printer->context->arena;
    Text parameters = {.arena = arena}, inner_parameters = {.arena = arena}, arguments = {.arena = arena};
    fields_flag(fields, "casts", false);
    EACH (parameter, kernel->parameters) {
        const char *declaration = exported_parameter(printer, fields, *parameter);
        text_printf(&parameters, "%s, ", declaration);
        text_printf(&inner_parameters, "%s, ",
                    (*parameter)->record ? print_pointer(printer, *parameter, (*parameter)->kind == VAR_IN, false)
                                         : declaration);
        text_printf(&arguments, "%s, ", names_of(printer->names, *parameter));
    }
    Spelled outer[] = {spelled_atom(name), spelled_atom(text_string(&parameters))};
    Spelled steps[] = {spelled_atom(inner), spelled_atom(text_string(&inner_parameters))},
            call[] = {steps[0], spelled_atom(text_string(&arguments))};
    fields_text(fields, "head", gpu_wrapped(printer, 12, spell_plain(printer, "launcher_head", 2, outer).text));
    fields_text(fields, "steps_head", gpu_wrapped(printer, 2, spell_plain(printer, "steps_head", 2, steps).text));
    fields_text(fields, "steps_call", gpu_wrapped(printer, 48, spell_plain(printer, "steps_call", 2, call).text));
}

void gpu_print_launcher(GpuFile *file, const Entry *entry, const GpuProgram *program, const char *name,
                        Fields *fields) {
    Context *context = file->context;
    Printer *printer = file->host;
    Launcher launcher = {file, program, 0};
    Kernel kernel = *entry->variants.items[0].kernel;
    if (program->result) program->result->name = "result";
    if (program->result) PUSH(context->arena, kernel.parameters, program->result);
    const char *inner = names_take_global(file->names, arena_printf(context->arena, "%s_steps", entry->name));
    printer->data = &launcher;
    printer->expr_hook = print_host_expr;
    printer->stmt_hook = print_host_stmt;
    printer->used = (Map){0};
    names_open_scope(file->names);
    add_signatures(printer, fields, &kernel, name, inner);
    printer->depth = 1;
    print_block(printer, program->host);
    print_resume_lines(printer);
    printer->depth = 0;
    fields_text(fields, "body",
                arena_printf(context->arena, "%s%s", print_unused(printer, &kernel.parameters), printer_take(printer)));
    fields_flag(fields, "checks", false);
    if (!context->omits_checks) add_checks(printer, fields, &kernel);
    names_close_scope(file->names);
    fields_text(fields, "name", entry->name);
    fields_flag(fields, "has_launches", program->functions.count > 0);
    fields_text(fields, "buffers", launcher.buffer_count ? number(printer, launcher.buffer_count).text : NULL);
    if (launcher.buffer_count > file->most_buffers) file->most_buffers = launcher.buffer_count;
}

/* Statements, and the OpenMP directives around them. */
#include "emit/fortran/writer.h"

#include "emit/layout.h"
#include "ir/linear.h"
#include "ir/walk.h"

void fortran_line(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_vprintf(writer->context->arena, format, arguments);
    va_end(arguments);
    text_printf(&writer->text, "%*s%s\n", 2 * writer->depth, "", line);
}

void fortran_stop_if(Writer *writer, const char *condition, const char *reason) {
    const char *message = arena_printf(writer->context->arena, "%s: %.1000s", writer->entry_name, reason);
    fortran_line(writer, "if (%s) error stop %s", condition, fortran_string(writer, message));
}

static void write_nested(Writer *writer, Block block) {
    int alive_count = writer->alive.count;
    writer->depth++;
    fortran_statements(writer, block);
    writer->depth--;
    fortran_end_lives(writer, alive_count);
}

static void write_allocation(Writer *writer, const Var *array, const char *name) {
    Context *context = writer->context;
    int alive_count = writer->alive.count;
    const char *status = fortran_declare_local(writer, var_new(context, VAR_LOCAL, "status", type_of(SCALAR_I32, 1)));
    fortran_line(writer, "allocate (%s%s, stat=%s)", name, fortran_shape(writer, array), status);
    fortran_stop_if(writer, arena_printf(context->arena, "%s /= 0", status), "no memory for a work buffer");
    fortran_end_lives(writer, alive_count);
}

static void write_declaration(Writer *writer, const Stmt *stmt) {
    const char *name = fortran_declare_local(writer, stmt->var);
    if (stmt->value) fortran_line(writer, "%s = %s", name, fortran_text(writer, stmt->value));
    if (stmt->var->is_array && stmt->var->space == SPACE_WORK) write_allocation(writer, stmt->var, name);
}

static const char *updated_value(Writer *writer, const Stmt *stmt, Type type, bool wraps) {
    const char *key = op_info(stmt->update)->key;
    if (wraps && scalar_is_signed(type.scalar) && stmt->update <= OP_MUL)
        key = arena_printf(writer->context->arena, "wrapping_%s", key);
    Spelled operands[] = {print_expr(writer->printer, stmt->target), print_expr(writer->printer, stmt->value)};
    return spell(writer->printer->speller, key, type, type, 2, operands).text;
}

/* OpenMP knows only Fortran's own operators. The processor's atomic instructions wrap, so those serve for unsigned
 * sums too; what needs a helper function takes a lock. */
static void write_atomic(Writer *writer, const Stmt *stmt) {
    Type type = stmt->target->type;
    bool is_extreme = stmt->update == OP_MIN || stmt->update == OP_MAX;
    bool is_strict = scalar_is_float(type.scalar) && writer->context->float_mode == FLOAT_STRICT;
    bool locks = is_strict || (is_extreme && !scalar_is_signed(type.scalar));
    if (!locks && scalar_is_unsigned(type.scalar)) type.scalar = scalar_integer(type_bytes(type), true);
    fortran_line(writer, locks ? "!$omp critical (kgen_update)" : "!$omp atomic");
    fortran_line(writer, "%s = %s", fortran_text(writer, stmt->target), updated_value(writer, stmt, type, false));
    if (locks) fortran_line(writer, "!$omp end critical (kgen_update)");
}

static void write_assignment(Writer *writer, const Stmt *stmt) {
    if (stmt->is_atomic) {
        write_atomic(writer, stmt);
        return;
    }
    const char *value = stmt->update == OP_NONE ? fortran_text(writer, stmt->value)
                                                : updated_value(writer, stmt, stmt->target->type, stmt->is_wrapping);
    /* gfortran makes a memcpy of a bare copy of lanes, which then stay in memory. */
    bool is_copy = writer->is_in_lanes && stmt->update == OP_NONE && stmt->target->op == OP_LOAD &&
                   stmt->value->op == OP_LOAD && scalar_is_float(stmt->value->type.scalar);
    fortran_line(writer, is_copy ? "%s = (%s)" : "%s = %s", fortran_text(writer, stmt->target), value);
}

static const char *jump_word(const Stmt *stmt) {
    return stmt->kind == STMT_BREAK ? "exit" : stmt->kind == STMT_CONTINUE ? "cycle" : NULL;
}

static void write_if(Writer *writer, const Stmt *stmt) {
    if (stmt->body.count == 1 && stmt->otherwise.count == 0 && jump_word(stmt->body.items[0])) {
        fortran_line(writer, "if (%s) %s", fortran_text(writer, stmt->value), jump_word(stmt->body.items[0]));
        return;
    }
    fortran_line(writer, "if (%s) then", fortran_text(writer, stmt->value));
    write_nested(writer, stmt->body);
    while (stmt->otherwise.count == 1 && stmt->otherwise.items[0]->kind == STMT_IF) {
        stmt = stmt->otherwise.items[0];
        fortran_line(writer, "else if (%s) then", fortran_text(writer, stmt->value));
        write_nested(writer, stmt->body);
    }
    if (stmt->otherwise.count) fortran_line(writer, "else");
    write_nested(writer, stmt->otherwise);
    fortran_line(writer, "end if");
}

static void write_while(Writer *writer, const Stmt *stmt) {
    if (expr_is_number(stmt->value, 1))
        fortran_line(writer, "do");
    else
        fortran_line(writer, "do while (%s)", fortran_text(writer, stmt->value));
    write_nested(writer, stmt->body);
    fortran_line(writer, "end do");
}

/* The compiler sees for itself that a small local array overlaps nothing. */
static bool writes_shared_memory(Stmt *stmt, void *data) {
    (void)data;
    const Var *var = stmt->target ? stmt->target->var : NULL;
    return var && var->is_array &&
           (var->kind != VAR_LOCAL || var->rank > 1 || var->space == SPACE_WORK || stmt->target->args[0]->op != OP_VAR);
}

static void write_loop(Writer *writer, const Stmt *loop) {
    Context *context = writer->context;
    int alive_count = writer->alive.count;
    Expr *last = linear_tidy(context, expr_plus(context, loop->end, loop->step > 0 ? -1 : 1));
    const char *step = fortran_any_kind(writer, expr_index(context, loop->step)).text;
    if (loop->mode == LOOP_VECTOR && loop->is_forall) {
        fortran_line(writer, "!GCC$ vector");
        if (block_visit(loop->body, writes_shared_memory, NULL)) fortran_line(writer, "!GCC$ ivdep");
    }
    if (loop->mode == LOOP_STATIC) fortran_line(writer, "!$omp do schedule(static)");
    if (loop->mode == LOOP_DYNAMIC)
        fortran_line(writer, "!$omp do schedule(dynamic, %d)", loop->factor > 0 ? loop->factor : 1);
    StringList pragmas = layout_lines(context->arena, loop->pragmas ? loop->pragmas : "");
    EACH (line, pragmas) fortran_line(writer, "%s", *line);
    const char *index = fortran_declare_local(writer, loop->var);
    const char *start = fortran_any_kind(writer, loop->start).text;
    fortran_line(writer, "do %s = %s, %s%s%s", index, start, fortran_any_kind(writer, last).text,
                 loop->step == 1 ? "" : ", ", loop->step == 1 ? "" : step);
    writer->is_in_lanes = loop->mode == LOOP_VECTOR;
    write_nested(writer, loop->body);
    writer->is_in_lanes = false;
    fortran_line(writer, "end do");
    fortran_end_lives(writer, alive_count);
}

/* What a block construct declares inside a parallel region belongs to each thread. */
static void write_team(Writer *writer, const Stmt *stmt) {
    if (stmt->value && !expr_is_number(stmt->value, 1))
        fortran_line(writer, "!$omp parallel if (%s)", fortran_text(writer, stmt->value));
    else
        fortran_line(writer, "!$omp parallel");
    fortran_line(writer, "block");
    Text before = writer->text;
    SlotList shared = writer->slots;
    writer->text = (Text){.arena = before.arena};
    writer->slots = (SlotList){0};
    names_open_scope(writer->printer->names);
    write_nested(writer, stmt->body);
    names_close_scope(writer->printer->names);

    const char *body = text_string(&writer->text);
    StringList declarations = layout_lines(before.arena, fortran_slot_declarations(writer, writer->slots));
    writer->text = before;
    writer->slots = shared;
    EACH (line, declarations) fortran_line(writer, "  %s", *line);
    text_append(&writer->text, body);
    fortran_line(writer, "end block");
    fortran_line(writer, "!$omp end parallel");
}

static void write_critical(Writer *writer, const Stmt *stmt) {
    fortran_line(writer, "!$omp critical (kgen_merge)");
    write_nested(writer, stmt->body);
    fortran_line(writer, "!$omp end critical (kgen_merge)");
}

/* Fortran has no prefetch and no streaming store. */
static void write_effect(Writer *writer, const Expr *effect) {
    if (effect->op == OP_RELEASE)
        fortran_line(writer, "deallocate (%s)", names_of(writer->printer->names, effect->var));
}

static void write_statement(Writer *writer, const Stmt *stmt) {
    Arena *arena = writer->context->arena;
    if (writer->has_line_directives && stmt->location.source)
        text_printf(&writer->text, "# %d %s\n", stmt->location.line,
                    layout_c_string(arena, stmt->location.source->path));
    if (stmt->comment) fortran_line(writer, "! %s", layout_comment(arena, stmt->comment));
    switch (stmt->kind) {
    case STMT_DECLARE: write_declaration(writer, stmt); break;
    case STMT_ASSIGN: write_assignment(writer, stmt); break;
    case STMT_IF: write_if(writer, stmt); break;
    case STMT_WHILE: write_while(writer, stmt); break;
    case STMT_LOOP: write_loop(writer, stmt); break;
    case STMT_BREAK:
    case STMT_CONTINUE: fortran_line(writer, "%s", jump_word(stmt)); break;
    case STMT_EFFECT: write_effect(writer, stmt->value); break;
    case STMT_TEAM: write_team(writer, stmt); break;
    case STMT_CRITICAL: write_critical(writer, stmt); break;
    }
}

void fortran_statements(Writer *writer, Block block) {
    EACH (stmt, block) write_statement(writer, *stmt);
}

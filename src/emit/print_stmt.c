#include "emit/layout.h"
#include "emit/print_vector.h"
#include "emit/printer.h"

#include <inttypes.h>
#include <string.h>

enum { INDENT = 4, LINE_LENGTH = 120 };

Printer *printer_new(Speller *speller) {
    Context *context = speller->context;
    Printer *printer = NEW(context->arena, Printer);
    *printer = (Printer){context, speller, speller->names, {.arena = context->arena}, .line_length = LINE_LENGTH};
    return printer;
}

const char *printer_take(Printer *printer) {
    const char *text = text_string(&printer->text);
    printer->text = (Text){.arena = printer->context->arena};
    return text;
}

void print_line(Printer *printer, const char *format, ...) {
    Arena *arena = printer->context->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    int width = *line == '#' ? (int)strlen(line) + INDENT * printer->depth + LINE_LENGTH : printer->line_length;
    StringList pieces = layout_wrap(arena, line, *line ? INDENT * printer->depth : 0, width);
    Location at = printer->location;
    EACH (piece, pieces) {
        if (printer->has_line_directives && at.source && *line != '#' && !printer->is_after_pragma)
            text_printf(&printer->text, "#line %d %s\n", at.line, layout_c_string(arena, at.source->path));
        text_append(&printer->text, *piece);
        text_append(&printer->text, "\n");
    }
    printer->is_after_pragma = *line == '#';
}

static void enter(Printer *printer) {
    printer->depth++;
    names_open_scope(printer->names);
}

static void leave(Printer *printer) {
    names_close_scope(printer->names);
    printer->depth--;
}

void print_open(Printer *printer, const char *head) {
    print_line(printer, "%s%s{", head, *head ? " " : "");
    enter(printer);
}

void print_else(Printer *printer, const char *condition) {
    leave(printer);
    print_open(printer, condition ? arena_printf(printer->context->arena, "} else if (%s)", condition) : "} else");
}

void print_close(Printer *printer) {
    leave(printer);
    print_line(printer, "}");
}

/* An entry that may be empty, with a space after it if it is not. */
static const char *qualifier(Printer *printer, const char *name, Type type, int count, const Spelled *operands) {
    const char *text = spell(printer->speller, name, type, type, count, operands).text;
    return *text ? arena_printf(printer->context->arena, "%s ", text) : "";
}

static const char *alignment_qualifier(Printer *printer, const Var *array) {
    if (!array->alignment) return "";
    Spelled bytes = spelled_atom(arena_printf(printer->context->arena, "%d", array->alignment));
    return qualifier(printer, "aligned", array->type, 1, &bytes);
}

/* C has no empty arrays. */
static int64_t constant_length(Context *context, const Var *array) {
    int64_t length;
    if (!expr_is_integer(var_span(context, array), &length)) BUG("%s has no constant size", array->name);
    return length > 0 ? length : 1;
}

const char *print_pointer(Printer *printer, const Var *array, bool is_const, bool is_restrict) {
    static const char *const entries[2][2] = {{"pointer", "restrict_pointer"},
                                              {"const_pointer", "const_restrict_pointer"}};
    Spelled name = spelled_atom(names_of(printer->names, array));
    return spell(printer->speller, entries[is_const][is_restrict], array->type, array->type, 1, &name).text;
}

const char *print_parameter(Printer *printer, const Var *parameter, bool is_restrict) {
    const char *name = names_declare(printer->names, parameter);
    if (parameter->is_array) return print_pointer(printer, parameter, parameter->kind == VAR_IN, is_restrict);
    return arena_printf(printer->context->arena, "%s %s", spell_type(printer->speller, parameter->type), name);
}

void print_table(Printer *printer, const Var *table) {
    Arena *arena = printer->context->arena;
    int64_t length = constant_length(printer->context, table);
    bool is_empty = expr_is_number(var_element_count(printer->context, table), 0);
    StringList values = {0};
    for (int64_t k = 0; k < length; k++)
        PUSH(arena, values,
             spell_constant(printer->speller, table->type.scalar, is_empty ? (Value){0} : table->table[k]).text);
    print_line(printer, "%s%s%s %s[%" PRId64 "] = {%s};", alignment_qualifier(printer, table),
               qualifier(printer, "table", table->type, 0, NULL), spell_type(printer->speller, table->type),
               names_declare(printer->names, table), length, layout_join(arena, values, ", "));
}

void print_array(Printer *printer, const Var *array) {
    Speller *speller = printer->speller;
    if (array->space == SPACE_WORK) {
        Spelled count = print_expr(printer, var_span(printer->context, array));
        names_declare(printer->names, array);
        print_line(printer, "%s = %s;", print_pointer(printer, array, false, false),
                   spell(speller, "allocate", array->type, array->type, 1, &count).text);
        return;
    }
    print_line(printer, "%s%s%s %s[%" PRId64 "];",
               array->space == SPACE_SHARED ? qualifier(printer, "shared", array->type, 0, NULL) : "",
               alignment_qualifier(printer, array), spell_type(speller, array->type),
               names_declare(printer->names, array), constant_length(printer->context, array));
}

static void print_declaration(Printer *printer, const Stmt *stmt) {
    const Var *var = stmt->var;
    if (var->is_array) {
        print_array(printer, var);
        return;
    }
    const char *type = spell_type(printer->speller, var->type);
    Spelled value = print_expr(printer, stmt->value);
    if (printer->holds_loads && stmt->value->op == OP_RUN &&
        spell_exists(printer->speller, "held", var->type, var->type))
        value = spell(printer->speller, "held", var->type, var->type, 1, &value);
    print_line(printer, "%s%s %s = %s;", var->kind == VAR_LET ? "const " : "", type, names_declare(printer->names, var),
               value.text);
}

static const char *update_text(Printer *printer, const Stmt *stmt, const char *manner) {
    Type type = selector_whole(stmt->target->type);
    const char *name = arena_printf(printer->context->arena, "%s_%s", manner, op_info(stmt->update)->key);
    if (!stmt->is_atomic && !spell_exists(printer->speller, name, type, type)) return NULL;
    Spelled operands[] = {print_expr(printer, stmt->target), print_expr(printer, stmt->value)};
    return spell(printer->speller, name, type, type, 2, operands).text;
}

static const char *assignment_text(Printer *printer, const Stmt *stmt) {
    Expr *target = stmt->target, *value = stmt->value;
    if (target->type.lanes > 1 && target->op != OP_VAR) return print_vector_store(printer, stmt);
    if (stmt->update != OP_NONE) {
        const char *text = NULL;
        if (stmt->is_atomic) text = update_text(printer, stmt, "atomic");
        if (!text && stmt->is_wrapping) text = update_text(printer, stmt, "wrapping");
        if (!text) text = update_text(printer, stmt, "update");
        if (text) return text;
        value = expr_new(printer->context, stmt->update, target->type, 2, (Expr *[]){target, value});
    }
    const char *place = print_text(printer, target);
    return arena_printf(printer->context->arena, "%s = %s", place, print_text(printer, value));
}

static void print_assignment(Printer *printer, const Stmt *stmt) {
    /* Compilers warn of `x = x`. */
    if (stmt->update == OP_NONE && stmt->value->op == OP_VAR && expr_equal(stmt->target, stmt->value))
        print_line(printer, "(void)%s;", print_text(printer, stmt->value));
    else
        print_line(printer, "%s;", assignment_text(printer, stmt));
}

static void print_comment(Printer *printer, const char *comment) {
    Arena *arena = printer->context->arena;
    StringList lines = layout_lines(arena, comment);
    EACH (line, lines) print_line(printer, "/* %s */", layout_comment(arena, *line));
}

static bool is_lone_jump(Block block) {
    return block.count == 1 && (block.items[0]->kind == STMT_BREAK || block.items[0]->kind == STMT_CONTINUE);
}

static void print_if(Printer *printer, const Stmt *stmt) {
    if (is_lone_jump(stmt->body) && !stmt->otherwise.count && !stmt->body.items[0]->comment) {
        const char *jump = stmt->body.items[0]->kind == STMT_BREAK ? "break" : "continue";
        print_line(printer, "if (%s) %s;", print_text(printer, stmt->value), jump);
        return;
    }
    print_open(printer, arena_printf(printer->context->arena, "if (%s)", print_text(printer, stmt->value)));
    print_block(printer, stmt->body);
    while (stmt->otherwise.count == 1 && stmt->otherwise.items[0]->kind == STMT_IF) {
        stmt = stmt->otherwise.items[0];
        print_else(printer, print_text(printer, stmt->value));
        if (stmt->comment) print_comment(printer, stmt->comment);
        print_block(printer, stmt->body);
    }
    if (stmt->otherwise.count) print_else(printer, NULL);
    print_block(printer, stmt->otherwise);
    print_close(printer);
}

static const char *step_text(Arena *arena, const char *index, int64_t step) {
    if (step == 1 || step == -1) return arena_printf(arena, "%s%s", index, step > 0 ? "++" : "--");
    uint64_t size = step > 0 ? (uint64_t)step : -(uint64_t)step;
    return arena_printf(arena, "%s %c= %" PRIu64, index, step > 0 ? '+' : '-', size);
}

void print_pragmas(Printer *printer, const Stmt *loop) {
    StringList lines = layout_lines(printer->context->arena, loop->pragmas ? loop->pragmas : "");
    EACH (line, lines) print_line(printer, "%s", *line);
}

void print_loop(Printer *printer, const Stmt *loop, Spelled start, Spelled end) {
    Arena *arena = printer->context->arena;
    Type type = loop->var->type;
    names_open_scope(printer->names);
    Spelled index = spelled_atom(names_declare(printer->names, loop->var));
    Spelled test = spell(printer->speller, loop->step > 0 ? "lt" : "gt", type, TYPE_BOOL, 2, (Spelled[]){index, end});
    print_pragmas(printer, loop);
    print_open(printer, arena_printf(arena, "for (%s %s = %s; %s; %s)", spell_type(printer->speller, type), index.text,
                                     start.text, test.text, step_text(arena, index.text, loop->step)));
    print_block(printer, loop->body);
    print_close(printer);
    names_close_scope(printer->names);
}

static void print_plain_loop(Printer *printer, const Stmt *loop) {
    Spelled start = print_expr(printer, loop->start);
    print_loop(printer, loop, start, print_expr(printer, loop->end));
}

static void print_while(Printer *printer, const Stmt *stmt) {
    print_open(printer, arena_printf(printer->context->arena, "while (%s)", print_text(printer, stmt->value)));
    print_block(printer, stmt->body);
    print_close(printer);
}

static void print_effect(Printer *printer, Expr *effect) {
    const char *text = print_text(printer, effect);
    if (*text) print_line(printer, "%s;", text);
}

void print_stmt(Printer *printer, Stmt *stmt) {
    if (stmt->location.source) printer->location = printer->speller->location = stmt->location;
    if (stmt->comment) print_comment(printer, stmt->comment);
    if (!printer->stmt_hook || !printer->stmt_hook(printer, stmt)) print_plain_stmt(printer, stmt);
}

void print_plain_stmt(Printer *printer, Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_DECLARE: print_declaration(printer, stmt); break;
    case STMT_ASSIGN: print_assignment(printer, stmt); break;
    case STMT_IF: print_if(printer, stmt); break;
    case STMT_WHILE: print_while(printer, stmt); break;
    case STMT_LOOP: print_plain_loop(printer, stmt); break;
    case STMT_BREAK: print_line(printer, "break;"); break;
    case STMT_CONTINUE: print_line(printer, "continue;"); break;
    case STMT_EFFECT: print_effect(printer, stmt->value); break;
    default: BUG("threads are for the target's hook to print");
    }
}

void print_block(Printer *printer, Block block) {
    EACH (stmt, block) print_stmt(printer, *stmt);
}

void print_resume_lines(Printer *printer) {
    if (printer->has_line_directives) text_append(&printer->text, LINE_RESUME "\n");
    printer->location = NOWHERE;
}

const char *print_unused(Printer *printer, const VarList *parameters) {
    Text text = {.arena = printer->context->arena};
    EACH (parameter, *parameters)
        if (!map_get(&printer->used, *parameter))
            text_printf(&text, "%*s(void)%s;\n", INDENT, "", names_of(printer->names, *parameter));
    return text_string(&text);
}

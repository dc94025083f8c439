/* The body of a STMT_TEAM becomes a function whose first parameter is null when one thread runs it alone. That call
 * costs nothing of OpenMP, and cannot be mistaken for a part of a parallel region that the caller is in. */
#include "emit/c/function.h"

#include "emit/foreign.h"
#include "emit/layout.h"
#include "ir/walk.h"

#include <inttypes.h>
#include <stdlib.h>

/* A work buffer that turns out small lives on the stack, if the ISA's table allows and the function has few. */
enum { MOST_SMALL_BUFFERS = 2 };

typedef struct {
    const char *name, *kernel_name;
    Text *earlier;         /* the functions that must come before this one */
    const char *giving_up; /* the statement that leaves it after a failure */
    VarList buffers;       /* the work buffers that are live here */
    Map stand_ins;         /* the stack array of each that has one */
    int stand_in_count;
    bool is_team;
    const Stmt *last; /* of a team: the threads meet after it in any case */
    bool can_fail;
} Function;

const char *function_failure(Printer *printer, const char *kernel_name, const char *reason) {
    Arena *arena = printer->context->arena;
    Spelled operands[] = {spelled_atom(layout_c_string(arena, kernel_name)),
                          spelled_atom(layout_c_string(arena, reason))};
    return spell(printer->speller, "fail", TYPE_VOID, TYPE_VOID, 2, operands).text;
}

const char *function_head(Printer *printer, const Kernel *kernel, const char *name, HeadStyle style) {
    Arena *arena = printer->context->arena;
    const char *result = spell_type(printer->speller, kernel->result ? kernel->result->type : TYPE_VOID);
    StringList parameters = {0};
    EACH (parameter, kernel->parameters)
        PUSH(arena, parameters,
             style == HEAD_EXPORTED ? foreign_public_parameter(printer, *parameter)
                                    : print_parameter(printer, *parameter, style == HEAD_RESTRICT));
    return arena_printf(arena, "%s %s(%s)", result, name,
                        parameters.count ? layout_join(arena, parameters, ", ") : "void");
}

static const char *team_word(Printer *printer, const char *entry, int count, const Spelled *operands) {
    return spell(printer->speller, entry, TYPE_VOID, TYPE_VOID, count, operands).text;
}

static void print_release(Printer *printer, const Var *buffer) {
    const Function *function = printer->data;
    const Var *stand_in = map_get(&function->stand_ins, buffer);
    Spelled name = print_name(printer, buffer);
    const char *release = team_word(printer, "release", 1, &name);
    if (stand_in)
        print_line(printer, "if (%s != %s) %s;", name.text, names_of(printer->names, stand_in), release);
    else
        print_line(printer, "%s;", release);
}

static void print_giving_up(Printer *printer) {
    Function *function = printer->data;
    for (int k = function->buffers.count - 1; k >= 0; k--) print_release(printer, function->buffers.items[k]);
    print_line(printer, "%s;", function->giving_up);
    function->can_fail = true;
}

static void print_allocation(Printer *printer, const Var *buffer) {
    Context *context = printer->context;
    Function *function = printer->data;
    Expr *count = var_span(context, buffer);
    int small_bytes = table_number(printer->speller->table, "isa", "stack_buffer_bytes");
    if (small_bytes < 64 || expr_is_integer(count, NULL) || function->stand_in_count == MOST_SMALL_BUFFERS) {
        print_array(printer, buffer);
        return;
    }
    Expr *room = expr_index(context, small_bytes / scalar_bytes(buffer->type.scalar));
    Var *stand_in = var_new_array(context, arena_printf(context->arena, "%s_if_small", buffer->name),
                                  buffer->type.scalar, 1, &room);
    stand_in->alignment = 64;
    map_put(context->arena, &function->stand_ins, buffer, stand_in);
    function->stand_in_count++;
    print_array(printer, stand_in);
    Spelled operands[] = {print_expr(printer, count), print_expr(printer, room), print_name(printer, stand_in)};
    names_declare(printer->names, buffer);
    print_line(printer, "%s = %s;", print_pointer(printer, buffer, false, false),
               spell(printer->speller, "allocate_if_large", buffer->type, buffer->type, 3, operands).text);
}

static void print_work_buffer(Printer *printer, Var *buffer) {
    Context *context = printer->context;
    Function *function = printer->data;
    print_allocation(printer, buffer);
    print_open(printer, arena_printf(context->arena, "if (!%s)", names_of(printer->names, buffer)));
    const char *reason = arena_printf(context->arena, "no memory for the work buffer %s", buffer->name);
    print_line(printer, "%s;", function_failure(printer, function->kernel_name, reason));
    if (function->is_team) print_line(printer, "%s;", team_word(printer, "team_abort", 0, NULL));
    print_giving_up(printer);
    print_close(printer);
    vars_add(context, &function->buffers, buffer);
}

static void end_work_buffer(Printer *printer, const Var *buffer) {
    Function *function = printer->data;
    print_release(printer, buffer);
    VarList kept = {0};
    EACH (live, function->buffers)
        if (*live != buffer) PUSH(printer->context->arena, kept, *live);
    function->buffers = kept;
}

/* What a branch or a loop's body releases before it jumps away is still live in the code after it. */
static void print_nested(Printer *printer, Stmt *stmt) {
    Function *function = printer->data;
    VarList buffers = function->buffers;
    function->buffers.capacity = 0;
    print_plain_stmt(printer, stmt);
    function->buffers = buffers;
}

static void print_shared_loop(Printer *printer, const Stmt *loop) {
    Arena *arena = printer->context->arena;
    const Function *function = printer->data;
    const char *name = names_take(printer->names, "share");
    Spelled operands[] = {print_expr(printer, loop->start), print_expr(printer, loop->end),
                          spelled_atom(arena_printf(arena, "%" PRId64, loop->step)),
                          spelled_atom(arena_printf(arena, "%d", loop->factor > 0 ? loop->factor : 1)),
                          spelled_atom(name)};
    Spelled start = spelled_atom(team_word(printer, "share_start", 1, &operands[4]));
    Spelled end = spelled_atom(team_word(printer, "share_end", 1, &operands[4]));
    if (loop->mode == LOOP_STATIC)
        print_line(printer, "%s;", team_word(printer, "static_loop", 5, operands));
    else
        print_open(printer, team_word(printer, "dynamic_loop", 5, operands));
    print_loop(printer, loop, start, end);
    if (loop->mode == LOOP_DYNAMIC) print_close(printer);
    if (loop == function->last) return;
    print_line(printer, "%s;", team_word(printer, loop->mode == LOOP_STATIC ? "static_end" : "dynamic_end", 0, NULL));
}

static void print_critical(Printer *printer, const Stmt *critical) {
    print_line(printer, "%s;", team_word(printer, "critical_start", 0, NULL));
    print_block(printer, critical->body);
    print_line(printer, "%s;", team_word(printer, "critical_end", 0, NULL));
}

static StmtHook print_threads_and_buffers;

static Printer *function_printer(const Printer *like, Function *function) {
    Printer *printer = printer_new(like->speller);
    printer->line_length = like->line_length;
    printer->has_line_directives = like->has_line_directives;
    printer->stmt_hook = print_threads_and_buffers;
    printer->data = function;
    printer->depth = 1;
    return printer;
}

static const char *assembled(Printer *printer, const char *head, const char *preamble) {
    const char *body = printer_take(printer);
    printer->depth = 0;
    printer->location = NOWHERE;
    print_line(printer, "%s %s {", team_word(printer, "function", 0, NULL), head);
    text_printf(&printer->text, "%s%s}\n", preamble, body);
    print_resume_lines(printer);
    return printer_take(printer);
}

typedef struct {
    StringList parameters, arguments;
} Passing;

/* Threads write arrays across barriers, so only those that they read may be `restrict`. */
static void pass_variable(Printer *outer, Var *var, bool is_written, bool is_team, Passing *passing) {
    Arena *arena = outer->context->arena;
    const char *name = print_name(outer, var).text;
    bool is_pointer = var->is_array || is_written;
    PUSH(arena, passing->parameters,
         is_pointer ? print_pointer(outer, var, !is_written, !is_written || !is_team)
                    : arena_printf(arena, "%s %s", spell_type(outer->speller, var->type), name));
    PUSH(arena, passing->arguments, is_pointer && !var->is_array ? arena_printf(arena, "&%s", name) : name);
}

static int compare_ages(const void *a, const void *b) {
    return (*(const Var *const *)a)->id - (*(const Var *const *)b)->id;
}

/* Passes what `callee` has used of the variables around the block that it printed. */
static void pass_variables(Printer *outer, const Printer *callee, Block body, Passing *passing) {
    const Function *function = callee->data;
    VarList outputs = block_outputs(outer->context, body), inputs = block_free_vars(outer->context, body);
    if (inputs.count) qsort(inputs.items, inputs.count, sizeof *inputs.items, compare_ages);
    EACH (var, inputs)
        if ((*var)->kind != VAR_TABLE && map_get(&callee->used, *var))
            pass_variable(outer, *var, vars_contain(&outputs, *var), function->is_team, passing);
}

/* Defines the team's function, and gives the arguments that follow the first. */
static const char *define_team(Printer *outer, Block body, Function *team) {
    Context *context = outer->context;
    Arena *arena = context->arena;
    Printer *printer = function_printer(outer, team);
    VarList outputs = block_outputs(context, body);
    EACH (var, outputs)
        if (!(*var)->is_array) names_bind(outer->names, *var, arena_printf(arena, "*%s", names_of(outer->names, *var)));
    names_open_scope(outer->names);
    print_block(printer, body);
    names_close_scope(outer->names);
    if (team->can_fail) print_line(printer, "return true;");
    EACH (var, outputs)
        if (!(*var)->is_array) names_bind(outer->names, *var, names_of(outer->names, *var) + 1);

    Passing passing = {0};
    PUSH(arena, passing.parameters, team_word(printer, "team_parameter", 0, NULL));
    PUSH(arena, passing.arguments, "");
    pass_variables(outer, printer, body, &passing);
    const char *result = spell_type(printer->speller, team->can_fail ? TYPE_BOOL : TYPE_VOID);
    const char *head =
        arena_printf(arena, "%s %s(%s)", result, team->name, layout_join(arena, passing.parameters, ", "));
    text_printf(team->earlier, "%s\n", assembled(printer, head, ""));
    return layout_join(arena, passing.arguments, ", ");
}

static void print_team(Printer *printer, const Stmt *stmt) {
    Arena *arena = printer->context->arena;
    const Function *function = printer->data;
    INVARIANT(!function->is_team);
    Function team = {names_take_global(printer->names, arena_printf(arena, "%s_team", function->name)),
                     function->kernel_name,
                     function->earlier,
                     "return false",
                     .is_team = true,
                     .last = stmt->body.count ? LAST(stmt->body) : NULL};
    PUSH(arena, printer->speller->flags, "team");
    const char *arguments = define_team(printer, stmt->body, &team);
    printer->speller->flags.count--;

    Spelled condition = print_expr(printer, stmt->value);
    const char *test = team_word(printer, expr_is_number(stmt->value, 1) ? "has_threads" : "team_test", 1, &condition);
    const char *alone = arena_printf(arena, "%s(NULL%s)", team.name, arguments);
    print_open(printer, arena_printf(arena, "if (%s)", test));
    print_line(printer, "%s;", team_word(printer, "team_start", 0, NULL));
    print_line(printer, "%s", team_word(printer, "team_pragma", 0, NULL));
    print_line(printer, "%s(%s%s);", team.name, team_word(printer, "team_argument", 0, NULL), arguments);
    print_else(printer, team.can_fail ? arena_printf(arena, "!%s", alone) : NULL);
    if (team.can_fail)
        print_giving_up(printer);
    else
        print_line(printer, "%s;", alone);
    print_close(printer);
}

static bool is_shared_loop(const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && (stmt->mode == LOOP_STATIC || stmt->mode == LOOP_DYNAMIC);
}

static bool needs_its_surroundings(Stmt *stmt, void *unused) {
    (void)unused;
    return stmt->kind == STMT_TEAM || stmt->kind == STMT_CRITICAL || stmt->is_atomic || is_shared_loop(stmt) ||
           (stmt->kind == STMT_DECLARE && stmt->var->space == SPACE_WORK);
}

/* Its scalars must go by value: it assigns none, and reads none that a team reaches through a pointer. */
static bool can_outline(const Printer *printer, Stmt *loop) {
    if (loop->kind != STMT_LOOP || stmt_visit(loop, needs_its_surroundings, NULL)) return false;
    Block body = block_of(printer->context, loop);
    VarList inputs = block_free_vars(printer->context, body);
    EACH (var, inputs)
        if (!(*var)->is_array && (block_writes(body, *var) || *names_of(printer->names, *var) == '*')) return false;
    return true;
}

static void print_outlined(Printer *outer, Stmt *loop) {
    Arena *arena = outer->context->arena;
    const Function *caller = outer->data;
    Function part = {names_take_global(outer->names, arena_printf(arena, "%s_loop", caller->name)), caller->kernel_name,
                     .earlier = caller->earlier};
    Printer *printer = function_printer(outer, &part);
    printer->location = outer->location;
    printer->holds_loads = true;
    print_plain_stmt(printer, loop);
    Passing passing = {0};
    pass_variables(outer, printer, block_of(outer->context, loop), &passing);
    const char *parameters = passing.parameters.count ? layout_join(arena, passing.parameters, ", ") : "void";
    const char *head = arena_printf(arena, "%s %s(%s)", team_word(printer, "outlined", 0, NULL), part.name, parameters);
    text_printf(part.earlier, "%s\n", assembled(printer, head, ""));
    print_line(outer, "%s(%s);", part.name, layout_join(arena, passing.arguments, ", "));
}

static bool print_threads_and_buffers(Printer *printer, Stmt *stmt) {
    const Function *function = printer->data;
    if (stmt->kind == STMT_EFFECT && stmt->value->op == OP_RELEASE)
        end_work_buffer(printer, stmt->value->var);
    else if (stmt->is_outlined && can_outline(printer, stmt))
        print_outlined(printer, stmt);
    else if (stmt->kind == STMT_TEAM)
        print_team(printer, stmt);
    else if (stmt->kind == STMT_CRITICAL && function->is_team)
        print_critical(printer, stmt);
    else if (stmt->kind == STMT_CRITICAL)
        print_block(printer, stmt->body);
    else if (is_shared_loop(stmt) && function->is_team)
        print_shared_loop(printer, stmt);
    else if (stmt->kind == STMT_DECLARE && stmt->var->space == SPACE_WORK)
        print_work_buffer(printer, stmt->var);
    else if (stmt->body.count || stmt->otherwise.count)
        print_nested(printer, stmt);
    else
        return false;
    return true;
}

const char *function_text(Printer *file, const Kernel *kernel, const char *name, const char *kernel_name,
                          const EntryCheck *checks, int check_count) {
    Arena *arena = file->context->arena;
    Text text = {.arena = arena};
    Function function = {name, kernel_name, &text, .giving_up = kernel->result ? "return 0" : "return"};
    Printer *printer = function_printer(file, &function);
    names_open_scope(printer->names);
    const char *head = function_head(printer, kernel, name, HEAD_RESTRICT);
    for (int k = 0; k < check_count; k++) {
        print_open(printer, arena_printf(arena, "if (%s)", print_opposite(printer, checks[k].condition)));
        print_line(printer, "%s;", function_failure(printer, kernel_name, checks[k].reason));
        print_giving_up(printer);
        print_close(printer);
    }
    print_block(printer, kernel->body);
    if (kernel->result) print_line(printer, "return %s;", print_text(printer, kernel->result));
    text_append(&text, assembled(printer, head, print_unused(printer, &kernel->parameters)));
    names_close_scope(printer->names);
    return text_string(&text);
}

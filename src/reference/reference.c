#include "base/text.h"
#include "ir/walk.h"
#include "reference/interpreter.h"

#include <inttypes.h>
#include <math.h>

typedef enum { FLOW_ON, FLOW_BREAK, FLOW_CONTINUE } Flow;

static void append_indices(Interpreter *interpreter, Text *text, const Frame *frame, const char **separator) {
    if (!frame) return;
    append_indices(interpreter, text, frame->outer, separator);
    const Var *index = frame->loop->var;
    if (frame->loop->kind != STMT_LOOP) return;
    text_printf(text, "%s%s = %" PRId64, *separator, stmt_index_name(frame->loop),
                cells_slot(interpreter, index)->lanes->value.i);
    *separator = ", ";
}

void interpreter_fail(Interpreter *interpreter, const Expr *where, const char *format, ...) {
    Text text = {.arena = interpreter->context->arena};
    va_list arguments;
    va_start(arguments, format);
    text_append(&text, arena_vprintf(text.arena, format, arguments));
    va_end(arguments);
    append_indices(interpreter, &text, interpreter->frame, &(const char *){" when "});
    interpreter->run.status = REFERENCE_FAULT;
    interpreter->run.message = text_string(&text);
    interpreter->run.location = where && where->location.source ? where->location
                                : interpreter->stmt             ? interpreter->stmt->location
                                                                : interpreter->call->kernel->location;
    longjmp(interpreter->stop, 1);
}

void interpreter_give_up(Interpreter *interpreter) {
    interpreter->run.status = REFERENCE_TOO_LONG;
    longjmp(interpreter->stop, 1);
}

static void begin(Interpreter *interpreter, const Stmt *stmt) {
    interpreter_spend(interpreter, 1);
    interpreter->stmt = stmt;
    interpreter->statement_started = (Time)interpreter->run.steps;
}

static void declare(Interpreter *interpreter, const Stmt *stmt) {
    Number lanes[MAX_LANES];
    const Var *var = stmt->var;
    for (int lane = 0; lane < var->type.lanes; lane++)
        lanes[lane] = stmt->value ? interpret_expr(interpreter, stmt->value, lane) : (Number){0};
    cells_declare(interpreter, var, var->is_array ? NULL : lanes, stmt->is_zeroed);
}

static void assign(Interpreter *interpreter, const Stmt *stmt) {
    const Expr *target = stmt->target;
    Number values[MAX_LANES];
    int64_t offsets[MAX_LANES];
    int count = 0;
    bool is_doubtful = false;
    for (int lane = 0; lane < target->type.lanes; lane++) {
        values[count] = interpret_expr(interpreter, stmt->value, lane);
        Number mask = target->mask ? interpret_expr(interpreter, target->mask, lane) : (Number){{.i = 1}, 0};
        if (mask.error != 0) is_doubtful = true;
        if (mask.value.i) offsets[count++] = cells_locate(interpreter, target, lane, &is_doubtful);
    }
    for (int k = 0; k < count; k++) {
        if (stmt->update != OP_NONE)
            cells_update(interpreter, stmt, offsets[k], values[k]);
        else
            (stmt->is_next ? cells_write_next : cells_write)(interpreter, target, offsets[k], values[k]);
    }
    if (is_doubtful) doubt_assignment(interpreter, stmt);
}

static Flow run_block(Interpreter *interpreter, Block block);

static Flow branch(Interpreter *interpreter, Stmt *stmt) {
    Number condition = interpret_expr(interpreter, stmt->value, 0);
    Flow flow = run_block(interpreter, condition.value.i ? stmt->body : stmt->otherwise);
    if (condition.error == 0) return flow;
    Block region = {.items = &stmt, .count = 1};
    doubt_region(interpreter, region);
    if (block_jumps(region, STMT_BREAK) || block_jumps(region, STMT_CONTINUE)) interpreter->has_doubtful_jump = true;
    return flow;
}

/* False if the loop ends here. A doubtful `continue` is settled at once, a doubtful `break` after the loop. */
static bool iterate(Interpreter *interpreter, Frame *frame) {
    Block body = frame->loop->body;
    interpreter_spend(interpreter, 1);
    frame->iteration_started = (Time)interpreter->run.steps;
    Flow flow = run_block(interpreter, body);
    if (interpreter->has_doubtful_jump && !block_jumps(body, STMT_BREAK)) {
        doubt_region(interpreter, body);
        interpreter->has_doubtful_jump = false;
    }
    return flow != FLOW_BREAK;
}

/* These two give whether the number of iterations is in doubt. */
static bool run_while(Interpreter *interpreter, Frame *frame) {
    bool is_doubtful = false;
    for (;;) {
        begin(interpreter, frame->loop);
        Number condition = interpret_expr(interpreter, frame->loop->value, 0);
        if (condition.error != 0) is_doubtful = true;
        if (!condition.value.i || !iterate(interpreter, frame)) return is_doubtful;
    }
}

static bool run_counted(Interpreter *interpreter, Frame *frame) {
    const Stmt *loop = frame->loop;
    interpreter->frame = frame->outer;
    Number start = interpret_expr(interpreter, loop->start, 0), end = interpret_expr(interpreter, loop->end, 0);
    frame->started = (Time)interpreter->run.steps;
    interpreter->frame = frame;
    interpreter->forall_depth += loop->is_forall;
    Value *index = &cells_slot(interpreter, loop->var)->lanes->value;
    for (*index = start.value; loop->step > 0 ? index->i < end.value.i : index->i > end.value.i;)
        if (!iterate(interpreter, frame) || __builtin_add_overflow(index->i, loop->step, &index->i)) break;
    interpreter->forall_depth -= loop->is_forall;
    return start.error + end.error != 0;
}

static void run_loop(Interpreter *interpreter, Stmt *loop) {
    Frame frame = {.outer = interpreter->frame, .loop = loop, .started = (Time)interpreter->run.steps};
    bool outer_has_doubt = interpreter->has_doubtful_jump;
    int first_landing = interpreter->landings.count;
    interpreter->has_doubtful_jump = false;
    interpreter->frame = &frame;
    bool is_doubtful = (loop->kind == STMT_WHILE ? run_while : run_counted)(interpreter, &frame);
    interpreter->frame = frame.outer;
    if (loop->is_forall && !loop->is_joined) cells_land(interpreter, first_landing);
    if (is_doubtful || interpreter->has_doubtful_jump) doubt_region(interpreter, (Block){.items = &loop, .count = 1});
    interpreter->has_doubtful_jump = outer_has_doubt;
}

static Flow run_stmt(Interpreter *interpreter, Stmt *stmt) {
    begin(interpreter, stmt);
    switch (stmt->kind) {
    case STMT_DECLARE: declare(interpreter, stmt); return FLOW_ON;
    case STMT_ASSIGN: assign(interpreter, stmt); return FLOW_ON;
    case STMT_IF: return branch(interpreter, stmt);
    case STMT_WHILE:
    case STMT_LOOP: run_loop(interpreter, stmt); return FLOW_ON;
    case STMT_BREAK: return FLOW_BREAK;
    case STMT_CONTINUE: return FLOW_CONTINUE;
    case STMT_EFFECT: return FLOW_ON;
    default: return run_block(interpreter, stmt->body);
    }
}

static Flow run_block(Interpreter *interpreter, Block block) {
    EACH (stmt, block) {
        Flow flow = run_stmt(interpreter, *stmt);
        if (flow != FLOW_ON) return flow;
    }
    return FLOW_ON;
}

static void run_kernel(Interpreter *interpreter) {
    const Kernel *kernel = interpreter->call->kernel;
    const ReferenceArgument *arguments = interpreter->call->arguments;
    Var *const *parameters = kernel->parameters.items;
    for (int arrays = 0; arrays <= 1; arrays++)
        for (int k = 0; k < kernel->parameters.count; k++)
            if (parameters[k]->is_array == arrays) cells_bind(interpreter, parameters[k], &arguments[k]);
    run_block(interpreter, kernel->body);
    begin(interpreter, NULL);
    Number result = kernel->result ? interpret_expr(interpreter, kernel->result, 0) : (Number){0};
    interpreter->run.result = result.value;
    interpreter->run.result_tolerance = isnan(result.error) ? TOLERANCE_UNDETERMINED : result.error;
    for (int k = 0; k < kernel->parameters.count; k++)
        if (var_is_writable(parameters[k])) cells_give_back(interpreter, parameters[k], &arguments[k]);
}

static void run_until_stopped(Interpreter *interpreter) {
    if (!setjmp(interpreter->stop)) run_kernel(interpreter);
}

/* `*rival` is 0, or when to stop; afterwards it is the time of the earlier access if there was a race. */
static ReferenceRun run_once(Context *context, const ReferenceCall *call, Time *rival) {
    Arena arena = {0};
    Interpreter interpreter = {.context = context,
                               .arena = &arena,
                               .call = call,
                               .freedoms = {context->float_mode, call->has_opencl_limits},
                               .slots = NEW_ARRAY(&arena, Slot *, context->variable_count),
                               .rival = *rival,
                               .seeks_rival = *rival != 0};
    run_until_stopped(&interpreter);
    *rival = interpreter.rival;
    cells_free(&interpreter);
    arena_free(&arena);
    return interpreter.run;
}

ReferenceRun reference_run(Context *context, const ReferenceCall *call) {
    INVARIANT(call->max_steps <= REFERENCE_MAX_STEPS);
    Time rival = 0;
    ReferenceRun run = run_once(context, call, &rival);
    if (!rival) return run;
    ReferenceRun earlier = run_once(context, call, &rival);
    run.message = arena_printf(context->arena, "%s, and %s", run.message, earlier.message);
    run.other = earlier.location;
    return run;
}

/* The interpreter's state, shared by the files of this folder. */
#pragma once

#include "reference/reference.h"
#include "reference/rounding.h"

#include <setjmp.h>

/* The count of steps so far. It names an access, since a second run reaches the same one at the same time. */
typedef uint32_t Time;

/* One element or lane of a variable that may be assigned. Zeroed, it has not been touched. */
typedef struct {
    Number number;
    Time written, read, updated; /* `updated` is also for `next` */
    uint8_t update;              /* the Op of that access */
    bool is_touched, is_set;
    Reduction reduction;
} Cell;

typedef struct {
    Cell *cells;
    int64_t cell_count, capacity;
    Number *lanes;     /* instead, of a value that is never assigned */
    const char *data;  /* of an array parameter */
    int forall_depth;  /* at its declaration */
    bool starts_unset; /* as an `out` array does */
    int64_t lower[MAX_RANK], extent[MAX_RANK], stride[MAX_RANK];
} Slot;

/* A loop that is running. */
typedef struct Frame {
    struct Frame *outer;
    const Stmt *loop;
    Time started, iteration_started;
} Frame;

/* A `next` that has yet to land, or with `is_doubt` one that another rounding might have made. */
typedef struct {
    const Expr *place;
    int64_t offset;
    Number number;
    bool is_doubt;
} Landing;

typedef struct {
    const Expr *expr;
    Time statement;
    Number number;
} Remembered;

enum { REMEMBERED_COUNT = 31 };

typedef struct {
    Context *context;
    Arena *arena; /* freed after the run */
    const ReferenceCall *call;
    Freedoms freedoms;
    ReferenceRun run;
    jmp_buf stop;

    Slot **slots; /* by the id of the variable */
    LIST(Slot *) all_slots;
    Frame *frame;
    int forall_depth;
    LIST(Landing) landings;
    const Stmt *stmt;
    Time statement_started;
    bool has_doubtful_jump; /* in the innermost loop */
    int speculation_depth;  /* faults do not count in a value that the kernel did not ask for */
    Remembered remembered[REMEMBERED_COUNT];

    Time rival; /* of a race: when the earlier access was. A second run stops there to describe it. */
    bool seeks_rival;
} Interpreter;

/* cells.c */
Slot *cells_slot(Interpreter *interpreter, const Var *var);
/* `value` is NULL for an array. */
void cells_declare(Interpreter *interpreter, const Var *var, const Number *value, bool is_zeroed);
void cells_bind(Interpreter *interpreter, const Var *parameter, const ReferenceArgument *argument);
void cells_give_back(Interpreter *interpreter, const Var *parameter, const ReferenceArgument *argument);
void cells_free(Interpreter *interpreter);
Cell *cells_at(Slot *slot, Scalar scalar, int64_t offset);
/* Where a lane of a variable or an element is. Sets `*is_doubtful` if rounding may move it. */
int64_t cells_locate(Interpreter *interpreter, const Expr *place, int lane, bool *is_doubtful);
Number cells_read(Interpreter *interpreter, const Expr *place, int64_t offset);
void cells_write(Interpreter *interpreter, const Expr *place, int64_t offset, Number number);
void cells_update(Interpreter *interpreter, const Stmt *stmt, int64_t offset, Number term);
void cells_write_next(Interpreter *interpreter, const Expr *place, int64_t offset, Number number);
/* Lands the `next`s from number `first` on. */
void cells_land(Interpreter *interpreter, int first);

/* expressions.c: one lane, or for a scalar lane 0. */
Number interpret_expr(Interpreter *interpreter, const Expr *expr, int lane);
/* `operands` has three entries, the unused ones zero. */
Number interpret_op(Interpreter *interpreter, const Expr *where, Op op, Scalar from, Scalar to, const Number *operands);

/* externs.c */
Number interpret_call(Interpreter *interpreter, const Expr *call);

/* doubt.c: rounding may have sent the kernel another way through `region`, so whatever that assigns is undetermined. */
void doubt_region(Interpreter *interpreter, Block region);
/* The same for one assignment, whose subscripts or mask are in doubt. */
void doubt_assignment(Interpreter *interpreter, const Stmt *stmt);

/* reference.c */
_Noreturn void interpreter_fail(Interpreter *interpreter, const Expr *where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void interpreter_give_up(Interpreter *interpreter);

static inline void interpreter_spend(Interpreter *interpreter, int64_t steps) {
    if (steps > interpreter->call->max_steps - interpreter->run.steps) interpreter_give_up(interpreter);
    interpreter->run.steps += steps;
}

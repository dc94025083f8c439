/* What the parts of the Fortran back end share. They write lines of any length; lines.h fits them at the end. */
#pragma once

#include "emit/printer.h"

/* Fortran declares everything before the first statement, so variables are gathered while the statements are written.
 * Two variables that look alike and are never alive together share one declaration. */
typedef struct {
    const char *wanted, *type, *name, *shape;
    bool is_alive;
} Slot;

typedef LIST(Slot *) SlotList;

typedef struct {
    Context *context;
    Printer *printer; /* of expressions */
    Text constants;   /* the module's named constants */
    Map constant_names;
    bool has_line_directives;

    const char *entry_name;
    Text text;
    int depth;
    bool is_in_lanes;
    SlotList slots; /* of the procedure, or of the parallel region if there is one */
    SlotList alive;
} Writer;

/* expressions.c */

ExprHook fortran_expr_hook;
const char *fortran_text(Writer *writer, Expr *expr);
/* The same, for a place that takes an integer of any kind, where a small constant needs none. */
Spelled fortran_any_kind(Writer *writer, Expr *expr);
Spelled fortran_constant(Writer *writer, Scalar scalar, Value value);
/* A character literal. */
const char *fortran_string(Writer *writer, const char *text);

/* declarations.c */

/* Names the parameters, and gives the lines that declare them. */
const char *fortran_declare_parameters(Writer *writer, const Kernel *kernel);
/* Names a local variable, which stays alive until `alive` is cut back by fortran_end_lives. */
const char *fortran_declare_local(Writer *writer, const Var *var);
void fortran_end_lives(Writer *writer, int alive_count);
const char *fortran_slot_declarations(Writer *writer, SlotList slots);
/* "(0:n - 1, 0:2)", with the contiguous dimension first. */
const char *fortran_shape(Writer *writer, const Var *array);
/* Adds a VAR_TABLE to the module's constants, unless it is there. */
void fortran_declare_table(Writer *writer, const Var *table);
/* Whether it has a single dimension that starts at 0: it is overrun, or a table too long for one statement. */
bool fortran_is_flat(const Var *array);

/* statements.c */

void fortran_line(Writer *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Statements as sequence.h leaves them. Their variables stay alive. */
void fortran_statements(Writer *writer, Block block);
/* Stops the program if `condition` holds. */
void fortran_stop_if(Writer *writer, const char *condition, const char *reason);

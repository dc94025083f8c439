/* Lowered IR as source text. Expressions are spelled wholly by the table, each operation by the entry with its key in
 * ops.def, so they serve any language. Statements are those of the C family. */
#pragma once

#include "base/text.h"
#include "emit/spell.h"
#include "ir/kernel.h"

typedef struct Printer Printer;

/* Hooks see each node first, and give false to leave it to the printer. */
typedef bool ExprHook(Printer *printer, Expr *expr, Spelled *spelled);
typedef bool StmtHook(Printer *printer, Stmt *stmt);

struct Printer {
    Context *context;
    Speller *speller;
    Names *names;
    Text text;
    int depth; /* of indentation */
    int line_length;
    bool has_line_directives;
    ExprHook *expr_hook;
    StmtHook *stmt_hook;
    void *data;        /* for the hooks */
    Map used;          /* the variables that expressions have named */
    Location location; /* of the statement in hand */
    bool is_after_pragma;
    bool holds_loads; /* a variable that names a load gets it through the entry `held`, if there is one */
};

/* With no hooks and lines of 120 columns. */
Printer *printer_new(Speller *speller);
/* What has been printed so far, which the printer then forgets. */
const char *printer_take(Printer *printer);

/* Variables must have been named (names.h). An OP_VAR of an array is its bare name; a scalar OP_LOAD is the entry
 * `element` of that name and the flat offset. The type that selects an entry is that of the first operand (the
 * second, for `select` and `choose`), or of the result if there is none. */
Spelled print_expr(Printer *printer, Expr *expr);
const char *print_text(Printer *printer, Expr *expr);
/* The test that a scalar condition does not hold. */
const char *print_opposite(Printer *printer, Expr *condition);
Spelled print_name(Printer *printer, const Var *var);
Spelled print_element(Printer *printer, const Var *array, Expr *offset);

/* One line at the current depth, wrapped if it is too long. */
void print_line(Printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Prints `head {` and opens a scope; print_close ends both. */
void print_open(Printer *printer, const char *head);
void print_close(Printer *printer);
/* Between those two. `condition` is NULL for a plain `else`. */
void print_else(Printer *printer, const char *condition);
/* Declares variables as it meets them. Entries that it uses: `shared` (the qualifier of a SPACE_SHARED array),
 * `aligned` ($a bytes), `atomic_add` and so on ($a the place, $b the value), `wrapping_add`, `allocate`, `release`. */
void print_stmt(Printer *printer, Stmt *stmt);
void print_block(Printer *printer, Block block);
/* For a hook: the same as print_stmt, without the comment and the hook. */
void print_plain_stmt(Printer *printer, Stmt *stmt);
/* Names and declares a local array. */
void print_array(Printer *printer, const Var *array);
/* A loop with other bounds than its own. */
void print_loop(Printer *printer, const Stmt *loop, Spelled start, Spelled end);
void print_pragmas(Printer *printer, const Stmt *loop);
/* Ends the effect of the line directives so far; call it at the end of a function. */
void print_resume_lines(Printer *printer);

/* Names a parameter and gives its declaration, through the entries `pointer` and `const_pointer` ($a is the name),
 * or `restrict_pointer` and `const_restrict_pointer`. */
const char *print_parameter(Printer *printer, const Var *parameter, bool is_restrict);
/* Names a VAR_TABLE in the current scope and defines it, with the entry `table` as its qualifier. */
void print_table(Printer *printer, const Var *table);
/* The declaration of a pointer that has the array's name. */
const char *print_pointer(Printer *printer, const Var *array, bool is_const, bool is_restrict);
/* A line `(void)x;` for each parameter that is not in `used`. */
const char *print_unused(Printer *printer, const VarList *parameters);

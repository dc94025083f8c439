/* The checker resolves names and types and builds the IR, all in one walk over the syntax tree. A function is
 * checked afresh wherever it is called, with its parameters standing for the arguments. */
#pragma once

#include "base/spelling.h"
#include "front/limits.h"
#include "front/operand.h"
#include "ir/kernel.h"
#include "ir/machine.h"

typedef enum { SYMBOL_UNSEEN, SYMBOL_IN_PROGRESS, SYMBOL_DONE } SymbolState;

struct Symbol {
    const Node *node;       /* its declaration */
    const Operand *operand; /* NULL if that has an error, and for functions and kernels */
    const Extern *external;
    SymbolState state;
    bool is_global, is_used, is_written, depends_on_lanes;
    Symbol *shadowed;
    int position; /* among the symbols of its frame */
};

typedef struct Loop {
    struct Loop *outer;
    const Node *node;
    LIST(Stmt *) stmts; /* one for each index */
    bool has_break, has_next;
    int continue_count;
} Loop;

/* The names and the control flow of one kernel, function call, schedule or bench. */
typedef struct Frame {
    struct Frame *caller;
    Location call;
    Map names, unknown_names;
    LIST(Symbol *) symbols;
    int scope_start;
    bool is_bench;

    const Node *function;
    const DataType *result_type; /* NULL if it has none, or that has an error */
    const Operand *result;
    Block result_declarations;
    int return_count;
    Loop *outer_loop; /* of the caller */
} Frame;

typedef LIST(Symbol *) Symbols;

/* Where the walk stands. A global is checked from a blank position, whatever needed it first. */
typedef struct {
    Frame *frame;
    Block *block; /* takes the statements that are made */
    Loop *loop;
    Symbols changing; /* what the calls in the current statement may assign */
    int block_depth, loop_depth, call_depth, branch_depth;
    bool is_dead;     /* the code is never run and is thrown away, so only wrong names are reported */
    bool is_finished; /* every path so far has left the block */
    bool is_trial;    /* a function that nothing calls, whose arguments are unknown */
    bool is_counting; /* `flops` or `bytes`, where integers mix freely with floats */
} Position;

struct Checker {
    Context *context;
    Arena *arena;
    const Machine *machine;
    const Ast *ast;
    Program *program;
    Kernel *kernel;
    Map globals;
    Symbols global_order;
    Position at;

    Map definitions; /* what a small `let` of unchanging values stands for */
    Map check_texts; /* the conditions that the current kernel checks on entry */
    Map knob_names;
    Map wholes;                 /* for the array of a field, the parameter that it is packed into */
    int lanes_uses, local_uses; /* they grow, so that a caller can tell what an expression has used */
    int nesting, expansion;
    bool is_exhausted;        /* a limit has been passed, so nothing more is checked */
    bool ignores_definitions; /* in a schedule for another machine */
};

#define PRINTF_LIKE __attribute__((format(printf, 3, 4)))

/* checker.c. The functions that report an error give NULL. */
Checker *checker_new(Context *context, const Machine *machine);
void *checker_error(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE;
/* For what is wrong even in code that is never run. */
void *checker_insist(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE;
void *checker_refuse_limit(Checker *checker, Location location, const char *what, int limit);
void checker_note(Checker *checker, Location location, const char *format, ...) PRINTF_LIKE;
void checker_suggest(Checker *checker, Location location, const Suggestion *suggestion);
int checker_error_count(const Checker *checker);
const char *checker_quote(Checker *checker, Location location);
/* Counts work that the size of the source does not bound. */
bool checker_spend(Checker *checker, Location location);
/* Bracket each recursion. */
bool checker_descend(Checker *checker, Location location);
void checker_ascend(Checker *checker);
void checker_emit(Checker *checker, Stmt *stmt);
Expr *checker_let(Checker *checker, const char *name, Location location, Expr *value);
/* `expr`, or a `let` of it if an assignment could change it. */
Expr *checker_pin(Checker *checker, const char *name, Expr *expr);
/* `expr`, or a `let` of it if it is more than a name, an element or a constant. */
Expr *checker_share(Checker *checker, const char *name, Expr *expr);
Expr *checker_expand_lets(Checker *checker, Expr *expr);
void checker_add_entry_check(Checker *checker, Expr *condition, const char *reason, Location location);
bool checker_has_entry_check(Checker *checker, Expr *condition);
bool expr_is_simple(const Expr *expr);
bool expr_can_change(Expr *expr);
bool expr_is_known_on_entry(Expr *expr);

/* scope.c */
int scope_open(Checker *checker);
/* Warns of the names that were not used, unless there have been errors. */
void scope_close(Checker *checker, int outer_start);
Symbol *scope_declare(Checker *checker, const Node *declaration, const Operand *operand);
void scope_declare_global(Checker *checker, const Node *declaration);
Symbol *scope_find(const Checker *checker, const char *name);
void scope_refuse_name(Checker *checker, const Node *name, bool is_called);
/* Whether it may be assigned; if not, says why. */
bool scope_check_writable(Checker *checker, const Operand *place);

/* globals.c */
void global_resolve(Checker *checker, Symbol *symbol);
const Operand *setting_value(Checker *checker, const Node *setting);
void setting_require(Checker *checker, const Node *require);

/* expressions.c */
const Operand *check_operand(Checker *checker, const Node *node);
/* An operand that is about to be read: it keeps its value whatever later calls in the statement assign. */
const Operand *check_argument(Checker *checker, const Node *node);
const Operand *check_value(Checker *checker, const Node *node);
Expr *check_condition(Checker *checker, const Node *node);
/* The i64 ends of a NODE_RANGE, the second as written. */
bool check_range(Checker *checker, const Node *range, const char *role, Expr **start, Expr **end);

/* choices.c: the operators that may leave an operand unevaluated. */
const Operand *check_logical(Checker *checker, const Node *node);
const Operand *check_choice(Checker *checker, const Node *node);

/* builtins.c */
bool builtin_exists(const char *name);
void builtin_offer_names(Suggestion *suggestion);
const Operand *builtin_call(Checker *checker, const Node *call);
const Operand *builtin_construct(Checker *checker, const DataType *type, const Node *call);
bool check_argument_count(Checker *checker, const Node *call, int count);

/* calls.c */
const Operand *check_call(Checker *checker, const Node *call);
void call_note_changes(Checker *checker, const Node *expression);

/* externs.c */
const Extern *extern_declare(Checker *checker, const Node *node);
const Operand *extern_call(Checker *checker, Symbol *symbol, const Operand *const *arguments, Location location);

/* packing.c. `result` may be NULL. */
void packing_apply(Checker *checker, Block *block, Expr **result);

/* functions.c */
/* Lowers the body of the current frame's function, whose parameters are declared, and gives its result. */
const Operand *function_body(Checker *checker);
const DataType *function_parameter_type(Checker *checker, const Node *parameter);
void function_return(Checker *checker, const Node *node);
void function_check_unused(Checker *checker, Symbol *function);

/* statements.c */
void check_statement(Checker *checker, const Node *node);
/* Into a block of its own. `is_finished` is left as the block leaves it. */
Block check_block(Checker *checker, const Node *node);

/* assignments.c */
void check_declaration(Checker *checker, const Node *node);
void check_assignment(Checker *checker, const Node *node);
void assignment_emit(Checker *checker, const Operand *place, const Operand *value, bool is_next, Location location);

/* loops.c */
void check_loop(Checker *checker, const Node *node, const char *label);
void check_while(Checker *checker, const Node *node);
void check_jump(Checker *checker, const Node *node);
/* The innermost, or NULL. It may belong to a caller. */
Loop *loop_forall(const Checker *checker);

/* exits.c: an exit is a placeholder that leaves the block which is later given to exits_remove. */
Stmt *exit_new(Context *context, Location location);
Block exits_remove(Context *context, Block block, const char *flag_name);

/* Checks of a whole kernel's IR: sharing.c and unrolling.c. */
void sharing_check(Context *context, Kernel *kernel);
void unrolling_check(Context *context, const Kernel *kernel);

/* kernels.c */
typedef struct {
    Kernel *kernel;
    Symbols parameters;
} CheckedKernel;

/* Declares the parameters of the current frame's function as variables of `checker->kernel`. */
Symbols kernel_declare_parameters(Checker *checker);
/* Refuses a type in a signature if `lanes_uses` has grown since it was read. */
void kernel_check_signature(Checker *checker, const Node *type, int lanes_uses);
CheckedKernel *kernel_check(Checker *checker, const Node *node);

/* schedules.c and benches.c */
/* How closely a schedule's selector fits the machine; 0 if not at all. */
int schedule_fit(const Machine *machine, const Node *node);
Schedule schedule_check(Checker *checker, const Node *node, bool applies);
void bench_check(Checker *checker, const Node *node, const CheckedKernel *owner);
void bench_add_default(Checker *checker, const CheckedKernel *owner);

/* bench_fills.c: both leave the checker inside the loops that they emit. */
void bench_fill_from(Checker *checker, const Operand *array, const Node *input);
/* The bounds are f64, or NULL for the defaults of each field's type. */
void bench_fill_randomly(Checker *checker, const Operand *array, Expr *low, Expr *high, int seed);

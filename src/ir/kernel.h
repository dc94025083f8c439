/* Kernels and programs, as the front end leaves them: functions are inlined, constants and `param`s are folded in,
 * `match`, `repeat` and early `return`s have become the statements of stmt.h. */
#pragma once

#include "ir/stmt.h"

/* A scalar bool over by-value parameters that the entry point tests, in order, and the body may rely on. */
typedef struct {
    Expr *condition;
    const char *reason; /* what is wrong if it is false: "n % 8 == 0 does not hold" */
    Location location;
} EntryCheck;

/* `split i by 8 into io, ii;` is three clauses: split(i), by(8) and into(io, ii). */
typedef struct {
    const char *name;   /* if it is a bare name */
    const char *string; /* if it is a string */
    bool is_number;     /* if it is a constant integer expression; a `const` or `param` is both */
    int64_t number;
    Location location;
} DirectiveItem;

typedef struct {
    const char *word;
    LIST(DirectiveItem) items;
    Location location;
} DirectiveClause;

typedef struct {
    LIST(DirectiveClause) clauses;
    Location location;
} Directive;

typedef struct {
    const char *selector; /* "cpu", "gpu", a target or an ISA; NULL for everything */
    LIST(Directive) directives;
    Location location;
} Schedule;

/* Something that a tuner may vary: a `param` with a list of values, or a choice of the default scheduler. */
typedef struct {
    const char *name;
    LIST(int64_t) choices;
    int64_t value;
    bool is_truth; /* a bool `param`, which -D sets by `true` and `false` */
} Knob;

typedef LIST(Knob) KnobList;

/* A plain statement about the generated code, for `kgenc explain`. */
typedef struct {
    Location location;
    const char *text;
} Remark;

typedef enum {
    INPUT_RANDOM,    /* from `low` up to `high`, which is excluded; they have the element's type, or i64 for integers */
    INPUT_LIST,      /* `values`, in row-major order */
    INPUT_FILE,      /* the .npy file at `path` */
    INPUT_EXPRESSION /* running `fill` writes every element */
} InputKind;

typedef struct {
    Var *array;
    InputKind kind;
    Expr *low, *high;
    ExprList values;
    const char *path;
    Block fill;
    Location location;
} BenchInput;

typedef struct {
    Var *parameter;
    Expr *value; /* may use the scalars before it */
} BenchScalar;

/* Its expressions are over the kernel's own parameters. */
typedef struct {
    const char *label;         /* "" if it has none */
    LIST(BenchScalar) scalars; /* every by-value parameter */
    LIST(BenchInput) inputs;   /* in order; arrays that the block leaves out are not here */
    int64_t repeat;            /* 0 if left out */
    Expr *flops, *bytes;       /* f64, or NULL */
    double tolerance;          /* negative if left out */
    Location location;
} Bench;

typedef struct {
    const char *name;
    const char *documentation; /* the `///` lines without their slashes, or NULL */
    Location location;
    VarList parameters;
    LIST(EntryCheck) checks; /* the printers add alignment and overlap */
    Block body;
    Expr *result; /* a scalar, evaluated in the scope of `body` after it has run; or NULL */
    Storage result_storage;
    LIST(Schedule) schedules;
    LIST(Bench) benches;

    /* Filled in as the kernel is scheduled and lowered. */
    Schedule applied;
    KnobList knobs;
    LIST(Remark) remarks;
} Kernel;

typedef struct {
    LIST(Kernel *) kernels;
    LIST(const Source *) sources; /* the file and all that it imports */
    KnobList knobs;
    LIST(const Extern *) externs;
    bool uses_lanes; /* so the program differs from one vector width to the next */
} Program;

/* A kernel to transform, which shares only its parameters and tables with the original. */
Kernel *kernel_copy(Context *context, const Kernel *kernel);
/* The tables that it reads, in order of first use. */
VarList kernel_tables(Context *context, const Kernel *kernel);
void kernel_remark(Context *context, Kernel *kernel, Location location, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Records a choice of the default scheduler and gives its value: `preferred`, unless `-D name=value` says otherwise. */
int64_t kernel_knob(Context *context, Kernel *kernel, const char *name, int64_t preferred, const int64_t *choices,
                    int choice_count);

/* The front end: from KDL text to the IR of ir/kernel.h. Each function reports what is wrong through the context's
 * diagnostics and then gives NULL or false. */
#pragma once

#include "ir/kernel.h"
#include "ir/machine.h"

/* A file and all that it imports, parsed. Checking does not change it. */
typedef struct Ast Ast;

Ast *front_parse(Context *context, const char *path);
/* The same for a text in memory, which is copied. `path` names it in messages, and imports are sought beside it. */
Ast *front_parse_text(Context *context, const char *path, const char *text, size_t length);
/* Adds the items of one more text. Its schedules replace those that have the same kernel and selector. */
bool front_add_text(Context *context, Ast *ast, const char *path, const char *text, size_t length);

/* Applies the context's -D values and `lanes` of `machine`. It may be called again with others.
 * Every kernel gets at least one bench: if the source has none, one whose location is NOWHERE. A scalar that a bench
 * does not give has a NULL value there, which is an error only once the kernel is to be run. */
Program *front_check(Context *context, const Ast *ast, const Machine *machine);
/* Whether the context's -D values satisfy every `require`. Reports nothing, and does not look into kernels. */
bool front_requirements_hold(Context *context, const Ast *ast, const Machine *machine);

/* Applies `--set name=text` to a bench. The text is a constant expression, such as `1 << 20`. */
bool front_bench_set(Context *context, const Kernel *kernel, Bench *bench, const char *name, const char *text);
/* Whether every scalar has a value; if not, says which are missing and how to give them. */
bool front_bench_is_complete(Context *context, const Kernel *kernel, const Bench *bench);

/* The identifiers of one generated file. A name stays as the user wrote it unless the target reserves it or it is
 * already visible; nothing is ever shadowed. The table's section `names` says what the target allows:
 *
 *   reserved:     words, and shell patterns such as `M_*`; inherited lists add up
 *   external:     more of them, which only an exported name must avoid (the C library's functions)
 *   ignores_case: true for Fortran
 *   longest:      the most characters in a name */
#pragma once

#include "emit/table.h"
#include "ir/var.h"

typedef struct Names Names;

/* Starts at file scope. */
Names *names_new(Context *context, const Table *table);
/* Also avoids what another table reserves. */
void names_reserve(Names *names, const Table *table);
void names_open_scope(Names *names);
/* The names taken since the matching names_open_scope become free again. */
void names_close_scope(Names *names);

/* Takes a name like `wanted` in the innermost scope. */
const char *names_take(Names *names, const char *wanted);
/* Takes a name at file scope that no scope so far has used, so it is visible from all of them. */
const char *names_take_global(Names *names, const char *wanted);
/* Takes exactly `name` at file scope, or reports an error that suggests --prefix. Export before naming all else. */
bool names_export(Names *names, const char *name, Location location);

/* Names a variable in the innermost scope. A parameter may be declared again for each function that has it. */
const char *names_declare(Names *names, const Var *var);
/* Makes `var` print as `text`, which is not checked. */
void names_bind(Names *names, const Var *var, const char *text);
/* Its latest name, or NULL if it has none. */
const char *names_of(const Names *names, const Var *var);

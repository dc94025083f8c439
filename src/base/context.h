/* The state of one compilation. There are no globals. */
#pragma once

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/list.h"

#include <stdbool.h>

typedef enum { FLOAT_DEFAULT, FLOAT_STRICT, FLOAT_FAST } FloatMode;

/* A `-D NAME=VALUE`: it sets a `param`, or a choice of the default scheduler. */
typedef struct {
    const char *name, *value;
    bool is_used;
} Definition;

typedef struct Context {
    Arena *arena;
    Diagnostics diagnostics;
    LIST(Definition) definitions;
    StringList include_folders;
    FloatMode float_mode;
    bool omits_checks;      /* --no-checks */
    const char *dump_after; /* the name of a pass, or NULL */
    bool has_dumped;        /* so a pass has that name */
    int variable_count;
} Context;

/* The context lives in its own arena. */
Context *context_new(void);
void context_free(Context *context);
/* The last definition of a name, now marked as used, or NULL. */
const char *context_definition(Context *context, const char *name);

/* Putting generated files on disk. */
#pragma once

#include "base/context.h"

typedef struct {
    const char *path, *text;
    bool is_depfile; /* which has no banner, because ninja and CMake do not take comments */
} Output;

typedef LIST(Output) OutputList;

/* Replaces all of the files, each at a stroke, or reports why not and touches none. Unless `is_forced`, a file that
 * exists must be empty or be kgenc's own. None of `inputs` is ever replaced. */
bool output_write(Context *context, OutputList outputs, StringList inputs, bool is_forced);
/* Whether it is a device or a pipe, such as /dev/null, which is written to rather than replaced. */
bool output_is_stream(const char *path);

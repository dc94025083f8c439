/* Steps of a build: one run of a compiler each, with no shell, skipped if the cache has its output. */
#pragma once

#include "drive/cache.h"
#include "emit/generate.h"
#include "kgen.h"

typedef LIST(OutputFile) FileList;

typedef struct Step {
    StringList command;          /* the compiler and its options */
    FileList files;              /* all that it reads of ours */
    const char *source;          /* the name of the one to compile; or NULL to link */
    LIST(struct Step *) objects; /* to link */
    StringList libraries;        /* after the objects */
    const char *ending;          /* of its output */
    bool is_never_kept;          /* because it reads files that the key cannot see */
    bool replaces_headers;       /* `files` come before the compiler's own */
    /* If set, a child process calls this to make the output at `path`, and `command` is not run. */
    bool (*stand_in)(Arena *arena, const struct Step *step, const char *path, KgenError *error);

    const char *key;     /* once asked for */
    const char *failure; /* the command and all that it printed */
} Step;

/* A hash of the compiler, its options, this kind of machine and the inputs, and then `ending`. */
const char *step_key(Arena *arena, Step *step);
/* Makes the outputs of links and whatever they need, on all CPUs. Gives false if any fails, which then has the
 * `failure` of the step at fault. An output is at the cache_path of its key. */
bool steps_run(Cache *cache, Step *const *links, int count);

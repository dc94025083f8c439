/* Runs code that may crash or hang in a child process. The parent must not have run a kernel or opened a device. */
#pragma once

#include "base/context.h"

/* Runs in the child, on a copy of the parent's memory. What it writes to `reply` reaches the parent, even if the child
 * dies later, as long as it was flushed. Its result is the child's exit status. */
typedef int IsolatedFunction(void *data, FILE *reply);

typedef struct {
    /* NULL if the function returned; else "crashed (Segmentation fault)", "did not end within 10 s" or the like. */
    const char *failure;
    int status;        /* what it returned */
    const char *reply; /* followed by a zero byte */
    size_t reply_bytes;
    const char *messages; /* what it wrote to standard output and standard error */
} Isolated;

/* The limit starts again whenever some of the reply arrives; 0 is no limit. */
Isolated isolate_run(Context *context, IsolatedFunction *function, void *data, double limit_seconds);

/* Runs code that may crash or hang in a child process. The parent must not have run a kernel or opened a device. */
#pragma once

#include "base/context.h"

/* Runs in the child, on a copy of the parent's memory. What it writes to `reply` reaches the parent, even if the child
 * dies later, as long as it was flushed. Its result is the child's exit status. */
typedef int IsolatedFunction(void *data, FILE *reply);

typedef struct {
    /* NULL if the function returned; else "crashed (Segmentation fault)", "did not end within 10 s" or the like. */
    const char *failure;
    int status;        /* what it returned; after a failure, what waitpid gave */
    const char *reply; /* followed by a zero byte */
    size_t reply_bytes;
    const char *messages; /* what it wrote to standard output and standard error */
    bool is_late;         /* the failure is that it did not end */
} Isolated;

/* The limit starts again whenever some of the reply arrives; 0 is no limit. */
Isolated isolate_run(Context *context, IsolatedFunction *function, void *data, double limit_seconds);

/* Is given all of the reply so far, each time that it grows. */
typedef void IsolatedListener(void *data, const char *reply, size_t bytes);

/* The same, with the parent hearing the reply as it comes. `listen` gets the parent's own `data`, and may be NULL. */
Isolated isolate_listen(Context *context, IsolatedFunction *function, IsolatedListener *listen, void *data,
                        double limit_seconds);

typedef struct Isolation Isolation;

/* The same in two steps and with no limit, so that several children can run at once. */
Isolation *isolate_start(Context *context, IsolatedFunction *function, void *data);
Isolated isolate_finish(Isolation *isolation);
/* Runs a program with no shell. The reply is its standard output; `failure` is NULL if it exits with 0. */
Isolated isolate_command(Context *context, StringList command);

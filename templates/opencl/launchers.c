/* {{banner}} */

#include "{{stem}}_cl.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
/* These warnings are about tests that are idle only for some values of a param. */
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#endif

/* The text of {{stem}}.cl. */
static const char *kgen_source[] = {
    {{#program}}
    {{line}},
    {{/program}}
};

enum {
    {{#functions}}
    KGEN_{{name}},
    {{/functions}}
    KGEN_FUNCTIONS
};

static const struct {
    const char *name;
    size_t threads, local_bytes;
} kgen_functions[KGEN_FUNCTIONS + 1] = {
    {{#functions}}
    { "{{name}}", {{threads}}, {{shared_bytes}} },
    {{/functions}}
    { NULL, 0, 0 },
};

{{>opencl/support.c}}{{#host_helpers}}
{{host_helpers}}{{/host_helpers}}{{#entries}}
{{steps_head}} {
    {{^has_launches}}
    (void)call;
    {{/has_launches}}
{{body}}    return CL_SUCCESS;
}

{{head}} {
{{>gpu/checks.c}}
    kgen_call call;
    KGEN_TRY(kgen_begin(&call, "{{name}}", queue));
    return kgen_end(&call, {{steps_call}});
}
{{/entries}}

/* {{banner}} */
{{prologue}}
{{^standalone}}
#include "{{stem}}_{{api}}.h"

{{/standalone}}
#include <{{runtime_header}}.h>
#include <initializer_list>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

{{#standalone}}{{structs}}{{/standalone}}{{>cuda/preamble.cu}}{{#functions}}
/* {{kernel}}, line {{line}} */
template <typename index_t>
static __global__ void {{launch_bounds}}
{{head}} {
{{body}}}
{{/functions}}

/* The host's side. */

{{>cuda/support.cu}}{{#host_helpers}}
{{host_helpers}}{{/host_helpers}}{{#entries}}
{{#buffers}}
{{steps_head}} {
{{body}}    return {{api}}Success;
}

{{/buffers}}
extern "C" {{head}} {
{{#casts}}
    {{cast}};
{{/casts}}
{{>gpu/checks.c}}
    {{#buffers}}
    void *work[{{buffers}}] = {};
    return kgen_release(work, {{buffers}}, stream, {{steps_call}});
    {{/buffers}}
    {{^buffers}}
    {{^has_launches}}
    (void)stream;
    {{/has_launches}}
{{body}}    return {{api}}Success;
    {{/buffers}}
}
{{/entries}}
{{epilogue}}
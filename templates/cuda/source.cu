/* {{banner}} */
{{prologue}}
{{^standalone}}
#include "{{stem}}_cuda.h"

{{/standalone}}
#include <cuda_runtime.h>
#include <initializer_list>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

{{#standalone}}{{structs}}{{/standalone}}/* These warnings are about variables and tests that are idle only for some values of a param. */
#pragma nv_diag_suppress 177, 186, 514, 550

/* The device's side. `index_t` has 32 bits when the launcher finds that every index fits in them. */
{{#tables}}

{{text}}{{/tables}}{{#device_helpers}}
{{device_helpers}}{{/device_helpers}}{{#functions}}
/* {{kernel}}, line {{line}} */
template <typename index_t>
static __global__ void __launch_bounds__({{threads}}{{#resident}}, {{resident}}{{/resident}})
{{head}} {
{{body}}}
{{/functions}}

/* The host's side. */

{{>cuda/support.cu}}{{#host_helpers}}
{{host_helpers}}{{/host_helpers}}{{#entries}}
{{#buffers}}
{{steps_head}} {
{{body}}    return cudaSuccess;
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
{{body}}    return cudaSuccess;
    {{/buffers}}
}
{{/entries}}
{{epilogue}}
/* {{banner}} */

{{#has_doubles}}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
{{/has_doubles}}
{{#has_long_atomics}}
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
{{/has_long_atomics}}
#pragma OPENCL FP_CONTRACT {{#is_strict}}OFF{{/is_strict}}{{^is_strict}}ON{{/is_strict}}

/* The launchers define this as int when they find that every index fits in it. */
#ifndef KGEN_INDEX
#define KGEN_INDEX long
#endif
typedef KGEN_INDEX index_t;
{{#tables}}

{{text}}{{/tables}}{{#device_helpers}}
{{device_helpers}}{{/device_helpers}}{{#functions}}
/* {{kernel}}, line {{line}} */
__kernel {{launch_bounds}} void
{{head}} {
{{body}}}
{{/functions}}

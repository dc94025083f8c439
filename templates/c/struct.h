#ifndef KGEN_STRUCT_{{name}}_{{hash}}
#define KGEN_STRUCT_{{name}}_{{hash}}
{{#is_mixed}}
/* Kernels reach its fields as unsigned integers. */
typedef struct
#ifdef __GNUC__
    __attribute__((may_alias))
#endif
    {{name}} {
{{/is_mixed}}
{{^is_mixed}}
typedef struct {{name}} {
{{/is_mixed}}
    {{#fields}}
    {{type}} {{field}}{{#extents}}[{{extent}}]{{/extents}};
    {{/fields}}
} {{name}};
#endif


#ifndef KGEN_STRUCT_{{name}}_{{hash}}
#define KGEN_STRUCT_{{name}}_{{hash}}
{{#is_mixed}}
/* Kernels reach its fields as unsigned integers, the lowest first. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the fields of {{name}} differ in type, which needs a little-endian machine"
#endif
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


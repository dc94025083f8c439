#ifndef KGEN_STRUCT_{{name}}_{{hash}}
#define KGEN_STRUCT_{{name}}_{{hash}}
typedef struct {{name}} {
    {{#fields}}
    {{type}} {{field}}{{#extents}}[{{extent}}]{{/extents}};
    {{/fields}}
} {{name}};
#endif


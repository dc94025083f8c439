{{#header}}
#include "{{header}}"
{{/header}}
{{^has_header}}
extern "C" __device__ {{result}} {{name}}({{#parameters}}{{type}}{{^last}}, {{/last}}{{/parameters}});
{{/has_header}}
static __device__ inline {{result}} {{wrapper}}({{#parameters}}{{type}} kg_{{place}}{{^last}}, {{/last}}{{/parameters}}) { return {{name}}({{#parameters}}kg_{{place}}{{^last}}, {{/last}}{{/parameters}}); }
